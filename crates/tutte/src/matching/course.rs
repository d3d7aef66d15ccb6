//! The way from a pattern to a search that is under way.

use std::time::Instant;

use tutte_kernels::matching::sink::Purpose;

use super::leaves::Leaves;
use super::orders::Orders;
use super::plan::{self, Plan};
use super::query::Query;
use super::region::Region;
use super::room::Room;
use super::search::{Search, Standing};
use super::symmetry::Symmetry;
use super::{MatchCount, MatchGraph, MatchOptions, MatchStatus, Pattern};
use crate::control::Interruption;
use crate::{Control, Error, Result};

/// Why a step gave up: the time limit or a cancellation.
pub(super) type Unfinished = MatchStatus;

pub(super) struct Clock {
    control: Control,
    started: Instant,
}

impl Clock {
    pub fn interruption(&self) -> Option<Unfinished> {
        self.control.interruption(self.started).map(|interruption| match interruption {
            Interruption::Cancelled => MatchStatus::Cancelled,
            Interruption::TimeLimit => MatchStatus::TimeLimit,
        })
    }
}

pub(super) enum Start {
    /// The answer, which took no search.
    Settled(MatchCount),
    Search(Box<Course>),
}

pub(super) struct Course {
    pub search: Search,
    pub clock: Clock,
    pub limit: Option<u64>,
    /// The matches that each one found stands for, if 64 bits hold that.
    pub factor: Option<u64>,
    /// For a list, the orders of its columns in which each one found is a match.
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
        let clock = Clock { control: options.control.clone(), started: Instant::now() };
        let settled = |count, status| Ok(Self::Settled(MatchCount { count, status }));
        let query = match (Query::new(graph, pattern)?, options.limit) {
            (_, Some(0)) => return settled(0, MatchStatus::Limit),
            (None, _) => return settled(0, MatchStatus::Complete),
            (Some(query), _) if query.len() > 0 => query,
            (Some(_), Some(1)) => return settled(1, MatchStatus::Limit),
            (Some(_), _) => return settled(1, MatchStatus::Complete),
        };
        let mut room = Room::new(graph, &query, options, purpose)?;
        let Region { sets, sizes } = match Region::explore(graph, &query, options.induced, &clock)? {
            Err(status) => return settled(0, status),
            Ok(region) if region.sizes.contains(&0) => return settled(0, MatchStatus::Complete),
            Ok(region) => region,
        };
        let mut order = plan::order(&query, &sizes);
        let leaves = room.counts_leaves.then(|| Leaves::of(graph, &query, &mut order)).flatten();
        if leaves.is_some() {
            room.purpose = Purpose::CountLeaves;
        }
        // The mappings are the subgraphs, each by every symmetry.
        let symmetry = match Symmetry::find(&query, &order, &clock) {
            Ok(symmetry) => symmetry,
            Err(status) => return settled(0, status),
        };
        let plan = Plan::new(graph, &query, &order, leaves.as_ref(), &symmetry, options.induced, purpose);
        let repeats = purpose == Purpose::List && !options.distinct;
        Ok(Self::Search(Box::new(Course {
            search: Search::new(graph, sets, &plan, room)?,
            factor: if options.distinct { Some(1) } else { symmetry.count() },
            orders: Orders::new(&order, repeats.then_some(&symmetry)),
            limit: options.limit,
            seeds: None,
            clock,
        })))
    }
}

impl Course {
    /// Runs a batch of rounds, and reports the progress.
    pub fn advance(&mut self, capacity: usize) -> Result<Standing> {
        let standing = self.search.advance(self.search.batch(self.limit.is_some()), capacity)?;
        let mut fraction = 1.0;
        if !standing.is_done {
            let seeds = *self.seeds.insert(self.seeds.map_or_else(|| self.search.seed_count(), Ok)?);
            fraction = (f64::from(standing.seeds_taken) / f64::from(seeds)).min(0.99);
        }
        self.clock.control.report(fraction, self.search.rounds);
        Ok(standing)
    }

    pub fn count(&mut self) -> Result<MatchCount> {
        let mut count = 0;
        loop {
            if let Some(status) = self.clock.interruption() {
                return Ok(MatchCount { count, status });
            }
            let Standing { counted, is_done, .. } = self.advance(0)?;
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
