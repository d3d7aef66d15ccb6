//! Sets up the search for a pattern, and drives it from the host.

use tutte_kernels::algorithms::matching::sink::Purpose;

use super::leaves::Leaves;
use super::memory::MatchMemoryPlan;
use super::orders::Orders;
use super::plan::{self, MatchPlan};
use super::query::Query;
use super::region::Region;
use super::search::{Backtracking, SearchProgress};
use super::symmetry::Symmetry;
use super::{MatchCount, MatchGraph, MatchOptions, MatchStatus, Pattern};
use crate::call::Call;
use crate::{Error, Result};

pub(super) enum Start {
    /// The answer is known without a search.
    Settled(MatchCount),
    Search(Box<MatchRun>),
}

pub(super) struct MatchRun {
    pub search: Backtracking,
    pub call: Call,
    pub limit: Option<u64>,
    /// How many matches each subgraph found stands for. `None` if that overflows 64 bits.
    pub factor: Option<u64>,
    /// When listing, the column permutations that turn each subgraph found into its matches.
    pub orders: Orders,
    seeds: Option<u32>,
}

impl Start {
    pub fn new(
        graph: &MatchGraph,
        pattern: &Pattern,
        options: &MatchOptions,
        purpose: Purpose,
    ) -> Result<Self> {
        let call = Call::new(&options.control).with_memory_budget(options.memory_budget);
        let settled = |count, status| Ok(Self::Settled(MatchCount { count, status }));
        let query = match (Query::new(graph, pattern)?, options.limit) {
            (_, Some(0)) => return settled(0, MatchStatus::Limit),
            (None, _) => return settled(0, MatchStatus::Complete),
            (Some(query), _) if query.len() > 0 => query,
            (Some(_), Some(1)) => return settled(1, MatchStatus::Limit),
            (Some(_), _) => return settled(1, MatchStatus::Complete),
        };
        let mut memory = MatchMemoryPlan::new(graph, &query, options, purpose, &call)?;
        let Region { sets, sizes } = match Region::explore(graph, &query, options.induced, &call)? {
            Err(why) => return settled(0, why.into()),
            Ok(region) if region.sizes.contains(&0) => return settled(0, MatchStatus::Complete),
            Ok(region) => region,
        };
        let mut order = plan::order(&query, &sizes);
        let leaves = memory.counts_leaves.then(|| Leaves::of(graph, &query, &mut order)).flatten();
        if leaves.is_some() {
            memory.purpose = Purpose::CountLeaves;
        }
        // Symmetry breaking: each subgraph is found once, and stands for one mapping per automorphism.
        let symmetry = match Symmetry::find(&query, &order, &call) {
            Ok(symmetry) => symmetry,
            Err(why) => return settled(0, why.into()),
        };
        let plan =
            MatchPlan::new(graph, &query, &order, leaves.as_ref(), &symmetry, options.induced, purpose);
        let repeats = purpose == Purpose::List && !options.distinct;
        Ok(Self::Search(Box::new(MatchRun {
            search: Backtracking::new(graph, sets, &plan, memory)?,
            factor: if options.distinct { Some(1) } else { symmetry.count() },
            orders: Orders::new(&order, repeats.then_some(&symmetry)),
            limit: options.limit,
            seeds: None,
            call,
        })))
    }
}

impl MatchRun {
    /// Runs a batch of rounds, and reports the progress.
    pub fn advance(&mut self, capacity: usize) -> Result<SearchProgress> {
        let standing = self.search.advance(self.search.batch(self.limit.is_some()), capacity)?;
        let mut fraction = 1.0;
        if !standing.is_done {
            let seeds = *self.seeds.insert(self.seeds.map_or_else(|| self.search.seed_count(), Ok)?);
            fraction = (f64::from(standing.seeds_taken) / f64::from(seeds)).min(0.99);
        }
        self.call.report(fraction, self.search.rounds);
        Ok(standing)
    }

    pub fn count(&mut self) -> Result<MatchCount> {
        let mut count = 0;
        loop {
            if let Err(why) = self.call.check() {
                return Ok(MatchCount { count, status: why.into() });
            }
            let SearchProgress { counted, is_done, .. } = self.advance(0)?;
            let matches = counted
                .and_then(|counted| if counted == 0 { Some(0) } else { self.factor?.checked_mul(counted) });
            if let Some(limit) = self.limit.filter(|&limit| matches.is_none_or(|matches| matches >= limit)) {
                return Ok(MatchCount { count: limit, status: MatchStatus::Limit });
            }
            count = matches.ok_or(Error::TooManyMappings)?;
            if is_done {
                return Ok(MatchCount { count, status: MatchStatus::Complete });
            }
        }
    }
}
