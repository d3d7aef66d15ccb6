//! What one call's walks and pushes share: the graph, the accuracy, a clock and an allowance.

use std::sync::Arc;
use std::time::Instant;

use super::landing::Landing;
use super::terrain::Terrain;
use super::{LocalPageRankOptions, WalkStrategy};
use crate::Graph;
use crate::stop::{Outcome, Stop};
use crate::tuning::RankTuning;

/// The walks that were taken, and the edges that were pushed along.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    pub walks: u64,
    pub pushes: u64,
}

pub(super) struct Job<'a> {
    pub options: &'a LocalPageRankOptions,
    pub terrain: Arc<Terrain>,
    pub landing: Landing,
    pub tuning: RankTuning,
    pub is_reordered: bool,
    pub work: Work,
    /// The steps and pushes that are left to take.
    pub allowance: f64,
    /// The share of the vertices that are done.
    pub progress: f64,
    started: Instant,
}

impl<'a> Job<'a> {
    pub fn new(
        graph: &Graph,
        options: &'a LocalPageRankOptions,
        allowance: f64,
        started: Instant,
    ) -> crate::Result<Self> {
        let (terrain, is_reordered) = (Terrain::of(graph)?, options.uses(WalkStrategy::Reordering));
        let landing = Landing::new(&terrain, options.ranking.personalization.as_ref(), is_reordered)?;
        let tuning = RankTuning::new(graph.device());
        Ok(Self {
            options,
            terrain,
            landing,
            tuning,
            is_reordered,
            work: Work::default(),
            allowance,
            progress: 0.0,
            started,
        })
    }

    pub fn damping(&self) -> f64 {
        self.options.ranking.damping
    }

    /// Reports the progress, and stops if it is time to.
    pub fn look(&self) -> Outcome<()> {
        let control = &self.options.ranking.control;
        control.report(self.progress, self.work.walks);
        match control.interruption(self.started) {
            Some(why) => Err(Stop::Interrupted(why)),
            None if self.allowance < 0.0 => Err(Stop::Spent),
            None => Ok(()),
        }
    }
}
