//! The Sobol' low-discrepancy sequence for a batch of walks.

use std::sync::LazyLock;

use tutte_kernels::algorithms::pagerank::walks::{DIMENSIONS, WALKS};

const BITS: usize = WALKS.ilog2() as usize;

/// After the first dimension: a primitive polynomial's inner coefficients, and the first direction numbers
/// (Joe and Kuo, 2008).
const POLYNOMIALS: [(u32, &[u32]); DIMENSIONS - 1] = [
    (0, &[1]),
    (1, &[1, 3]),
    (1, &[1, 3, 1]),
    (2, &[1, 1, 1]),
    (1, &[1, 1, 3, 3]),
    (4, &[1, 3, 5, 13]),
    (2, &[1, 1, 5, 5, 17]),
];

/// Sobol's first points, a dimension at a time, as fractions of 2³².
pub(super) static SEQUENCE: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let directions = [vec![1; BITS]].into_iter().chain(POLYNOMIALS.map(|(inner, first)| {
        let (degree, mut numbers) = (first.len(), first.to_vec());
        for bit in degree..BITS {
            let terms = (1..degree).filter(|back| inner >> (degree - 1 - back) & 1 == 1).chain([degree]);
            numbers.push(terms.fold(numbers[bit - degree], |sum, back| sum ^ numbers[bit - back] << back));
        }
        numbers
    }));
    let point = |numbers: &[u32], index: usize| {
        (0..BITS).filter(|bit| index >> bit & 1 == 1).fold(0, |sum, bit| sum ^ numbers[bit] << (31 - bit))
    };
    directions.flat_map(|numbers| (0..WALKS).map(move |index| point(&numbers, index))).collect()
});

#[test]
fn each_dimension_and_the_first_two_together_are_spread_evenly() {
    let is_even = |cell: &dyn Fn(usize) -> u32| {
        (0..WALKS).map(cell).collect::<std::collections::HashSet<_>>().len() == WALKS
    };
    assert!(SEQUENCE.chunks(WALKS).all(|points| is_even(&|at| points[at] >> 24)));
    assert!(is_even(&|at| SEQUENCE[at] >> 28 << 4 | SEQUENCE[WALKS + at] >> 28));
}
