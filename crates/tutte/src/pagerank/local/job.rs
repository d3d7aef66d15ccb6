//! What one call's walks and pushes share: the graph, the accuracy, a clock and an allowance.

use std::sync::Arc;
use std::time::Instant;

use super::landing::Landing;
use super::terrain::Terrain;
use super::{LocalOptions, WalkStrategy};
use crate::control::Interruption;
use crate::tuning::RankTuning;
use crate::{Error, Graph, PageRankStatus};

pub(super) enum Stop {
    Interrupted(PageRankStatus),
    /// The walks have cost as much as they were allowed.
    Spent,
    Failed(Error),
}

pub(super) type Outcome<T> = Result<T, Stop>;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// The walks that were taken, and the edges that were pushed along.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    pub walks: u64,
    pub pushes: u64,
}

pub(super) struct Job<'a> {
    pub options: &'a LocalOptions,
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
        options: &'a LocalOptions,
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
            Some(Interruption::TimeLimit) => Err(Stop::Interrupted(PageRankStatus::TimeLimit)),
            Some(Interruption::Cancelled) => Err(Stop::Interrupted(PageRankStatus::Cancelled)),
            None if self.allowance < 0.0 => Err(Stop::Spent),
            None => Ok(()),
        }
    }
}
