//! Backward push for a wave of targets, to ever lower thresholds.

use std::ops::Range;

use tutte_kernels::algorithms::pagerank::push::{
    self, GROUP, GainsLaunch, HIGH_BITS, PushesLaunch, ResidualSpreadLaunch,
};

use tutte_kernels::ops::advance::counter;

use super::context::WalkContext;
use crate::call::Outcome;
use crate::device::{Buffer, run};
use crate::ops::{Csr, Worklist, zeros};
use crate::{ElementType, Result};

/// The bytes per target and slot, with allocation rounding: a residual and a listed entry, and a push in each frontier.
const ENTRY_BYTES: u64 = 20;
const PUSH_BYTES: u64 = 16;

/// The most frontiers between which a wave's columns are shared.
const MOST_FRONTIERS: usize = 4;

/// The threshold falls by this factor at each deepening, which multiplies the pushes by about as much. It falls twice
/// while there have been only a few pushes for each column.
const FALL: u32 = 16;
const FEW_PUSHES: u64 = 64;

/// Short rounds share a turn on the device's thread, up to so many of them or of their pushes.
const TURN_ROUNDS: usize = 16;
const TURN_PUSHES: u64 = 1 << 20;

pub(super) struct Push {
    pub residuals: Buffer,
    /// A flag for each group of residuals.
    touched: Buffer,
    /// Each column's share of its score so far, in fixed point.
    known: Buffer,
    /// The residuals to push next, each as a vertex and a column.
    listed: Buffer,
    listed_len: usize,
    /// The push threshold, compared with a residual's high word. At zero, nothing more is pushed.
    threshold: u32,
    has_begun: bool,
    /// The edges that it has pushed along.
    pushes: u64,
}

/// The kernels' `Pushes`, and room to scan their degrees.
struct Pushes {
    pairs: Buffer,
    amounts: Buffer,
    starts: Buffer,
    counters: Buffer,
}

impl Pushes {
    fn frontier<'a>(&'a self, graph: &'a Csr) -> Worklist<'a> {
        Worklist {
            graph,
            entries: &self.pairs,
            width: 2,
            starts: &self.starts,
            counters: &self.counters,
            side: 0,
        }
    }
}

/// For each column, the known part of its score and its greatest residual.
pub(super) type PushBounds = Vec<[f64; 2]>;

impl Push {
    /// The most targets in a wave.
    pub fn width(context: &WalkContext<'_>) -> Result<usize> {
        let (device, slots) =
            (context.walk_graph.device(), context.walk_graph.slots(context.is_reordered).max(1));
        let budget = context.call.budget(device)?;
        let needed = |frontiers: usize| (ENTRY_BYTES + PUSH_BYTES * frontiers as u64) * slots as u64;
        budget.require(needed(1))?;
        let fitting = |frontiers: usize| {
            ((budget.bytes() / needed(frontiers)) as usize).min(frontiers * Self::frontier_width(context))
        };
        let most = (device.largest_indexed() / 4) as usize / (2 * slots);
        Ok((1..=MOST_FRONTIERS)
            .map(fitting)
            .fold(1, usize::max)
            .min(most)
            .clamp(1, context.tuning.walk_cubes))
    }

    /// The most columns whose edges one frontier can count.
    fn frontier_width(context: &WalkContext<'_>) -> usize {
        context.tuning.frontier_edges / context.walk_graph.incoming.edges().max(1)
    }

    pub fn new(context: &WalkContext<'_>, targets: &[u32]) -> Result<Self> {
        let (device, slots) = (context.walk_graph.device(), context.walk_graph.slots(context.is_reordered));
        let pairs: Vec<u32> = (0..).zip(targets).flat_map(|(column, &target)| [target, column]).collect();
        // Residuals stay below the threshold ÷ (1 − damping), and must stay below 16.
        let first = (4.0 * (1.0 - context.damping())).min(1.0 / 32.0);
        Ok(Self {
            residuals: zeros(device, ElementType::U32, 2 * slots * targets.len())?,
            touched: zeros(device, ElementType::U32, slots / GROUP * targets.len())?,
            known: zeros(device, ElementType::U32, pairs.len())?,
            listed_len: targets.len(),
            listed: Buffer::from_slice(device, &pairs)?,
            threshold: 1 << (first.log2().floor() as i32 + HIGH_BITS),
            has_begun: false,
            pushes: 0,
        })
    }

    pub fn can_deepen(&self) -> bool {
        self.threshold > 0
    }

    /// Pushes the open columns until all residuals are below the threshold, then lowers it for the next call.
    pub fn deepen(&mut self, context: &mut WalkContext<'_>, is_open: &[bool]) -> Outcome<PushBounds> {
        let device = &context.walk_graph.device().clone();
        let flags: Vec<u32> = is_open.iter().map(|&is_open| is_open.into()).collect();
        loop {
            context.poll()?;
            if let Some(bounds) = device.exclusive(|| self.turn(context, &flags))? {
                return Ok(bounds);
            }
        }
    }

    /// Takes rounds until the host should poll, or until none is left. Then it lowers the threshold, and surveys.
    fn turn(&mut self, context: &mut WalkContext<'_>, is_open: &[u32]) -> Result<Option<PushBounds>> {
        let is_open = Buffer::from_slice(context.walk_graph.device(), is_open)?;
        let began = self.pushes;
        for _ in 0..TURN_ROUNDS {
            if self.listed_len == 0 {
                self.threshold /=
                    if self.pushes < FEW_PUSHES * is_open.len() as u64 { FALL * FALL } else { FALL };
                return self.survey(context, &is_open).map(Some);
            } else if self.pushes - began > TURN_PUSHES || context.allowance < 0.0 {
                break;
            }
            let edges = self.round(context, &is_open)?;
            self.pushes += edges;
            context.work.pushes += edges;
            context.allowance -= edges as f64;
        }
        Ok(None)
    }

    /// Pushes the listed residuals once. Returns the number of in-edges pushed along.
    fn round(&mut self, context: &WalkContext<'_>, is_open: &Buffer) -> Result<u64> {
        let (walk_graph, device) = (&context.walk_graph, context.walk_graph.device());
        let is_short =
            self.listed_len.saturating_mul(walk_graph.greatest_in_degree) <= context.tuning.frontier_edges;
        let (graph, width) =
            (&walk_graph.incoming, if is_short { is_open.len() } else { Self::frontier_width(context) });
        let take = |first: usize| self.take(context, is_open, first..first + width);
        let all = (0..is_open.len()).step_by(width).map(take).collect::<Result<Vec<_>>>()?;
        if !std::mem::replace(&mut self.has_begun, true) {
            self.listed = Buffer::indices(device, self.residuals.len())?;
        }
        for pushes in &all {
            let frontier = pushes.frontier(graph);
            let cubes = frontier.scan(graph.edges() * is_open.len())?;
            let spread = ResidualSpreadLaunch::new(
                pushes.amounts.arg(),
                graph.weights.as_ref().map_or_else(|| walk_graph.out_weights.empty_arg(), Buffer::arg),
                walk_graph.out_weights.arg(),
                walk_graph.slots_arg(context.is_reordered),
                context.damping() as f32,
                self.threshold,
                self.residuals.arg(),
                self.touched.arg(),
            );
            // All add to one list. A residual crosses the threshold once, so none is listed twice.
            let listing = Worklist { counters: &all[0].counters, ..frontier };
            run!(device, cubes, push::spread_residuals(listing.advance_arg(&self.listed, 0), spread))?;
        }
        let counted = all.iter().map(|pushes| pushes.counters.to_vec::<u32>()).collect::<Result<Vec<_>>>()?;
        self.listed_len = counted[0][1] as usize;
        Ok(counted.iter().map(|counters| u64::from(counters[counter::EDGES])).sum())
    }

    /// Takes the listed residuals of some columns.
    fn take(&self, context: &WalkContext<'_>, is_open: &Buffer, columns: Range<usize>) -> Result<Pushes> {
        let (walk_graph, device, len) = (&context.walk_graph, context.walk_graph.device(), self.listed_len);
        let (shape, slots) = (device.uneven_shape(), walk_graph.slots_arg(context.is_reordered));
        // Lengths are rounded up so that the buffers of one round serve the next.
        let rounded = len.next_power_of_two().min(self.residuals.len() / 2).max(len);
        let list = |each: usize, more: usize| {
            Buffer::indices(device, each * rounded + more).map(|list| list.prefix(each * len + more))
        };
        let (pairs, amounts, starts, counters) =
            (list(2, 0)?, list(1, 0)?, list(1, 2)?, Buffer::indices(device, counter::LEN)?);
        let weights =
            context.teleport.weights.as_ref().map_or_else(|| walk_graph.out_weights.empty_arg(), Buffer::arg);
        let factor = ((1.0 - context.damping()) / context.teleport.total) as f32;
        let gains = GainsLaunch::new(weights, factor, self.known.arg());
        let residuals = if self.has_begun { self.residuals.arg() } else { self.residuals.empty_arg() };
        let [first, end] = [columns.start as u32, columns.end as u32];
        let pushes = PushesLaunch::new(pairs.arg(), amounts.arg(), counters.arg(), first, end);
        run!(
            device,
            shape.tiles(len),
            push::take_residuals(self.listed.arg(), is_open.arg(), slots, residuals, gains, pushes, shape)
        )?;
        Ok(Pushes { pairs, amounts, starts, counters })
    }

    fn survey(&mut self, context: &WalkContext<'_>, is_open: &Buffer) -> Result<PushBounds> {
        let (walk_graph, device) = (&context.walk_graph, context.walk_graph.device());
        let (shape, findings) = (device.uneven_shape(), zeros(device, ElementType::U32, is_open.len() + 1)?);
        let live = &walk_graph.live.positions;
        let vertices = if context.is_reordered { live.arg() } else { live.empty_arg() };
        let threshold = if self.can_deepen() { self.threshold } else { u32::MAX };
        run!(
            device,
            is_open.len() * shape.tiles(self.touched.len() / is_open.len()),
            push::survey_residuals(
                self.residuals.arg(),
                self.touched.arg(),
                is_open.arg(),
                vertices,
                threshold,
                findings.arg(),
                self.listed.arg(),
                shape
            )
        )?;
        let found = findings.to_vec::<u32>()?;
        self.listed_len = found[is_open.len()] as usize;
        let known = self.known.to_vec::<u32>()?;
        let known = known.chunks(2).map(|words| {
            (f64::from(words[1]) + f64::from(words[0]) * 0.5f64.powi(32)) * 0.5f64.powi(HIGH_BITS)
        });
        Ok(known.zip(found).map(|(known, greatest)| [known, f32::from_bits(greatest).into()]).collect())
    }
}
