//! Horowitz and Sahni's two-list search for a subset sum.

use tutte_bench::{Size, subset_sum_question};

/// A serial two-list search, on the input of `subset-sum-54`. It returns whether there is a subset.
pub fn two_list_peer(size: Size) -> impl Fn() -> bool {
    let (numbers, target) = subset_sum_question(size);
    move || {
        let [first, second] = <[&[u64]; 2]>::from(numbers.split_at(numbers.len() / 2)).map(sorted_sums);
        let (mut low, mut high) = (0, second.len());
        while low < first.len() && high > 0 && first[low] + second[high - 1] != target {
            let is_short = first[low] + second[high - 1] < target;
            (low, high) = (low + usize::from(is_short), high - usize::from(!is_short));
        }
        low < first.len() && high > 0
    }
}

/// Merges in place, from the greatest sum down, with no branch on the data.
fn sorted_sums(numbers: &[u64]) -> Vec<u64> {
    let mut sums = vec![0; 1 << numbers.len()];
    for (done, number) in numbers.iter().enumerate() {
        let (mut without, mut with) = (1usize << done, 1usize << done);
        while with > 0 {
            let (plain, raised) = (sums[without - 1], sums[with - 1] + number);
            sums[without + with - 1] = plain.max(raised);
            (without, with) = (without - usize::from(plain > raised), with - usize::from(plain <= raised));
        }
    }
    sums
}

#[test]
fn the_peer_sorts_every_sum_and_finds_no_subset() {
    assert_eq!(sorted_sums(&[5, 1, 3]), [0, 1, 3, 4, 5, 6, 8, 9]);
    assert!(!two_list_peer(Size::TINY)());
}
