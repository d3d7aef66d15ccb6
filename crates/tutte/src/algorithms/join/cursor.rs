//! Chooses the method, and iterates over the output. The output is made in rounds, and only one round's parts are held.

use std::collections::VecDeque;

use super::cmd::Partitions;
use super::coding::Coding;
use super::context::JoinContext;
use super::memory::JoinMemoryPlan;
use super::part::{Held, Part};
use super::{JoinKeys, JoinKind, JoinMethod, JoinOptions, NO_ROW, by_value, hash, sort_merge};
use crate::call::{Call, Outcome};
use crate::device::Buffer;
use crate::ops::filled;
use crate::{ElementType, Error, Result};

pub(super) struct Cursor {
    context: JoinContext,
    coding: Coding,
    pub method: JoinMethod,
    partitions: Option<Partitions>,
    /// The rounds that have been made.
    round: usize,
    parts: VecDeque<Part>,
    /// The rows passed in the first of `parts`, in this round, and in all.
    in_part: u64,
    in_round: u64,
    pub passed: u64,
}

impl Cursor {
    pub fn new(left: &JoinKeys, right: &JoinKeys, options: &JoinOptions) -> Result<Self> {
        let (call, home) =
            (Call::new(&options.control).with_memory_budget(options.memory_budget), left.device());
        let JoinOptions { kind, method, .. } = *options;
        let devices = if options.devices.is_empty() { vec![home.clone()] } else { options.devices.clone() };
        let is_spread = devices != [home.clone()];
        // Semi and anti joins list their rows in ascending order by any method.
        let is_ordered = options.is_ordered && kind.has_pairs();
        if is_spread && method.is_some_and(|method| method != JoinMethod::Cmd) {
            return Err(Error::Conflict { what: "only CMD can spread a join over other devices" });
        } else if is_ordered && (is_spread || method == Some(JoinMethod::Cmd)) {
            return Err(Error::Conflict { what: "CMD, on one device or several, cannot give ordered rows" });
        } else if is_spread {
            crate::device::threads::require_no_device_held()?;
        }
        let plan = || {
            let coding = Coding::new(left, right, method == Some(JoinMethod::SortMerge))?;
            let all = [&devices[..], std::slice::from_ref(home)].concat();
            JoinMemoryPlan::new(&call, coding.words.len(), &all).map(|memory| (coding, memory))
        };
        // Each turn on a device's thread costs as much as a small kernel. But one device must not wait for another.
        let (coding, memory) = if is_spread { plan() } else { home.exclusive(plan) }?;
        let fits = memory.require(coding.rows());
        let needs_cmd = is_spread || (fits.is_err() && !is_ordered);
        let method = method.unwrap_or(if needs_cmd { JoinMethod::Cmd } else { JoinMethod::Hash });
        if method != JoinMethod::Cmd {
            fits?;
        }
        let context = JoinContext { kind, is_ordered, devices, memory, call };
        let parts = VecDeque::new();
        Ok(Self {
            context,
            coding,
            method,
            partitions: None,
            round: 0,
            parts,
            in_part: 0,
            in_round: 0,
            passed: 0,
        })
    }

    /// The most rows that the budget lets one piece have.
    pub fn piece_rows(&self) -> u64 {
        self.context.memory.piece_rows()
    }

    /// Buffers for so many rows of output.
    pub fn output(&self, rows: usize) -> Result<[Buffer; 2]> {
        let (home, kind) = (self.coding.device(), self.context.kind);
        let side = |side: usize| match kind.singles(1 - side) {
            Some(_) if !kind.has_pairs() => Buffer::indices(home, 0),
            Some(_) => filled(home, ElementType::U32, rows, NO_ROW.into()),
            None => Buffer::indices(home, rows),
        };
        home.exclusive(|| Ok([side(0)?, side(1)?]))
    }

    /// The rows left in the current part, or `None` at the end of the output.
    pub fn ahead(&mut self) -> Outcome<Option<u64>> {
        loop {
            while self.parts.pop_front_if(|part| part.len() == self.in_part).is_some() {
                self.in_part = 0;
            }
            if self.parts.is_empty() && self.round == self.rounds() {
                self.context.call.report(1.0, self.passed);
                return Ok(None);
            }
            self.context.call.poll(self.progress(), self.passed)?;
            if let Some(part) = self.parts.front() {
                return Ok(Some(part.len() - self.in_part));
            }
            (self.parts, self.in_round) = (self.make_round()?.into(), 0);
        }
    }

    /// Moves past `rows` of those that are [`ahead`](Self::ahead), and writes them if there is an `output`.
    pub fn advance(&mut self, rows: u64, output: Option<(&[Buffer; 2], usize)>) -> Result<()> {
        if let Some((output, at)) = output {
            self.parts[0].write(self.in_part..self.in_part + rows, output, at)?;
        }
        [&mut self.in_part, &mut self.in_round, &mut self.passed]
            .into_iter()
            .for_each(|passed| *passed += rows);
        Ok(())
    }

    /// Moves to the end, so that `passed` is the count.
    pub fn skip_all(&mut self) -> Outcome<()> {
        while let Some(rows) = self.ahead()? {
            self.advance(rows, None)?;
        }
        Ok(())
    }

    /// Counts all the rows, and leaves the cursor at the start. Batches that cannot all be held are joined again later.
    pub fn count_ahead(&mut self) -> Outcome<u64> {
        self.ahead()?;
        if let Some(partitions) =
            self.partitions.as_mut().filter(|partitions| (self.round, partitions.rounds()) == (1, 2))
        {
            self.parts.extend(partitions.round(&self.context, 1)?);
            self.round = 2;
        }
        if self.round == self.rounds() {
            return Ok(self.parts.iter().map(Part::len).sum());
        }
        let skipped = self.skip_all();
        let rows = std::mem::take(&mut self.passed);
        self.round = 0;
        skipped.map(|()| rows)
    }

    fn rounds(&self) -> usize {
        self.partitions.as_ref().map_or(1, Partitions::rounds)
    }

    fn progress(&self) -> f64 {
        let left = self.parts.iter().map(Part::len).sum::<u64>() - self.in_part;
        let round = self.round as f64 - left as f64 / (left + self.in_round).max(1) as f64;
        self.partitions.as_ref().map_or(round, |partitions| partitions.progress(round))
    }

    fn make_round(&mut self) -> Outcome<Vec<Part>> {
        let parts = match (&mut self.partitions, self.method) {
            (Some(partitions), _) => partitions.round(&self.context, self.round)?,
            (None, JoinMethod::Cmd) => self
                .partitions
                .insert(Partitions::new(&self.context, &self.coding)?)
                .round(&self.context, 0)?,
            (None, _) => self.coding.device().exclusive(|| self.at_once())?,
        };
        self.round += 1;
        Ok(parts)
    }

    fn at_once(&self) -> Result<Vec<Part>> {
        let (JoinContext { kind, is_ordered, .. }, coding) = (&self.context, &self.coding);
        let mut runs = match self.method {
            JoinMethod::SortMerge => {
                sort_merge::pair_up([coding.whole_side(0)?, coding.whole_side(1)?], &coding.words)?
            }
            _ => match by_value::pair_up(coding, hash::probing_side(coding.rows(), *is_ordered))? {
                Some(runs) => runs,
                None => hash::pair_up(coding.unordered_sides()?, *is_ordered)?,
            },
        };
        let mut parts = Vec::new();
        // In an ordered join, unmatched left rows are listed among the pairs.
        for side in usize::from(*is_ordered)..2 {
            if let Some(have_partners) = kind.singles(side) {
                parts.push(Part::Singles { side, rows: Held::OnDevice(runs.singles(side, have_partners)?) });
            }
        }
        if *is_ordered {
            runs = runs.by_row(matches!(kind, JoinKind::Left | JoinKind::Full))?;
        }
        if kind.has_pairs() {
            parts.insert(0, Part::CountedRuns(runs.counted()?));
        }
        Ok(parts)
    }
}
