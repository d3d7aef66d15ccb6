//! Prefix sums along lines that lie end to end, by reduce-then-scan: the host [totals](super::reduce) each chunk of a
//! line and scans those totals, and these kernels then scan within each chunk.

use cubecl::prelude::*;

use super::number::{Encoding, NumberKind, Operation, apply};
use super::validate::{complement, report};
use crate::device::cube::cube_sum_before;
use crate::device::tile::{BANKS, CubeShape, Span, spaced, unit_items};

/// What a scan writes, and who scans a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scan {
    /// Whether an element counts toward its own sum.
    pub is_inclusive: bool,
    /// Whether to [report](super::validate) the first sum that overflows.
    pub is_checked: bool,
    /// Whether a chunk is one unit's, and not a cube's tile.
    pub is_serial: bool,
    pub cube: CubeShape,
}

/// Lines of `len` elements. `bases` has the sum before each chunk, or nothing if a line is one chunk.
#[derive(CubeLaunch, CubeType)]
pub struct Chunks<K: Int> {
    pub values: Array<K>,
    pub len: usize,
    pub chunk: usize,
    pub bases: Array<K>,
}

#[cube]
impl<K: Int> Chunks<K> {
    /// It is empty past the last line.
    fn span(&self, chunk: usize) -> Span {
        let chunks = (self.len - 1) / self.chunk + 1;
        let line = min(chunk / chunks, self.values.len() / self.len);
        let end = min(line + 1, self.values.len() / self.len) * self.len;
        let start = min(line * self.len + chunk % chunks * self.chunk, end);
        Span { start, end: min(start + self.chunk, end) }
    }

    fn base(&self, chunk: usize) -> K {
        let mut base = K::new(0);
        if chunk < self.bases.len() {
            base = self.bases[chunk];
        }
        base
    }
}

/// The sum of a run so far. It is kept apart from the `base` before the run, which could swamp small floats.
#[derive(CubeType)]
struct RunningSum<K: Int> {
    base: K,
    own: K,
    bad: u32,
}

#[cube]
fn plus<K: Int, F: Float>(a: K, b: K, encoding: &Encoding) -> K {
    apply::<K, F>(a, b, encoding, Operation::Add).bits
}

/// Adds the `value` at `place`, and returns what belongs there.
#[cube]
fn next_sum<K: Int, F: Float>(
    sum: &mut RunningSum<K>,
    value: K,
    place: usize,
    encoding: &Encoding,
    #[comptime] how: Scan,
) -> K {
    let before = plus::<K, F>(sum.base, sum.own, encoding);
    sum.own = plus::<K, F>(sum.own, value, encoding);
    if how.is_checked {
        // Wrapped sums are exact up to the first overflow, so that one is always seen.
        let failed = apply::<K, F>(before, value, encoding, Operation::Add).failed;
        sum.bad = max(sum.bad, select(failed, complement(place), 0u32));
    }
    if how.is_inclusive { plus::<K, F>(sum.base, sum.own, encoding) } else { before }
}

/// `output` may be the input's own buffer, since each element is read before it is written.
#[cube(launch_unchecked)]
pub fn scan_chunks<K: Int, F: Float>(
    chunks: &Chunks<K>,
    encoding: &Encoding,
    output: &mut Array<K>,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] how: Scan,
    #[define(K, F)] _types: [StorageType; 2],
) {
    let mut sum = RunningSum::<K> { base: K::new(0), own: K::new(0), bad: 0u32 };
    let items = how.cube.items;
    if how.is_serial {
        let count = chunks.values.len() / chunks.len * ((chunks.len - 1) / chunks.chunk + 1);
        for chunk in unit_items(count, how.cube) {
            let span = chunks.span(chunk);
            sum.base = chunks.base(chunk);
            sum.own = K::new(0);
            for i in span.start..span.end {
                output[i] = next_sum::<K, F>(&mut sum, chunks.values[i], i, encoding, how);
            }
        }
    } else {
        // Units load and store side by side, but add runs. So the tile passes through shared memory.
        let mut tile = SharedMemory::<K>::new(comptime!(how.cube.tile() + how.cube.tile() / BANKS));
        let span = chunks.span(CUBE_POS);
        let unit = UNIT_POS as usize;
        #[unroll]
        for k in 0..items {
            let i = span.start + k * how.cube.units + unit;
            let value = chunks.values[min(i, span.end - 1)];
            tile[spaced(k * how.cube.units + unit)] = select(i < span.end, value, K::new(0));
        }
        sync_cube();
        let mut run = Array::<K>::new(items);
        let mut own = K::new(0);
        #[unroll]
        for k in 0..items {
            run[k] = tile[spaced(unit * items + k)];
            own = plus::<K, F>(own, run[k], encoding);
        }
        let before = if comptime!(encoding.kind == NumberKind::Float) {
            K::reinterpret(cube_sum_before::<F>(F::reinterpret(own), how.cube))
        } else {
            cube_sum_before::<K>(own, how.cube)
        };
        sum.base = chunks.base(CUBE_POS);
        sum.own = before;
        #[unroll]
        for k in 0..items {
            tile[spaced(unit * items + k)] =
                next_sum::<K, F>(&mut sum, run[k], span.start + unit * items + k, encoding, how);
        }
        sync_cube();
        #[unroll]
        for k in 0..items {
            let i = span.start + k * how.cube.units + unit;
            if i < span.end {
                output[i] = tile[spaced(k * how.cube.units + unit)];
            }
        }
    }
    if how.is_checked {
        report(findings, 0usize, sum.bad, how.cube);
    }
}

/// Keeps the positions that were flagged. `ranks` is the exclusive scan of the flags, one longer.
#[cube(launch_unchecked)]
pub fn compact(ranks: &Array<u32>, positions: &mut Array<u32>, #[comptime] shape: CubeShape) {
    let tile_end = ranks[min((CUBE_POS + 1) * comptime!(shape.tile()), ranks.len() - 1)];
    for i in unit_items(ranks.len() - 1, shape) {
        let rank = ranks[i];
        // A lone unit also writes the positions that it will overwrite, which spares the CPU a branch that it cannot predict.
        let is_written = if comptime!(shape.units == 1) { rank < tile_end } else { ranks[i + 1] != rank };
        if is_written {
            positions[rank as usize] = i as u32;
        }
    }
}
