//! Local search: the costs of moves and of solutions. Solutions are `[solutions, sets, groups]`: each group's item of
//! each set.
//!
//! If there are more groups than the frame's side, the frame's last item is absent from every set, and stands for all
//! items past it.

use cubecl::prelude::*;

use super::source::{CostSource, levels};
use super::{BatchShape, position, strip};
use crate::costs::view::lane;
use crate::device::tile::CubeShape;

/// Matrices with a row for each group, and a column for each of a set's first items.
#[derive(CubeLaunch, CubeType)]
pub struct Groups {
    pub count: usize,
    pub stride: usize,
    /// Whether some groups get an item with no column. Costs are then counted from that of an absent item.
    #[cube(comptime)]
    pub outnumber: bool,
}

/// Writes the cost of putting each item of a set into each group. A problem is four words: a solution, that set, and
/// the start and end of the range of sets to match against. Each term loses its lowest `shift` bits.
#[cube(launch_unchecked)]
pub fn weigh_groups<N: Size>(
    source: &CostSource<N>,
    frame: &BatchShape,
    groups: &Groups,
    problems: &Array<u32>,
    solutions: &Array<u32>,
    output: &mut Array<Vector<i32, N>>,
    #[comptime] shift: i32,
    #[comptime] shape: CubeShape,
) {
    let vectors = groups.stride / N::value();
    let own = strip(position(shape), groups.count, vectors, shape);
    if own.matrix < frame.count {
        let group = problems[4 * own.matrix] as usize * source.sets * groups.count + own.row;
        let set = problems[4 * own.matrix + 1] as usize;
        let first = problems[4 * own.matrix + 2] as usize;
        let end = problems[4 * own.matrix + 3] as usize;
        let last = frame.side - 1;
        let start = (own.matrix * groups.count + own.row) * vectors;
        let mut without = 0i32;
        if comptime!(groups.outnumber) {
            for other in first..end {
                if other != set {
                    let item = min(solutions[group + other * groups.count] as usize, last);
                    let near = levels::<N>(source, frame, other, item, set, last / N::value());
                    without += lane::<i32, N>(near, last % N::value()) >> shift;
                }
            }
        }
        for index in own.first..own.end {
            let mut sums = Vector::<i32, N>::new(0i32 - without);
            for other in first..end {
                if other != set {
                    let item = min(solutions[group + other * groups.count] as usize, last);
                    sums += levels::<N>(source, frame, other, item, set, index) >> Vector::new(shift);
                }
            }
            output[start + index] = sums;
        }
    }
}

/// What each solution pays for each of the frame's `pairs`, a unit for each.
#[cube(launch_unchecked)]
pub fn weigh_solutions<N: Size>(
    source: &CostSource<N>,
    frame: &BatchShape,
    pairs: &Array<u32>,
    solutions: &Array<u32>,
    groups: usize,
    totals: &mut Array<i64>,
    #[comptime] shape: CubeShape,
) {
    let place = position(shape);
    if place < totals.len() {
        let first = place / frame.count * source.sets;
        let from = pairs[2 * (place % frame.count)] as usize;
        let to = pairs[2 * (place % frame.count) + 1] as usize;
        let mut total = 0i64;
        for group in 0..groups {
            let item = min(solutions[(first + from) * groups + group] as usize, frame.side - 1);
            let mate = min(solutions[(first + to) * groups + group] as usize, frame.side - 1);
            let near = levels::<N>(source, frame, from, item, to, mate / N::value());
            total += lane::<i32, N>(near, mate % N::value()) as i64;
        }
        totals[place] = total;
    }
}
