//! Every kind and method of join, against nested loops.

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use tutte::JoinKind::{Anti, Full, Inner, Left, Right, Semi};
use tutte::JoinMethod::{Cmd, Hash, SortMerge};
use tutte::{
    Cancel, Control, Device, JoinKeys, JoinKind, JoinMethod, JoinOptions, JoinRows, JoinStatus, NO_ROW,
    check_join, count_join, join, stream_join,
};

use crate::support::{SIZES, assert_refused, device, has, noise, observed_device, seeded, vector};

const KINDS: [JoinKind; 6] = [Inner, Left, Right, Full, Semi, Anti];
const METHODS: [JoinMethod; 3] = [Hash, SortMerge, Cmd];

/// It holds about a thousand rows at a time.
pub const SMALL_BUDGET: u64 = 150_000;

/// A row's key, or none for a null.
type Key = Option<[i32; 3]>;

fn keys_of(table: &[Key], columns: usize) -> JoinKeys {
    // A null's stored value is one that other rows have too.
    let column =
        |column: usize| vector(&table.iter().map(|key| key.map_or(0, |key| key[column])).collect::<Vec<_>>());
    let keys =
        (1..columns).fold(JoinKeys::new(&column(0)).unwrap(), |keys, next| keys.and(&column(next)).unwrap());
    let mask: Vec<u32> = table.iter().map(|key| key.is_some().into()).collect();
    if mask.contains(&0) { keys.valid(&vector(&mask)).unwrap() } else { keys }
}

pub fn plain(keys: impl Iterator<Item = u32>) -> JoinKeys {
    JoinKeys::new(&vector(&keys.collect::<Vec<_>>())).unwrap()
}

pub fn listed(rows: &JoinRows) -> Vec<(u32, u32)> {
    let rights = rows.right.to_vec().unwrap().into_iter().chain(std::iter::repeat(NO_ROW));
    rows.left.to_vec().unwrap().into_iter().zip(rights).collect()
}

fn sorted(mut rows: Vec<(u32, u32)>) -> Vec<(u32, u32)> {
    rows.sort_unstable();
    rows
}

/// The rows by left row and then by right row.
fn nested_loops(left: &[Key], right: &[Key], columns: usize, kind: JoinKind) -> Vec<(u32, u32)> {
    let equal = |a: &Key, b: &Key| a.zip(*b).is_some_and(|(a, b)| a[..columns] == b[..columns]);
    let mut rows = Vec::new();
    for (row, key) in (0..).zip(left) {
        let partners: Vec<u32> =
            (0..).zip(right).filter(|(_, other)| equal(key, other)).map(|(at, _)| at).collect();
        match (kind, partners.is_empty()) {
            (Left | Full | Anti, true) | (Semi, false) => rows.push((row, NO_ROW)),
            (Anti, false) => {}
            _ => rows.extend(partners.into_iter().map(|partner| (row, partner))),
        }
    }
    if matches!(kind, Right | Full) {
        let lone = (0..).zip(right).filter(|(_, key)| !left.iter().any(|other| equal(key, other)));
        rows.extend(lone.map(|(row, _)| (NO_ROW, row)));
    }
    rows
}

fn agree(left: &[Key], right: &[Key], columns: usize, kind: JoinKind) {
    let (expected, options) = (nested_loops(left, right, columns, kind), JoinOptions::default().kind(kind));
    let keys = [left, right].map(|table| keys_of(table, columns));
    let rows_by = |options: &JoinOptions| listed(&join(&keys[0], &keys[1], options).unwrap().rows);
    let in_batches = options.clone().method(Cmd).memory_budget(SMALL_BUDGET);
    for options in METHODS.map(|method| options.clone().method(method)).into_iter().chain([in_batches]) {
        let rows = rows_by(&options);
        // Pairs come first, and rows that stand alone ascend.
        let alone =
            |&(left, right): &(u32, u32)| (left == NO_ROW || right == NO_ROW).then_some((left, right));
        assert!(rows.is_sorted_by_key(alone), "{options:?}");
        assert_eq!(sorted(rows), expected, "{options:?}");
        assert_eq!(count_join(&keys[0], &keys[1], &options).unwrap().rows, expected.len() as u64);
    }
    for method in [Hash, SortMerge] {
        assert_eq!(rows_by(&options.clone().method(method).ordered(true)), expected, "{method:?} {kind:?}");
    }
    let pairs = rows_by(&options.method(SortMerge)).into_iter().filter(|&(a, b)| a != NO_ROW && b != NO_ROW);
    assert!(
        pairs
            .map(|(row, partner)| (left[row as usize].unwrap()[..columns].to_vec(), row, partner))
            .is_sorted()
    );
}

fn table(most: usize) -> impl Strategy<Value = Vec<Key>> {
    let value = || prop_oneof![6 => -2..3, 1 => Just(i32::MIN), 1 => Just(i32::MAX), 1 => any::<i32>()];
    prop_oneof![
        vec(proptest::option::weighted(0.85, [value(), value(), value()]), 0..most),
        vec([value(), value(), value()].prop_map(Some), 0..most)
    ]
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_kind_and_method_agrees_with_nested_loops(
        left in table(60), right in table(60), columns in 1..4usize, kind in proptest::sample::select(&KINDS[..]),
    ) {
        agree(&left, &right, columns, kind);
    }
}

#[test]
fn empty_and_all_null_tables_are_answers() {
    let tables = [vec![], vec![None; 2], vec![Some([0; 3]); 2]];
    for (case, (left, right)) in
        tables.iter().flat_map(|left| tables.iter().map(move |right| (left, right))).enumerate()
    {
        [Full, Semi, Anti].into_iter().for_each(|kind| agree(left, right, 1 + case % 2, kind));
    }
}

#[test]
fn heavy_keys_are_split_between_batches() {
    // A third of the left rows, which fill a batch, have one key; so do enough right rows to crowd a bucket.
    let skewed = |rows: usize, heavy: usize, salt: usize| -> Vec<Key> {
        let value =
            |row: usize, limit| if row.is_multiple_of(heavy) { 7 } else { noise(row + salt, limit) as i32 };
        (0..rows)
            .map(|row| (row % 101 != 1).then(|| [value(row, 2000) - 900, value(row, 3), value(row + 1, 2)]))
            .collect()
    };
    let (left, right) = (skewed(3600, 3, 0), skewed(2100, 14, 5000));
    for (columns, kind) in [(1, Full), (2, Full), (3, Inner), (1, Semi), (2, Anti)] {
        agree(&left, &right, columns, kind);
    }
    agree(&right, &left, 1, Right);
}

fn checked(left: &JoinKeys, right: &JoinKeys, kind: JoinKind, options: JoinOptions) -> usize {
    let options = options.kind(kind);
    let answer = join(left, right, &options).unwrap();
    assert_eq!(
        (answer.status, check_join(left, right, &options, &answer).unwrap()),
        (JoinStatus::Complete, None)
    );
    answer.rows.left.len()
}

#[test]
fn tables_end_on_either_side_of_every_tile() {
    for rows in SIZES.into_iter().chain([1536, 1537, 3328, 3329, 12_288, 12_289]) {
        let [left, right] = [0, 1 << 20].map(|salt| plain((0..rows).map(|row| noise(row + salt, rows))));
        for method in METHODS {
            assert!(checked(&left, &right, Full, JoinOptions::default().method(method)) >= rows);
        }
    }
}

#[test]
fn a_large_table_takes_several_passes_and_crowds_a_partition() {
    let rows = 900_000;
    let left = plain((0..rows).map(|row| noise(row, rows) + 1).chain([0, 0, 0]));
    let right = plain((0..rows as u32).map(|row| if row % 32 == 0 { 0 } else { row }));
    checked(&left, &right, Full, JoinOptions::default());
    let ordered = listed(&join(&left, &right, &JoinOptions::default().ordered(true)).unwrap().rows);
    assert!(ordered.len() > rows && ordered.is_sorted());
}

#[test]
fn wide_keys_whose_hashes_collide_stay_apart() {
    // Among 300,000 keys, about ten pairs share a hash of 32 bits; and the same goes across the tables.
    let column = |salt: usize, start: usize| {
        vector(&(start..start + 300_000).map(|row| noise(row + salt, 1 << 31)).collect::<Vec<_>>())
    };
    let [left, right] = [0, 150_000]
        .map(|start| JoinKeys::new(&column(0, start)).unwrap().and(&column(1 << 30, start)).unwrap());
    assert_eq!(checked(&left, &right, Inner, JoinOptions::default()), 150_000);
}

#[test]
fn wide_keys_move_with_their_rows_past_nulls_and_a_crowd() {
    let side = |salt: usize, heavy: usize| {
        let key = |row: usize| if row.is_multiple_of(heavy) { 7 } else { noise(row + salt, 400_000) as i32 };
        let rows = (0..230_000).map(|row| (row % 53 != 1).then(|| [key(row) % 9, -key(row), key(row) / 3]));
        keys_of(&rows.collect::<Vec<_>>(), 3)
    };
    let (left, right) = (side(0, 100_000), side(1 << 20, 10));
    for (left, right) in [(&left, &right), (&right, &left)] {
        assert!(checked(left, right, Full, JoinOptions::default()) > 300_000);
    }
}

#[test]
fn sorted_and_dense_keys_join_as_others_do() {
    // Runs, gaps, a cluster and an outlier. The probes reach past both ends of the index.
    let index = |outlier: u32| (0..9000).map(|row| 500 + row / 3 * (1 + row / 6000 * 9)).chain([outlier]);
    let probes = || (0..70_000).map(|row| row / 2).chain([u32::MAX - 1, u32::MAX]);
    for outlier in [31_000, u32::MAX - 1, 0] {
        let (left, right) = (plain(probes()), plain(index(outlier)));
        for kind in [Inner, Full, Anti] {
            let sizes = [Hash, SortMerge]
                .map(|method| checked(&left, &right, kind, JoinOptions::default().method(method)));
            assert_eq!(sizes[0], sizes[1]);
        }
        checked(&right, &left, Left, JoinOptions::default());
        assert!(
            listed(&join(&left, &right, &JoinOptions::default().ordered(true)).unwrap().rows).is_sorted()
        );
    }
    // Dense keys, some of them twice, in no order; and the same with an outlier that a glance misses.
    for outlier in [4000, 1 << 30] {
        let index = plain((0..5000).map(|row| if row == 1 { outlier } else { 100 + noise(row, 6000) }));
        checked(&plain((0..70_000).map(|row| noise(row, 7000))), &index, Full, JoinOptions::default());
    }
    checked(&plain(probes()), &plain([77].into_iter()), Full, JoinOptions::default());
}

#[test]
fn a_foreign_key_finds_its_one_row_in_every_kind_of_join() {
    if !has::<i64>(&device()) {
        return;
    }
    // Each id is once in the index, but for every seventh. They are below zero and far above it, in i64.
    let place = |row: usize| row * 3889 % 5000;
    let ids: Vec<usize> = (0..5000).map(place).filter(|id| id % 7 != 3).collect();
    for least in [-6000, 1i64 << 40] {
        let column = |ids: &[usize]| {
            JoinKeys::new(&vector(&ids.iter().map(|&id| least + id as i64).collect::<Vec<_>>())).unwrap()
        };
        let index = column(&ids.iter().map(|id| id + 100).collect::<Vec<_>>());
        let matching: Vec<_> = (0..66_000).map(|row| 100 + ids[noise(row, 4000) as usize]).collect();
        let straying: Vec<_> = (0..66_000).map(|row| noise(row, 5200) as usize).collect();
        for probes in [matching, straying].map(|ids| column(&ids)) {
            for kind in [Inner, Left, Right, Full, Semi, Anti] {
                checked(&probes, &index, kind, JoinOptions::default());
                checked(&index, &probes, kind, JoinOptions::default());
            }
            checked(&probes, &index, Full, JoinOptions::default().ordered(true));
        }
    }
}

#[test]
fn a_count_passes_32_bits_and_such_a_join_streams_but_is_not_held() {
    let (same, rows) = (plain((0..65_567).map(|_| 0)), 4_299_031_489);
    for method in METHODS {
        assert_eq!(count_join(&same, &same, &JoinOptions::default().method(method)).unwrap().rows, rows);
    }
    assert_refused(join(&same, &same, &JoinOptions::default()), "has 4299031489 rows");
    let options = JoinOptions::default().ordered(true).piece_rows(1 << 17);
    let pieces =
        stream_join(&same, &same, &options).unwrap().take(3).flat_map(|piece| listed(&piece.unwrap()));
    assert!(pieces.eq((0..3 << 17).map(|at| (at / 65_567, at % 65_567))));
}

#[test]
fn a_stream_has_the_rows_of_the_join() {
    let [left, right] = [0, 7000].map(|salt| plain((0..2500).map(|row| noise(row + salt, 700))));
    for (kind, budget, method) in
        [(Full, 1 << 19, Hash), (Full, SMALL_BUDGET, Cmd), (Semi, SMALL_BUDGET, Cmd)]
    {
        let options = JoinOptions::default().kind(kind).memory_budget(budget);
        let mut stream = stream_join(&left, &right, &options).unwrap();
        assert_eq!((stream.status(), stream.method()), (None, method));
        let pieces: Vec<_> = stream.by_ref().map(|piece| listed(&piece.unwrap())).collect();
        assert!(pieces.len() > 2 && pieces.iter().all(|piece| !piece.is_empty()));
        assert_eq!((stream.status(), stream.next().is_none()), (Some(JoinStatus::Complete), true));
        let whole = join(&left, &right, &JoinOptions::default().kind(kind).ordered(true)).unwrap();
        assert_eq!(sorted(pieces.concat()), listed(&whole.rows));
    }
}

#[test]
fn one_device_and_two_give_the_same_rows() {
    let column =
        |salt: usize, limit| vector(&(0..5000).map(|row| noise(row + salt, limit)).collect::<Vec<_>>());
    let [left, right] = [0, 9000]
        .map(|salt| JoinKeys::new(&column(salt, 90)).unwrap().and(&column(salt + 30_000, 70)).unwrap());
    let (own, cpu) = (observed_device(), Device::cpu().unwrap());
    for kind in [Full, Anti] {
        let options = JoinOptions::default().kind(kind);
        let alone = listed(&join(&left, &right, &options.clone().ordered(true)).unwrap().rows);
        for (devices, budget) in [
            (vec![own.clone(), cpu.clone()], 1 << 26),
            (vec![cpu.clone(), own.clone(), cpu.clone()], SMALL_BUDGET),
        ] {
            let spread =
                join(&left, &right, &options.clone().devices(&devices).memory_budget(budget)).unwrap();
            assert_eq!((spread.method, spread.rows.left.device()), (Cmd, &device()));
            assert_eq!(sorted(listed(&spread.rows)), alone);
        }
    }
}

#[test]
fn a_join_that_is_stopped_has_only_right_rows() {
    let keys = plain((0..3000).map(|row| noise(row, 100)));
    let late = JoinOptions::default().control(Control::default().time_limit(Duration::ZERO));
    for method in METHODS {
        let answer = join(&keys, &keys, &late.clone().method(method)).unwrap();
        assert_eq!((answer.status, answer.rows.left.len()), (JoinStatus::TimeLimit, 0));
    }
    assert_eq!(count_join(&keys, &keys, &late).unwrap().status, JoinStatus::TimeLimit);

    let cancel = Cancel::default();
    let control = Control::default().cancel(&cancel).progress(move |progress| {
        if progress.steps > 0 {
            cancel.cancel();
        }
    });
    let answer = join(&keys, &keys, &JoinOptions::default().memory_budget(1 << 20).control(control)).unwrap();
    assert_eq!((answer.status, answer.rows.left.len()), (JoinStatus::Cancelled, 4096));
    assert_eq!(check_join(&keys, &keys, &JoinOptions::default(), &answer).unwrap(), None);
}
