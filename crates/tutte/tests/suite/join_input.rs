//! The types and shapes of a join's keys, what it refuses, its checker and its gather.

use tutte::JoinMethod::{Cmd, Hash, SortMerge};
use tutte::{
    Device, Index, JoinFlaw, JoinKeys, JoinKind, JoinOptions, NO_ROW, Tensor, check_join, gather_rows, join,
};

use crate::join::{SMALL_BUDGET, listed, plain};
use crate::support::{assert_refused, device, has, observed_device, vector};

/// Those of the extreme values that the type holds.
fn extremes<I: Index + TryFrom<i128>>() -> (JoinKeys, Vec<i128>) {
    let near = |power: u32| [1i128 << power, -1 << power].into_iter().flat_map(|at| [at + 1, at, at - 1]);
    let all = [64, 1, 31, 63, 32].into_iter().flat_map(near).chain([0]);
    let values: Vec<I> = all.filter_map(|value| I::try_from(value).ok()).collect();
    (JoinKeys::new(&vector(&values)).unwrap(), values.into_iter().map(I::into).collect())
}

#[test]
fn keys_of_any_two_types_compare_by_value_and_none_is_reserved() {
    let mut tables = vec![extremes::<i32>(), extremes::<u32>()];
    if has::<i64>(&device()) && has::<u64>(&device()) {
        tables.extend([extremes::<i64>(), extremes::<u64>()]);
    }
    for ((left, lefts), (right, rights)) in tables.iter().flat_map(|a| tables.iter().map(move |b| (a, b))) {
        let mut shared: Vec<_> =
            lefts.iter().filter(|value| rights.contains(value)).map(|&value| [value; 2]).collect();
        shared.sort_unstable();
        for method in [SortMerge, Hash, Cmd] {
            let rows = listed(&join(left, right, &JoinOptions::default().method(method)).unwrap().rows);
            let mut values: Vec<_> =
                rows.iter().map(|&(a, b)| [lefts[a as usize], rights[b as usize]]).collect();
            if method != SortMerge {
                values.sort_unstable();
            }
            assert_eq!(values, shared, "{method:?}");
        }
    }
}

#[test]
fn bad_keys_and_options_are_named() {
    let (keys, options) = (plain(0..5000), JoinOptions::default());
    let refused = |options: JoinOptions, words| assert_refused(join(&keys, &keys, &options), words);
    assert_refused(JoinKeys::new(&Tensor::<u32>::zeros(&device(), &[2, 2]).unwrap()), "must be a vector");
    assert_refused(keys.clone().and(&vector(&[1])), "a key column has the shape [1], but must be [5000]");
    assert_refused(keys.clone().valid(&vector(&[1])), "a mask has the shape [1]");
    assert_refused((0..32).try_fold(plain(0..1), |keys, _| keys.and(&vector(&[1]))), "33 key columns");
    assert_refused(join(&keys, &plain(0..1).and(&vector(&[1])).unwrap(), &options), "the right keys have 2");
    refused(options.clone().memory_budget(1000), "budget of 1000 bytes is too small");
    refused(options.clone().memory_budget(SMALL_BUDGET).method(SortMerge), "too small");
    refused(options.clone().memory_budget(SMALL_BUDGET).ordered(true), "too small");
    refused(options.clone().method(Cmd).ordered(true), "cannot give ordered rows");
    let cpu = Device::cpu().unwrap();
    refused(options.clone().method(Hash).devices(&[device(), cpu.clone()]), "only CMD");
    if cpu != device() {
        let other = JoinKeys::new(&Tensor::from_slice(&cpu, &[1]).unwrap()).unwrap();
        assert_refused(join(&keys, &other, &options), "a tensor is on cpu");
    }
}

#[test]
fn the_checker_rejects_damaged_answers() {
    let (left, right) = (plain([1, 2, 2, 5].into_iter()), plain([2, 3].into_iter()));
    let flaw = |rows: &[(u32, u32)]| {
        let mut answer = join(&left, &right, &JoinOptions::default()).unwrap();
        let (lefts, rights): (Vec<_>, Vec<_>) = rows.iter().copied().unzip();
        (answer.rows.left, answer.rows.right) = (vector(&lefts), vector(&rights));
        check_join(&left, &right, &JoinOptions::default().kind(JoinKind::Right), &answer).unwrap()
    };
    assert_eq!(flaw(&[(2, 0), (NO_ROW, 1), (1, 0)]), None);
    assert_eq!(flaw(&[(2, 0)]), Some(JoinFlaw::Missing(2)));
    assert_eq!(flaw(&[(2, 0), (NO_ROW, 1), (2, 0)]), Some(JoinFlaw::Repeated));
    for wrong in [(0, 0), (0, NO_ROW), (NO_ROW, 0), (9, 1), (NO_ROW, NO_ROW)] {
        assert_eq!(flaw(&[(2, 0), wrong, (1, 0)]), Some(JoinFlaw::Wrong(1)));
    }
}

#[test]
fn a_gather_takes_rows_of_vectors_and_matrices() {
    let rows = vector(&[2, NO_ROW, 0]);
    assert_eq!(
        gather_rows(&vector(&[0.5f32, 1.5, 2.5]), &rows, -1.0).unwrap().to_vec().unwrap(),
        [2.5, -1.0, 0.5]
    );
    let matrix = Tensor::from_shape(&observed_device(), &[2, 3], &[1, 2, 3, 4, 5, 6]).unwrap();
    let taken = gather_rows(&matrix.transposed(), &rows, 0).unwrap();
    assert_eq!((taken.shape(), taken.to_vec().unwrap()), (&[3, 2][..], vec![3, 6, 0, 0, 1, 4]));
    assert_eq!(gather_rows(&vector::<i32>(&[]), &vector(&[NO_ROW]), 9).unwrap().to_vec().unwrap(), [9]);
    assert_refused(gather_rows(&matrix, &rows, 0), "the row at 0 is 2, but must be at least 0 and below 2");
}
