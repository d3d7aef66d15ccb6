//! The options of subgraph matching.

use crate::Control;

/// Options for counting and listing matches.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MatchOptions {
    pub(super) induced: bool,
    pub(super) distinct: bool,
    pub(super) limit: Option<u64>,
    pub(super) balancing: bool,
    pub(super) memory_budget: Option<u64>,
    pub(super) control: Control,
}

impl Default for MatchOptions {
    fn default() -> Self {
        Self {
            induced: false,
            distinct: false,
            limit: None,
            balancing: true,
            memory_budget: None,
            control: Control::default(),
        }
    }
}

impl MatchOptions {
    /// Whether the graph must have no edge, and no loop, where the pattern has none. By default it may.
    #[must_use]
    pub fn induced(self, induced: bool) -> Self {
        Self { induced, ..self }
    }

    /// Whether mappings that differ only by a symmetry of the pattern are one match. By default each is a
    /// match, so a triangle is found six times.
    #[must_use]
    pub fn distinct(self, distinct: bool) -> Self {
        Self { distinct, ..self }
    }

    /// Stops after this many matches. Which ones are found may differ from run to run.
    #[must_use]
    pub fn limit(self, matches: u64) -> Self {
        Self { limit: Some(matches), ..self }
    }

    /// Whether to balance the load: long neighbour lists are split, and idle cubes take work from busy ones. On by
    /// default; turn it off only to measure its effect.
    #[must_use]
    pub fn balancing(self, balancing: bool) -> Self {
        Self { balancing, ..self }
    }

    /// The most bytes that the search may take, beside the graph and the answer. A stream's current piece counts
    /// towards the budget. The default is half of the device's free memory, of which a search takes little.
    #[must_use]
    pub fn memory_budget(self, bytes: u64) -> Self {
        Self { memory_budget: Some(bytes), ..self }
    }

    /// Sets a time limit, cancellation and a progress callback.
    #[must_use]
    pub fn control(self, control: Control) -> Self {
        Self { control, ..self }
    }
}
