//! One level of a reduction: the sum, minimum or maximum of each chunk of each line.
//!
//! The host repeats it on its own output until a line has one chunk. The order of a sum is fixed, so it repeats exactly.

use cubecl::prelude::*;

use super::number::{Encoding, Operation, apply, extreme_key};
use super::validate::{complement, report};
use crate::device::cube::{Least, exchange};
use crate::device::tile::CubeShape;
use crate::tensor::Strided;

/// The loads that a unit asks for before it uses any.
const BATCH: usize = 4;

/// `count` lines of `len` elements, which is not zero. A *task* is one chunk of one line.
#[derive(CubeLaunch, CubeType)]
pub struct Lines<K: Int> {
    pub values: Array<K>,
    pub starts: Strided,
    pub count: usize,
    pub len: usize,
    pub stride: usize,
    pub chunk: usize,
}

/// What a launch computes, and how it shares the tasks out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reduction {
    /// `Add`, `Min` or `Max`.
    pub operation: Operation,
    /// Whether to [report](super::validate) a line whose sum overflows.
    pub is_checked: bool,
    /// The units that share a task: a power of two.
    pub lanes: usize,
    /// Whether neighbouring tasks are of neighbouring lines, which suits lines that are columns in memory.
    pub is_across: bool,
    /// Its `items` are the tasks of a group of lanes.
    pub cube: CubeShape,
}

impl Reduction {
    /// The tasks of a cube.
    pub const fn tasks(self) -> usize {
        self.cube.units / self.lanes * self.cube.items
    }
}

/// For a minimum or a maximum, writes each one's position in its line, unless `positions` is empty. That is the first
/// of equals, as `earlier` numbers them unless it is empty.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn reduce_chunks<K: Int, F: Float>(
    lines: &Lines<K>,
    encoding: &Encoding,
    earlier: &Array<u32>,
    output: &mut Array<K>,
    positions: &mut Array<u32>,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] how: Reduction,
    #[define(K, F)] _types: [StorageType; 2],
) {
    let mut slots = SharedMemory::<K>::new(how.cube.units);
    let mut tags = SharedMemory::<i32>::new(how.cube.units);
    let is_sum = comptime!(how.operation == Operation::Add);
    let chunks = (lines.len - 1) / lines.chunk + 1;
    let lane = UNIT_POS as usize % how.lanes;
    let first_task = CUBE_POS * comptime!(how.tasks());
    let end_task = min(first_task + comptime!(how.tasks()), output.len());
    let mut bad = 0u32;
    for round in range_stepped(first_task, end_task, comptime!(how.cube.units / how.lanes)) {
        // A group past the end repeats the last task, since all units must join.
        let own = round + UNIT_POS as usize / how.lanes;
        let task = min(own, end_task - 1);
        let line = if how.is_across { task % lines.count } else { task / chunks };
        let chunk = if how.is_across { task / lines.count } else { task % chunks };
        let start = lines.starts.place(line) + chunk * lines.chunk * lines.stride;
        let len = min(lines.chunk, lines.len - chunk * lines.chunk);

        let mut sum = K::new(0);
        let mut failed = false;
        let mut best = Least::<K> { value: !K::new(0), tag: i32::MAX };
        for first in range_stepped(lane, len, comptime!(BATCH * how.lanes)) {
            #[unroll]
            for k in 0..BATCH {
                let position = min(first + k * how.lanes, len - 1);
                let bits = lines.values[start + position * lines.stride];
                if is_sum {
                    let term = select(first + k * how.lanes < len, bits, K::new(0));
                    let next = apply::<K, F>(sum, term, encoding, Operation::Add);
                    failed = failed || next.failed;
                    sum = next.bits;
                } else {
                    best.take(extreme_key::<K>(bits, encoding, how.operation), position as i32);
                }
            }
        }
        #[unroll]
        for step in 0..comptime!(how.lanes.ilog2() as usize) {
            let mask = comptime!(1usize << step);
            if is_sum {
                let next = apply::<K, F>(
                    sum,
                    exchange::<K>(&mut slots, sum, mask, how.cube),
                    encoding,
                    Operation::Add,
                );
                failed = failed || next.failed;
                sum = next.bits;
            } else {
                let key = exchange::<K>(&mut slots, best.value, mask, how.cube);
                let tag = exchange::<i32>(&mut tags, best.tag, mask, how.cube);
                best.take(key, tag);
            }
        }
        bad = max(bad, select(failed, complement(line), 0u32));
        if own == task && lane == 0 {
            let place = line * chunks + chunk;
            if is_sum {
                output[place] = sum;
            } else {
                output[place] = lines.values[start + best.tag as usize * lines.stride];
                let position = chunk * lines.chunk + best.tag as usize;
                if earlier.len() > 0 {
                    positions[place] = earlier[line * lines.len + position];
                } else if positions.len() > 0 {
                    positions[place] = position as u32;
                }
            }
        }
    }
    if how.is_checked {
        report(findings, 0usize, bad, how.cube);
    }
}
