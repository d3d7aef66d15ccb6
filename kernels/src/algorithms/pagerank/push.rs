//! Backward push (Andersen and others, 2007) for several targets at once, and the degree survey that decides its use.
//!
//! Each target has a *column* of residuals. They are 64-bit fixed-point numbers, whose sums do not depend on the
//! order of the atomics. One whose high word passes the threshold joins the frontier, and is pushed in the next round.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};
use crate::ops::advance::{Advance, EntryOp, FrontierEntries, visit_edges};
use crate::ops::validate::report;

/// The fraction bits in a fixed-point number's high word. So every number must be below 16.
pub const HIGH_BITS: i32 = 28;

/// The residuals that share one flag, which says whether any of them has been touched. A survey reads only those.
pub const GROUP: usize = 16;

/// Where residuals are stored. Dangling vertices never get one, and have no slot unless `ranks` is empty.
#[derive(CubeLaunch, CubeType)]
pub struct ResidualSlots {
    /// For each vertex, the number of slots before it; and then the total.
    pub ranks: Array<u32>,
    /// The slots of a column, in whole groups.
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

/// What an addition did to a fixed-point number.
#[derive(CubeType)]
struct Added {
    /// Whether it found the low word zero, as the first addition does.
    may_be_first: bool,
    /// Whether it took the high word to the threshold.
    has_crossed: bool,
}

#[cube]
fn add_fixed(numbers: &mut Array<Atomic<u32>>, entry: usize, amount: f32, threshold: u32) -> Added {
    let scaled = amount * comptime!(2f32.powi(HIGH_BITS));
    let whole = f32::floor(scaled);
    let low = u32::cast_from((scaled - whole) * comptime!(2f32.powi(32)));
    let low_before = numbers[2 * entry].fetch_add(low);
    let high = u32::cast_from(whole) + u32::cast_from(low_before > u32::MAX - low);
    let mut has_crossed = false;
    if high > 0 {
        let before = numbers[2 * entry + 1].fetch_add(high);
        has_crossed = before < threshold && before + high >= threshold;
    }
    Added { may_be_first: low_before == 0, has_crossed }
}

/// A pushed residual adds to its target's `known` score: times `factor`, and times the vertex's teleport weight if any.
#[derive(CubeLaunch, CubeType)]
pub struct Gains {
    pub weights: Array<f32>,
    pub factor: f32,
    pub known: Array<Atomic<u32>>,
}

/// The pushes of one round, for the columns `first_column..end_column`: pairs of a vertex and a column, as [`FrontierEntries`] has them, and an amount for each.
#[derive(CubeLaunch, CubeType)]
pub struct Pushes {
    pub pairs: Array<u32>,
    pub amounts: Array<f32>,
    pub counters: Array<u32>,
    pub first_column: u32,
    pub end_column: u32,
}

/// Moves the open columns' listed residuals into the frontier, and credits them to the scores. If `residuals` is empty,
/// as in the first round, each counts as 1.
#[cube(launch_unchecked)]
pub fn take_residuals(
    listed: &Array<u32>,
    is_open: &Array<u32>,
    slots: &ResidualSlots,
    residuals: &mut Array<u32>,
    gains: &mut Gains,
    pushes: &mut Pushes,
    #[comptime] shape: CubeShape,
) {
    for i in unit_items(pushes.amounts.len(), shape) {
        let vertex = listed[2 * i];
        let column = listed[2 * i + 1];
        let is_own = column >= pushes.first_column && column < pushes.end_column;
        let is_taken = is_own && is_open[column as usize] != 0;
        if is_taken {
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
            pushes.amounts[i] = amount;
        }
        pushes.pairs[2 * i] = select(is_taken, vertex, u32::MAX);
        pushes.pairs[2 * i + 1] = column;
        if i == 0 {
            pushes.counters[0] = pushes.amounts.len() as u32;
        }
    }
}

/// Passes a push on along an in-edge. `weights` are the in-edges', and may be empty.
#[derive(CubeLaunch, CubeType)]
pub struct ResidualSpread {
    pub amounts: Array<f32>,
    pub weights: Array<f32>,
    pub out_weights: Array<f32>,
    pub slots: ResidualSlots,
    pub damping: f32,
    pub threshold: u32,
    pub residuals: Array<Atomic<u32>>,
    /// A flag for each [`GROUP`]. Units that race write the same value.
    pub touched: Array<u32>,
}

#[cube]
impl EntryOp for ResidualSpread {
    type State = ResidualSpread;

    fn visit(
        state: &mut Self::State,
        entries: &FrontierEntries,
        entry: usize,
        target: u32,
        edge: u32,
    ) -> bool {
        let mut weight = f32::new(1.0);
        if state.weights.len() > 0 {
            weight = state.weights[edge as usize];
        }
        let mut has_crossed = false;
        if weight > 0.0 {
            let share = weight / state.out_weights[target as usize] * (state.damping * state.amounts[entry]);
            let residual = state.slots.entry(entries.words[2 * entry + 1], target);
            let added = add_fixed(&mut state.residuals, residual, share, state.threshold);
            if added.may_be_first {
                state.touched[residual / GROUP] = 1u32;
            }
            has_crossed = added.has_crossed;
        }
        has_crossed
    }
}

/// Spreads the pushes along the in-edges, and lists each residual that reaches the threshold.
#[cube(launch_unchecked)]
pub fn spread_residuals(advance: &mut Advance, spread: &mut ResidualSpread) {
    visit_edges::<ResidualSpread>(advance, spread);
}

/// Finds each open column's greatest residual, as f32 bits, and lists the residuals at or above `threshold`. `findings` has
/// those greatest, and then the list's length. Each column has its own tiles of groups. `vertices` maps slots to vertices, and is
/// empty if every vertex has a slot.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn survey_residuals(
    residuals: &Array<u32>,
    touched: &Array<u32>,
    is_open: &Array<u32>,
    vertices: &Array<u32>,
    threshold: u32,
    findings: &mut Array<Atomic<u32>>,
    listed: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    let tile = comptime!(shape.tile());
    let groups = touched.len() / is_open.len();
    let column = CUBE_POS / groups.div_ceil(tile);
    if column >= is_open.len() {
        terminate!();
    }
    let start = CUBE_POS % groups.div_ceil(tile) * tile;
    let end = select(is_open[column] != 0, min(start + tile, groups), start);
    let mut most = f32::new(0.0);
    for group in range_stepped(start + UNIT_POS as usize, end, shape.units) {
        if touched[column * groups + group] != 0 {
            let first = (column * groups + group) * GROUP;
            let mut highest = 0u32;
            #[unroll]
            for member in 0..GROUP {
                most = max(most, residual_at(residuals, first + member));
                highest = max(highest, residuals[2 * (first + member) + 1]);
            }
            for member in 0..select(highest >= threshold, GROUP, 0usize) {
                if residuals[2 * (first + member) + 1] >= threshold {
                    let mut vertex = (group * GROUP + member) as u32;
                    if vertices.len() > 0 {
                        vertex = vertices[vertex as usize];
                    }
                    let place = findings[is_open.len()].fetch_add(1u32) as usize;
                    listed[2 * place] = vertex;
                    listed[2 * place + 1] = column as u32;
                }
            }
        }
    }
    report(findings, column, u32::reinterpret(most), shape);
}

/// Sets `findings[0]` if a vertex that is not dangling has more edges in than out, and `findings[1]` if an edge leads
/// to a dangling vertex. It raises `findings[2]` to the greatest in-degree.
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
    let mut greatest = 0u32;
    for vertex in unit_items(out_weights.len(), shape) {
        let entering = incoming[vertex + 1] - incoming[vertex];
        let is_dangling = out_weights[vertex] == 0.0;
        has_excess = has_excess || (!is_dangling && entering > outgoing[vertex + 1] - outgoing[vertex]);
        has_dead_end = has_dead_end || (is_dangling && entering > 0);
        greatest = max(greatest, entering);
    }
    report(findings, 0usize, u32::cast_from(has_excess), shape);
    report(findings, 1usize, u32::cast_from(has_dead_end), shape);
    report(findings, 2usize, greatest, shape);
}
