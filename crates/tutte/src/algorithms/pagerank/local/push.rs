//! Backward push for a wave of targets, to ever lower thresholds.

use tutte_kernels::algorithms::pagerank::push::{
    self, GainsLaunch, HIGH_BITS, PushesLaunch, ResidualSpreadLaunch,
};

use tutte_kernels::ops::advance::counter;

use super::context::WalkContext;
use crate::call::Outcome;
use crate::device::{Buffer, MAX_ELEMENTS, run};
use crate::ops::{Worklist, zeros};
use crate::{ElementType, Result};

/// The bytes per target and slot: a residual, a frontier entry and a push, with allocation rounding.
const ENTRY_BYTES: u64 = 36;

/// The threshold falls by this factor at each deepening, which multiplies the pushes by about as much.
const FALL: u32 = 8;

pub(super) struct Push {
    pub residuals: Buffer,
    /// Each column's share of its score so far, in fixed point.
    known: Buffer,
    /// The residuals to push next, each as a vertex and a column.
    listed: Buffer,
    listed_len: usize,
    /// The push threshold, compared with a residual's high word. At zero, nothing more is pushed.
    threshold: u32,
    has_begun: bool,
}

/// For each column, the known part of its score and its greatest residual.
pub(super) type PushBounds = Vec<[f64; 2]>;

impl Push {
    /// The most targets in a wave.
    pub fn width(context: &WalkContext<'_>) -> Result<usize> {
        let (device, slots) =
            (context.walk_graph.device(), context.walk_graph.slots(context.is_reordered).max(1));
        let (budget, needed) = (context.call.budget(device)?, ENTRY_BYTES * slots as u64);
        budget.require(needed)?;
        let words = (device.largest_indexed() / 4) as usize;
        let most = (words / (2 * slots)).min(MAX_ELEMENTS / context.walk_graph.incoming.edges().max(1));
        Ok(((budget.bytes() / needed) as usize).min(most).clamp(1, context.tuning.walk_cubes))
    }

    pub fn new(context: &WalkContext<'_>, targets: &[u32]) -> Result<Self> {
        let (device, slots) = (context.walk_graph.device(), context.walk_graph.slots(context.is_reordered));
        let pairs: Vec<u32> = (0..).zip(targets).flat_map(|(column, &target)| [target, column]).collect();
        // Residuals stay below the threshold ÷ (1 − damping), and must stay below 16.
        let first = (4.0 * (1.0 - context.damping())).min(1.0 / 32.0);
        Ok(Self {
            residuals: zeros(device, ElementType::U32, 2 * slots * targets.len())?,
            known: zeros(device, ElementType::U32, pairs.len())?,
            listed_len: targets.len(),
            listed: Buffer::from_slice(device, &pairs)?,
            threshold: 1 << (first.log2().floor() as i32 + HIGH_BITS),
            has_begun: false,
        })
    }

    pub fn can_deepen(&self) -> bool {
        self.threshold > 0
    }

    /// Pushes the open columns until all residuals are below the threshold, then lowers it for the next call.
    pub fn deepen(&mut self, context: &mut WalkContext<'_>, is_open: &[bool]) -> Outcome<PushBounds> {
        let device = &context.walk_graph.device().clone();
        let is_open = Buffer::from_slice(
            device,
            &is_open.iter().map(|&is_open| u32::from(is_open)).collect::<Vec<_>>(),
        )?;
        while self.listed_len > 0 {
            context.poll()?;
            let edges = device.exclusive(|| self.round(context, &is_open))?;
            context.work.pushes += edges;
            context.allowance -= edges as f64;
        }
        self.threshold /= FALL;
        Ok(device.exclusive(|| self.survey(context, &is_open))?)
    }

    /// Pushes the listed residuals once. Returns the number of in-edges pushed along.
    fn round(&mut self, context: &WalkContext<'_>, is_open: &Buffer) -> Result<u64> {
        let (walk_graph, device, len) = (&context.walk_graph, context.walk_graph.device(), self.listed_len);
        let (shape, slots) = (device.shape(), || walk_graph.slots_arg(context.is_reordered));
        // Lengths are rounded up so that the buffers of one round serve the next.
        let rounded = len.next_power_of_two().min(self.residuals.len() / 2).max(len);
        let list = |each: usize, more: usize| {
            Buffer::indices(device, each * rounded + more).map(|list| list.prefix(each * len + more))
        };
        let (pairs, amounts, starts, counters) =
            (list(2, 0)?, list(1, 0)?, list(1, 2)?, Buffer::indices(device, counter::LEN)?);
        let or_empty = |weights: &Option<Buffer>| {
            weights.as_ref().map_or_else(|| walk_graph.out_weights.empty_arg(), Buffer::arg)
        };
        let factor = ((1.0 - context.damping()) / context.teleport.total) as f32;
        let gains = GainsLaunch::new(or_empty(&context.teleport.weights), factor, self.known.arg());
        let residuals = if self.has_begun { self.residuals.arg() } else { self.residuals.empty_arg() };
        let pushes = PushesLaunch::new(pairs.arg(), amounts.arg(), counters.arg());
        run!(
            device,
            shape.tiles(len),
            push::take_residuals(self.listed.arg(), is_open.arg(), slots(), residuals, gains, pushes, shape)
        )?;
        if !std::mem::replace(&mut self.has_begun, true) {
            self.listed = Buffer::indices(device, self.residuals.len())?;
        }

        let spread = ResidualSpreadLaunch::new(
            amounts.arg(),
            or_empty(&walk_graph.incoming.weights),
            walk_graph.out_weights.arg(),
            slots(),
            context.damping() as f32,
            self.threshold,
            self.residuals.arg(),
        );
        // A residual crosses the threshold once, so none is listed twice.
        let graph = &walk_graph.incoming;
        let frontier =
            Worklist { graph, entries: &pairs, width: 2, starts: &starts, counters: &counters, side: 0 };
        let cubes = frontier.scan(graph.edges() * is_open.len())?;
        run!(device, cubes, push::spread_residuals(frontier.advance_arg(&self.listed, 0), spread))?;
        let counted = counters.to_vec::<u32>()?;
        self.listed_len = counted[1] as usize;
        Ok(counted[counter::EDGES].into())
    }

    fn survey(&mut self, context: &WalkContext<'_>, is_open: &Buffer) -> Result<PushBounds> {
        let (walk_graph, device) = (&context.walk_graph, context.walk_graph.device());
        let (shape, greatest) = (device.shape(), zeros(device, ElementType::U32, is_open.len())?);
        let (live, count) = (&walk_graph.live.positions, zeros(device, ElementType::U32, 1)?);
        let vertices = if context.is_reordered { live.arg() } else { live.empty_arg() };
        let threshold = if self.can_deepen() { self.threshold } else { u32::MAX };
        run!(
            device,
            is_open.len() * shape.tiles(walk_graph.slots(context.is_reordered)),
            push::survey_residuals(
                self.residuals.arg(),
                is_open.arg(),
                vertices,
                threshold,
                greatest.arg(),
                self.listed.arg(),
                count.arg(),
                shape
            )
        )?;
        self.listed_len = count.to_vec::<u32>()?[0] as usize;
        let known = self.known.to_vec::<u32>()?;
        let known = known.chunks(2).map(|words| {
            (f64::from(words[1]) + f64::from(words[0]) * 0.5f64.powi(32)) * 0.5f64.powi(HIGH_BITS)
        });
        Ok(known.zip(greatest.reinterpreted(ElementType::F32).to_f64()?).map(Into::into).collect())
    }
}
