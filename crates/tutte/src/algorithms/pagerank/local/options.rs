//! The options of local PageRank.

use crate::{Control, Element, Error, Graph, PageRankOptions, Result, Tensor};

/// Walks at a greater damping are too long for f32.
pub(super) const MOST_DAMPING: f64 = 0.9999;

/// How to find a few vertices' scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LocalPageRankMethod {
    /// Random walks, after a backward push where the graph calls for one. The damping may be up to 0.9999.
    Walks,
    /// Power iteration over the whole graph. Its intervals are certain.
    Full,
}

/// What makes the walks cheaper (Lai, Shao, Xu and Lin, 2017). The intervals hold without any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WalkStrategy {
    /// Each cube stops once its vertex's interval is narrow. Without this, every vertex gets the walks that the hardest
    /// needs.
    VarianceAware,
    /// Dangling vertices start no walks and store no residuals.
    Reordering,
    /// The first draws of a batch of walks follow a scrambled Sobol' sequence.
    LowDiscrepancy,
    /// Walks go backward by equally likely edges, where their weights stay bounded. Without this, every graph takes a
    /// backward push.
    UniformTransitions,
}

/// Options for [`local_pagerank`](crate::local_pagerank()).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LocalPageRankOptions {
    /// The damping, the personalization and the control.
    pub(super) ranking: PageRankOptions,
    pub(super) relative_error: f64,
    pub(super) confidence: f64,
    pub(super) method: Option<LocalPageRankMethod>,
    pub(super) seed: u64,
    pub(super) unused: Vec<WalkStrategy>,
    pub(super) memory_budget: Option<u64>,
}

impl Default for LocalPageRankOptions {
    fn default() -> Self {
        Self {
            ranking: PageRankOptions::default(),
            relative_error: 0.1,
            confidence: 0.95,
            method: None,
            seed: 0,
            unused: Vec::new(),
            memory_budget: None,
        }
    }
}

impl LocalPageRankOptions {
    /// How far each estimate may be from the true score, relative to that score: between 0 and 1. The default is 0.1.
    #[must_use]
    pub fn relative_error(self, relative_error: f64) -> Self {
        Self { relative_error, ..self }
    }

    /// How often each vertex's interval must hold its score: between 0 and 1. The default is 0.95.
    #[must_use]
    pub fn confidence(self, confidence: f64) -> Self {
        Self { confidence, ..self }
    }

    /// As [`PageRankOptions::damping`].
    #[must_use]
    pub fn damping(self, damping: f64) -> Self {
        Self { ranking: self.ranking.damping(damping), ..self }
    }

    /// As [`PageRankOptions::personalization`].
    #[must_use]
    pub fn personalization<W: Element>(self, weights: &Tensor<W>) -> Self {
        Self { ranking: self.ranking.personalization(weights), ..self }
    }

    /// Sets the method. By default the call takes the one that it expects to be cheaper.
    #[must_use]
    pub fn method(self, method: LocalPageRankMethod) -> Self {
        Self { method: Some(method), ..self }
    }

    /// On one device, the same call with the same seed gives the same answer. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Turns a strategy off, to see what it gains.
    #[must_use]
    pub fn without(mut self, strategy: WalkStrategy) -> Self {
        self.unused.push(strategy);
        self
    }

    /// The most bytes that a push may take on the device. By default it is half of the free memory.
    #[must_use]
    pub fn memory_budget(self, bytes: u64) -> Self {
        Self { memory_budget: Some(bytes), ..self }
    }

    /// Sets a time limit, cancellation and a progress callback.
    #[must_use]
    pub fn control(self, control: Control) -> Self {
        Self { ranking: self.ranking.control(control), ..self }
    }

    pub(super) fn uses(&self, strategy: WalkStrategy) -> bool {
        !self.unused.contains(&strategy)
    }

    pub(super) fn validate(&self, graph: &Graph) -> Result<()> {
        self.ranking.validate(graph.device(), graph.vertex_count())?;
        for (name, value) in
            [("the relative error", self.relative_error), ("the confidence", self.confidence)]
        {
            if !(value > 0.0 && value < 1.0) {
                return Err(Error::BadArgument { name, value, expected: "above 0 and below 1" });
            }
        }
        let value = self.ranking.damping;
        if self.method == Some(LocalPageRankMethod::Walks) && value > MOST_DAMPING {
            return Err(Error::BadArgument {
                name: "the damping",
                value,
                expected: "at most 0.9999 for walks",
            });
        }
        Ok(())
    }
}
