//! What one call's walks and pushes share: the graph, the options, the time limit and an allowance of work.

use super::teleport::Teleport;
use super::walk_graph::WalkGraph;
use super::{LocalPageRankOptions, WalkStrategy};
use crate::Graph;
use crate::algorithms::pagerank::tuning::RankTuning;
use crate::call::{Call, Outcome, Stop};
use std::sync::Arc;

/// The walks that were taken, and the edges that were pushed along.
#[derive(Clone, Copy, Default)]
pub(super) struct WorkDone {
    pub walks: u64,
    pub pushes: u64,
}

pub(super) struct WalkContext<'a> {
    pub options: &'a LocalPageRankOptions,
    pub walk_graph: Arc<WalkGraph>,
    pub teleport: Teleport,
    pub tuning: RankTuning,
    pub is_reordered: bool,
    pub work: WorkDone,
    /// The steps and pushes that are left to take.
    pub allowance: f64,
    /// The share of the vertices that are done.
    pub progress: f64,
    pub call: &'a Call,
}

impl<'a> WalkContext<'a> {
    pub fn new(
        graph: &Graph,
        options: &'a LocalPageRankOptions,
        allowance: f64,
        call: &'a Call,
    ) -> crate::Result<Self> {
        let (walk_graph, is_reordered) = (WalkGraph::of(graph)?, options.uses(WalkStrategy::Reordering));
        let teleport = Teleport::new(&walk_graph, options.ranking.personalization.as_ref(), is_reordered)?;
        let tuning = RankTuning::new(graph.device());
        Ok(Self {
            options,
            walk_graph,
            teleport,
            tuning,
            is_reordered,
            work: WorkDone::default(),
            allowance,
            progress: 0.0,
            call,
        })
    }

    pub fn damping(&self) -> f64 {
        self.options.ranking.damping
    }

    /// Reports progress, and stops on cancellation, at the time limit, or when the allowance is spent.
    pub fn poll(&self) -> Outcome<()> {
        self.call.poll(self.progress, self.work.walks)?;
        if self.allowance < 0.0 { Err(Stop::Spent) } else { Ok(()) }
    }
}
