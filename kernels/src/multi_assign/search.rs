//! Solutions, as each group's item of each set: `[solutions, sets, side]`.

use cubecl::prelude::*;

use super::source::{Source, levels};
use super::{Frame, own_strip, position};
use crate::assign::costs::lane;
use crate::tile::CubeShape;

/// What it costs to put each item of a set into each group. A problem is a solution, that set, and the
/// first and the end of the sets that count. Each term loses its lowest `shift` bits.
#[cube(launch_unchecked)]
pub fn weigh_groups<N: Size>(
    source: &Source<N>,
    frame: &Frame,
    problems: &Array<u32>,
    solutions: &Array<u32>,
    output: &mut Array<Vector<i32, N>>,
    #[comptime] shift: i32,
    #[comptime] shape: CubeShape,
) {
    let own = own_strip::<N>(frame, shape);
    if own.matrix < frame.count {
        let group = problems[4 * own.matrix] as usize * source.sets * frame.side + own.row;
        let set = problems[4 * own.matrix + 1] as usize;
        let start = frame.start(own.matrix, own.row) / N::value();
        for index in own.first..own.end {
            let mut sums = Vector::<i32, N>::new(0i32);
            for other in problems[4 * own.matrix + 2] as usize..problems[4 * own.matrix + 3] as usize {
                if other != set {
                    let item = solutions[group + other * frame.side] as usize;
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
    source: &Source<N>,
    frame: &Frame,
    pairs: &Array<u32>,
    solutions: &Array<u32>,
    totals: &mut Array<i64>,
    #[comptime] shape: CubeShape,
) {
    let place = position(shape);
    if place < totals.len() {
        let first = place / frame.count * source.sets;
        let from = pairs[2 * (place % frame.count)] as usize;
        let to = pairs[2 * (place % frame.count) + 1] as usize;
        let mut total = 0i64;
        for group in 0..frame.side {
            let item = solutions[(first + from) * frame.side + group] as usize;
            let mate = solutions[(first + to) * frame.side + group] as usize;
            let near = levels::<N>(source, frame, from, item, to, mate / N::value());
            total += lane::<i32, N>(near, mate % N::value()) as i64;
        }
        totals[place] = total;
    }
}
