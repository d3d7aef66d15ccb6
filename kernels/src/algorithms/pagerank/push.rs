//! Backward push (Andersen and others, 2007), for several targets at once, and what it must know of a graph.
//!
//! Each target has a *column* of residuals. They are 64-bit fixed-point numbers, whose sums do not depend on the
//! order of the atomics. One whose high word passes the threshold joins the frontier, and is pushed in the next round.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::ops::csr::row_of;
use crate::ops::validate::report;

/// The bits after the point in a high word. A number is below 16.
pub const HIGH_BITS: i32 = 28;

/// Where residuals are stored. Dangling vertices never get one, and have no slot unless `ranks` is empty.
#[derive(CubeLaunch, CubeType)]
pub struct ResidualSlots {
    /// For each vertex and for the end, the slots before it.
    pub ranks: Array<u32>,
    pub count: usize,
}

#[cube]
impl ResidualSlots {
    pub(super) fn has(&self, vertex: u32) -> bool {
        let mut has = true;
        if self.ranks.len() > 0 {
            has = self.ranks[vertex as usize + 1] != self.ranks[vertex as usize];
        }
        has
    }

    pub(super) fn entry(&self, column: u32, vertex: u32) -> usize {
        let mut slot = vertex;
        if self.ranks.len() > 0 {
            slot = self.ranks[vertex as usize];
        }
        column as usize * self.count + slot as usize
    }
}

#[cube]
pub(super) fn residual_at(residuals: &Array<u32>, entry: usize) -> f32 {
    let low = f32::cast_from(residuals[2 * entry]) * comptime!(0.5f32.powi(32));
    (f32::cast_from(residuals[2 * entry + 1]) + low) * comptime!(0.5f32.powi(HIGH_BITS))
}

/// Adds to a fixed-point number, and says whether this took its high word to `threshold`.
#[cube]
fn add_fixed(numbers: &mut Array<Atomic<u32>>, entry: usize, amount: f32, threshold: u32) -> bool {
    let scaled = amount * comptime!(2f32.powi(HIGH_BITS));
    let whole = f32::floor(scaled);
    let low = u32::cast_from((scaled - whole) * comptime!(2f32.powi(32)));
    let high = u32::cast_from(whole) + u32::cast_from(numbers[2 * entry].fetch_add(low) > u32::MAX - low);
    let mut has_crossed = false;
    if high > 0 {
        let before = numbers[2 * entry + 1].fetch_add(high);
        has_crossed = before < threshold && before + high >= threshold;
    }
    has_crossed
}

/// Pairs of a column and a vertex, in no order, with room for every entry; and their count and in-edges.
#[derive(CubeLaunch, CubeType)]
pub struct Frontier {
    pub pairs: Array<u32>,
    pub tallies: Array<Atomic<u32>>,
}

#[cube]
fn enlist(frontier: &mut Frontier, offsets: &Array<u32>, column: u32, vertex: u32) {
    let place = frontier.tallies[0].fetch_add(1u32) as usize;
    frontier.tallies[1].fetch_add(offsets[vertex as usize + 1] - offsets[vertex as usize]);
    frontier.pairs[2 * place] = column;
    frontier.pairs[2 * place + 1] = vertex;
}

/// One round's pushes. `counts` has one more place than the others, to be scanned.
#[derive(CubeLaunch, CubeType)]
pub struct Pushes {
    pub columns: Array<u32>,
    pub firsts: Array<u32>,
    pub amounts: Array<f32>,
    pub counts: Array<u32>,
}

/// What a residual that is pushed adds to its target's score: `factor`, times the vertex's weight if there are any.
#[derive(CubeLaunch, CubeType)]
pub struct Gains {
    pub weights: Array<f32>,
    pub factor: f32,
    pub known: Array<Atomic<u32>>,
}

/// Takes the listed residuals of the columns that are open. Without `residuals`, each is 1.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn take_residuals(
    pairs: &Array<u32>,
    is_open: &Array<u32>,
    offsets: &Array<u32>,
    slots: &ResidualSlots,
    residuals: &mut Array<u32>,
    gains: &mut Gains,
    pushes: &mut Pushes,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(pushes.amounts.len(), shape) {
        let column = pairs[2 * i];
        let vertex = pairs[2 * i + 1];
        let mut count = 0u32;
        if is_open[column as usize] != 0 {
            let mut amount = f32::new(1.0);
            if residuals.len() > 0 {
                let entry = slots.entry(column, vertex);
                amount = residual_at(residuals, entry);
                residuals[2 * entry] = 0u32;
                residuals[2 * entry + 1] = 0u32;
            }
            let mut teleport = gains.factor;
            if gains.weights.len() > 0 {
                teleport = gains.factor * gains.weights[vertex as usize];
            }
            add_fixed(&mut gains.known, column as usize, teleport * amount, 0u32);
            let first = offsets[vertex as usize];
            count = offsets[vertex as usize + 1] - first;
            pushes.columns[i] = column;
            pushes.firsts[i] = first;
            pushes.amounts[i] = amount;
        }
        pushes.counts[i] = count;
    }
}

/// A graph's in-edges. `weights` may be empty.
#[derive(CubeLaunch, CubeType)]
pub struct Incoming {
    pub offsets: Array<u32>,
    pub sources: Array<u32>,
    pub weights: Array<f32>,
    pub out_weights: Array<f32>,
}

/// Passes each push on along its in-edges, of which every unit takes as many.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn spread_residuals(
    pushes: &Pushes,
    incoming: &Incoming,
    slots: &ResidualSlots,
    damping: f32,
    threshold: u32,
    residuals: &mut Array<Atomic<u32>>,
    frontier: &mut Frontier,
    #[comptime] shape: CubeShape,
) {
    let mut push = 0usize;
    for i in unit_items(pushes.counts[pushes.amounts.len()] as usize, shape) {
        push = row_of(&pushes.counts, push, i as u32);
        let edge = (pushes.firsts[push] + i as u32 - pushes.counts[push]) as usize;
        let mut weight = f32::new(1.0);
        if incoming.weights.len() > 0 {
            weight = incoming.weights[edge];
        }
        if weight > 0.0 {
            let source = incoming.sources[edge];
            let column = pushes.columns[push];
            let share = weight / incoming.out_weights[source as usize] * (damping * pushes.amounts[push]);
            if add_fixed(residuals, slots.entry(column, source), share, threshold) {
                enlist(frontier, &incoming.offsets, column, source);
            }
        }
    }
}

/// Finds the bits of each open column's greatest residual, and lists those from a lower `threshold` on. Each column
/// has its own tiles. `vertices` has each slot's, unless all have one.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn survey_residuals(
    residuals: &Array<u32>,
    is_open: &Array<u32>,
    vertices: &Array<u32>,
    offsets: &Array<u32>,
    threshold: u32,
    greatest: &mut Array<Atomic<u32>>,
    frontier: &mut Frontier,
    #[comptime] shape: CubeShape,
) {
    let tile = comptime!(shape.tile());
    let slots = residuals.len() / 2 / is_open.len();
    let column = CUBE_POS / slots.div_ceil(tile);
    if column >= is_open.len() {
        terminate!();
    }
    let start = CUBE_POS % slots.div_ceil(tile) * tile;
    let end = select(is_open[column] != 0, min(start + tile, slots), start);
    let mut most = f32::new(0.0);
    for slot in range_stepped(start + UNIT_POS as usize, end, shape.units) {
        let entry = column * slots + slot;
        most = max(most, residual_at(residuals, entry));
        if residuals[2 * entry + 1] >= threshold {
            let mut vertex = slot as u32;
            if vertices.len() > 0 {
                vertex = vertices[slot];
            }
            enlist(frontier, offsets, column as u32, vertex);
        }
    }
    report(greatest, column, u32::reinterpret(most), shape);
}

/// Sets `findings[0]` if a vertex that is not dangling has more edges in than out, and `findings[1]` if an edge leads
/// to one that is.
#[cube(launch_unchecked)]
pub fn survey_degrees(
    outgoing: &Array<u32>,
    incoming: &Array<u32>,
    out_weights: &Array<f32>,
    findings: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut has_excess = false;
    let mut has_dead_end = false;
    for vertex in unit_items(out_weights.len(), shape) {
        let entering = incoming[vertex + 1] - incoming[vertex];
        let is_dangling = out_weights[vertex] == 0.0;
        has_excess = has_excess || (!is_dangling && entering > outgoing[vertex + 1] - outgoing[vertex]);
        has_dead_end = has_dead_end || (is_dangling && entering > 0);
    }
    report(findings, 0usize, u32::cast_from(has_excess), shape);
    report(findings, 1usize, u32::cast_from(has_dead_end), shape);
}

/// Raises each row's entry to the bits of its greatest weight.
#[cube(launch_unchecked)]
pub fn find_heaviest(
    offsets: &Array<u32>,
    bits: &Array<u32>,
    greatest: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    let mut row = 0usize;
    for edge in unit_items(bits.len(), shape) {
        row = row_of(offsets, row, edge as u32);
        greatest[row].fetch_max(bits[edge]);
    }
}
