//! Power iteration: the vectors of one PageRank call, and the launches that advance them.

use tutte_kernels::algorithms::pagerank::{self, TeleportLaunch, VerticesLaunch, state};

use super::PageRankOptions;
use super::bound::{ErrorBound, START};
use super::layout::RankGraph;
use crate::algorithms::pagerank::weight_range::WeightRange;
use crate::call::Outcome;
use crate::device::{Buffer, run};
use crate::ops::{RowResults, Sharding, gather, invert, read_weights, total, zeros};
use crate::tensor::View;
use crate::{ElementType, Result};

/// Weights for the vertices, in the layout's order, and their sum. No weights means equal ones.
struct Distribution {
    weights: Option<Buffer>,
    total: f64,
}

impl Distribution {
    fn new(
        layout: &RankGraph,
        view: Option<&View>,
        entry: &'static str,
        entries: &'static str,
    ) -> Result<Self> {
        let Some(view) = view else {
            return Ok(Self { weights: None, total: layout.places.len() as f64 });
        };
        let range = WeightRange::of(layout.out_weights.element());
        let weights = gather(&range.cast(&read_weights(entry, view)?)?, &invert(&layout.places)?)?;
        let total = range.check_total(entries, total(&weights)?)?;
        Ok(Self { weights: Some(weights), total })
    }
}

/// The state that the host reads back after a batch of steps.
pub(super) struct IterationState {
    /// The steps of the batch that ran.
    pub steps: u64,
    pub error: f64,
    pub halted: bool,
}

pub(super) struct PowerIteration<'a> {
    layout: &'a RankGraph,
    damping: f64,
    bound: ErrorBound,
    jumps: Distribution,
    ranks: Buffer,
    shares: Buffer,
    /// Each own shard's part of the product.
    pulled: Vec<RowResults>,
    partials: Buffer,
    state: Buffer,
}

impl<'a> PowerIteration<'a> {
    pub fn new(
        layout: &'a RankGraph,
        pulled: Vec<RowResults>,
        bound: ErrorBound,
        options: &PageRankOptions,
    ) -> Result<Self> {
        let (device, float) = (layout.places.device(), layout.out_weights.element());
        let vertices = layout.places.len();
        let personalization = options.personalization.as_ref();
        let jumps = Distribution::new(
            layout,
            personalization,
            "personalization entry",
            "the personalization's entries",
        )?;
        let start = Distribution::new(
            layout,
            options.start.as_ref(),
            "warm start entry",
            "the warm start's entries",
        )?;

        // Step 0 places the starting ranks: all rank teleports, with `start` as the distribution.
        let mut first = [0.0; state::LEN];
        (first[state::TELEPORTING], first[state::ERROR]) = (1.0, START);
        let state = match float {
            ElementType::F64 => Buffer::from_slice(device, &first)?,
            _ => Buffer::from_slice(device, &first.map(|value| value as f32))?,
        };
        let solver = Self {
            layout,
            damping: options.damping,
            bound,
            jumps,
            ranks: zeros(device, float, vertices)?,
            shares: zeros(device, float, vertices)?,
            pulled,
            partials: Buffer::new(device, float, 2 * layout.places.tiles())?,
            state,
        };
        let nothing = match &solver.pulled[..] {
            [whole] if whole.rows.len() == vertices => whole.rows.clone(),
            _ => zeros(device, float, vertices)?,
        };
        solver.update(0, &nothing, &start)?;
        Ok(solver)
    }

    /// Queues `steps` steps and waits for them.
    pub fn run(&self, sharding: &mut Sharding<'_>, steps: u32) -> Outcome<IterationState> {
        let halt = sharding.is_whole().then_some(&self.state);
        let multiply = |own: usize, shares: &Buffer| {
            let (rows, pulled) = (&self.layout.shards[own], &self.pulled[own]);
            rows.plan.sum(&rows.terms(shares), 1, halt, pulled).map(|()| pulled.rows.clone())
        };
        sharding.products(1..steps + 1, &self.shares, multiply, |step, pulled| {
            self.update(step, pulled, &self.jumps)
        })?;
        let seen = self.state.to_f64()?;
        Ok(IterationState {
            steps: seen[state::STEP] as u64,
            error: seen[state::ERROR],
            halted: seen[state::HALT] != 0.0,
        })
    }

    fn update(&self, step: u32, pulled: &Buffer, teleport: &Distribution) -> Result<()> {
        let Self { ranks, shares, partials, state, .. } = self;
        let (device, float, out_weights) = (ranks.device(), ranks.element(), &self.layout.out_weights);
        let (shape, storage) = (device.shape(), float.storage());
        let (damping, teleport_probability) = (float.scalar(self.damping), float.scalar(1.0 - self.damping));
        let weights = teleport.weights.as_ref().map_or_else(|| out_weights.empty_arg(), Buffer::arg);
        let teleport = TeleportLaunch::new(weights, float.scalar(teleport.total));
        let vertices = VerticesLaunch::new(ranks.arg(), shares.arg(), out_weights.arg());
        run!(
            device,
            ranks.tiles(),
            pagerank::update_ranks(
                pulled.arg(),
                teleport,
                damping,
                state.arg(),
                vertices,
                partials.arg(),
                shape,
                storage
            )
        )?;
        run!(
            device,
            1,
            pagerank::finish_step(
                partials.arg(),
                damping,
                teleport_probability,
                self.bound.arg(),
                step,
                state.arg(),
                shape,
                storage
            )
        )
    }

    /// The ranks in the graph's own order. The other vectors are freed first.
    pub fn into_scores(self) -> Result<Buffer> {
        let (ranks, places) = (self.ranks.clone(), &self.layout.places);
        drop(self);
        gather(&ranks, places)
    }
}
