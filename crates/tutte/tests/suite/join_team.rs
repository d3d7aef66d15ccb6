//! Joins whose rows a team of threads deals out.

use std::time::Duration;

use proptest::prelude::*;
use tutte::team::in_threads;
use tutte::{
    Control, JoinKeys, JoinKind, JoinOptions, JoinStatus, NO_ROW, Tensor, gather_rows, join, share_join,
};

use crate::support::{assert_refused, is_slow, noise, observed_device, seeded, vector};

const KINDS: [JoinKind; 6] =
    [JoinKind::Inner, JoinKind::Left, JoinKind::Right, JoinKind::Full, JoinKind::Semi, JoinKind::Anti];

/// A key of two columns, or a null.
type Key = Option<[i32; 2]>;

fn keys(rows: &[Key]) -> JoinKeys {
    let column = |at: usize| vector(&Vec::from_iter(rows.iter().map(|key| key.unwrap_or_default()[at])));
    let valid = vector(&Vec::from_iter(rows.iter().map(|key| u32::from(key.is_some()))));
    let keys = JoinKeys::new(&column(0)).unwrap().and(&column(1)).unwrap();
    if rows.contains(&None) { keys.valid(&valid).unwrap() } else { keys }
}

fn pairs(left: &Tensor<u32>, right: &Tensor<u32>) -> Vec<[u32; 2]> {
    let right = right.to_vec().unwrap().into_iter().chain(std::iter::repeat(NO_ROW));
    left.to_vec().unwrap().into_iter().zip(right).map(Into::into).collect()
}

/// Asserts that the members' joins are together one device's, and returns the rows of both tables that each got, and of its answer.
fn shared(tables: [&[Key]; 2], members: usize, options: &JoinOptions) -> Vec<[usize; 2]> {
    let shares = in_threads(members, |team| {
        // Shares grow with the rank, and the first may be empty.
        let own = tables.map(|all| [0, 1].map(|end| all.len() * (team.rank() + end).pow(2) / members.pow(2)));
        let [left, right] = [0, 1].map(|side| keys(&tables[side][own[side][0]..own[side][1]]));
        let share = share_join(team, &left, &right, options).unwrap();
        let rows = join(&share.left.keys, &share.right.keys, options).unwrap().rows;
        let [left, right] = [(&share.left, own[0], &rows.left), (&share.right, own[1], &rows.right)].map(
            |(table, [first, end], rows)| {
                let numbers = table.carry(team, &vector(&Vec::from_iter(first as u32..end as u32))).unwrap();
                gather_rows(&numbers, rows, NO_ROW).unwrap()
            },
        );
        (share.left.keys.rows() + share.right.keys.rows(), pairs(&left, &right))
    });
    let whole = join(&keys(tables[0]), &keys(tables[1]), options).unwrap().rows;
    let (mut expected, mut found) = (
        pairs(&whole.left, &whole.right),
        Vec::from_iter(shares.iter().flat_map(|(_, pairs)| pairs.clone())),
    );
    expected.sort_unstable();
    found.sort_unstable();
    assert!(found == expected, "{options:?} on {members}: {} rows for {}", found.len(), expected.len());
    shares.iter().map(|(got, pairs)| [*got, pairs.len()]).collect()
}

fn tables() -> impl Strategy<Value = Vec<Key>> {
    let key = prop_oneof![1 => Just(None), 3 => Just(Some([7, -1])), 8 => [-20..20, -2..2].prop_map(Some)];
    prop_oneof![prop::collection::vec(key.clone(), 0..4), prop::collection::vec(key, 0..300)]
}

proptest! {
    #![proptest_config(seeded(if is_slow() { 5 } else { 40 }))]

    #[test]
    fn every_kind_gives_the_rows_of_one_device(left in tables(), right in tables(), members in 1..=4usize) {
        for kind in KINDS {
            shared([&left, &right], members, &JoinOptions::default().kind(kind));
        }
    }
}

#[test]
fn heavy_keys_are_split_and_shares_are_even() {
    let light = |row: usize| Some([noise(row, 20_000) as i32 + 2, 0]);
    // Half of the first table has one key. Another has few rows, but most of the pairs.
    let heavy = |row: usize| if row.is_multiple_of(2) { Some([0, 0]) } else { light(row) };
    let big = Vec::from_iter((0..40_000).map(|row| if row % 80 == 1 { Some([1, 0]) } else { heavy(row) }));
    let small = Vec::from_iter(
        (0..20_000).map(|row| if row < 500 { Some([i32::from(row > 0), 0]) } else { light(row + 50_000) }),
    );
    // The budget makes each member group its rows in several chunks.
    let options = JoinOptions::default().memory_budget(1 << 20);
    for tables in [[&big[..], &small], [&small, &big]] {
        KINDS.into_iter().for_each(|kind| _ = shared(tables, 4, &options.clone().kind(kind)));
        let shares = shared(tables, 4, &options);
        for measure in 0..2 {
            let all: usize = shares.iter().map(|share| share[measure]).sum();
            assert!(shares.iter().all(|share| share[measure] < all / 4 * 11 / 10), "{shares:?}");
        }
    }
}

#[test]
fn members_stop_and_fail_together() {
    in_threads(3, |team| {
        let (own, is_odd_one) = (keys(&[Some([1, 2]); 5]), team.rank() == 1);
        let limit = Control::default().time_limit(if is_odd_one { Duration::ZERO } else { Duration::MAX });
        let share = share_join(team, &own, &own, &JoinOptions::default().control(limit)).unwrap();
        assert_eq!((share.status, share.left.keys.rows()), (JoinStatus::TimeLimit, 0));

        let kind = JoinOptions::default().kind(if is_odd_one { JoinKind::Anti } else { JoinKind::Semi });
        assert_refused(share_join(team, &own, &own, &kind), "rank 1 failed: its kind of join");
        let share = share_join(team, &own, &own, &JoinOptions::default()).unwrap();
        let column = Tensor::<f32>::zeros(&observed_device(), &[5 + usize::from(is_odd_one)]).unwrap();
        assert_refused(share.left.carry(team, &column), "the column");
    });
}
