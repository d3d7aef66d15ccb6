//! Quantized costs (*levels*): stored, or computed from points.

use cubecl::prelude::*;

use super::{BatchShape, ELSEWHERE, TOP, own_strip};
use crate::device::tile::CubeShape;

/// The quantized costs of the pairs of sets: stored matrices, or the points that give them.
#[derive(CubeLaunch, CubeType)]
pub struct CostSource<N: Size> {
    /// Matrices, or whole coordinates as `[sets, dimensions, stride]`.
    pub numbers: Array<i32>,
    /// The memory of `numbers`, viewed as vectors.
    pub vectors: Array<Vector<i32, N>>,
    /// Each pair's slot among the matrices, or each set's number of points.
    pub table: Array<u32>,
    pub sets: usize,
    pub dimensions: usize,
    /// A level is `distance × factor − margin`. Both err downwards by more than any device rounds.
    pub factor: f32,
    pub margin: f32,
    /// The quantized cost between a point and an absent item.
    pub price: i32,
    #[cube(comptime)]
    pub computed: bool,
    /// `dimensions` if the loop over them is to be unrolled, and else 0.
    #[cube(comptime)]
    pub few_dimensions: usize,
}

/// The squared differences between the coordinate at `own` and those of a vector.
#[cube]
fn squares<N: Size>(source: &CostSource<N>, own: usize, others: usize) -> Vector<f32, N> {
    let apart = Vector::<f32, N>::cast_from(source.vectors[others] - Vector::new(source.numbers[own]));
    apart * apart
}

#[cube]
fn distances<N: Size>(
    source: &CostSource<N>,
    frame: &BatchShape,
    from: usize,
    item: usize,
    to: usize,
    index: usize,
) -> Vector<i32, N> {
    let few = comptime!(source.few_dimensions);
    let vectors = frame.stride / N::value();
    let own = from * source.dimensions * frame.stride + item;
    let others = to * source.dimensions * vectors + index;
    let mut sum = squares::<N>(source, own, others);
    if comptime!(few > 0) {
        #[unroll]
        for axis in 1..few {
            sum += squares::<N>(source, own + axis * frame.stride, others + axis * vectors);
        }
    } else {
        for axis in 1..source.dimensions {
            sum += squares::<N>(source, own + axis * frame.stride, others + axis * vectors);
        }
    }
    let scaled = sum.sqrt() * Vector::new(source.factor) - Vector::new(source.margin);
    let capped = min(Vector::new(comptime!(TOP as f32)), scaled);
    let mut found = max(Vector::<i32, N>::cast_from(capped), Vector::new(0i32));
    let is_present = item < source.table[from] as usize;
    let present = source.table[to] as usize;
    if !is_present || (index + 1) * N::value() > present {
        #[unroll]
        for lane in 0..N::value() {
            let with_point = select(is_present, found[lane], source.price);
            let without = select(is_present, source.price, 0i32);
            found[lane] = select(index * N::value() + lane < present, with_point, without);
        }
    }
    found
}

/// The quantized costs between `item` of the set `from` and the items of `to` from `N × index` on. They are zero for a
/// pair that another device owns, and lanes past the last item mean nothing.
#[cube]
pub(crate) fn levels<N: Size>(
    source: &CostSource<N>,
    frame: &BatchShape,
    from: usize,
    item: usize,
    to: usize,
    index: usize,
) -> Vector<i32, N> {
    let mut found = Vector::<i32, N>::new(0i32);
    if comptime!(source.computed) {
        found = distances::<N>(source, frame, from, item, to, index);
    } else {
        let first = min(from, to);
        let slot = source.table[first * (2 * source.sets - first - 3) / 2 + max(from, to) - 1];
        if slot != ELSEWHERE {
            if from < to {
                found = source.vectors[frame.start(slot as usize, item) / N::value() + index];
            } else {
                #[unroll]
                for lane in 0..N::value() {
                    let row = min(index * N::value() + lane, frame.side - 1);
                    found[lane] = source.numbers[frame.start(slot as usize, row) + item];
                }
            }
        }
    }
    found
}

/// Writes the matrices of the `pairs` from number `first` on.
#[cube(launch_unchecked)]
pub fn write_levels<N: Size>(
    source: &CostSource<N>,
    frame: &BatchShape,
    pairs: &Array<u32>,
    first: usize,
    output: &mut Array<Vector<i32, N>>,
    #[comptime] shape: CubeShape,
) {
    let own = own_strip::<N>(frame, shape);
    if own.matrix < frame.count {
        let from = pairs[2 * (first + own.matrix)] as usize;
        let to = pairs[2 * (first + own.matrix) + 1] as usize;
        let start = frame.start(own.matrix, own.row) / N::value();
        for index in own.first..own.end {
            output[start + index] = levels::<N>(source, frame, from, own.row, to, index);
        }
    }
}
