//! The host's part of [`tutte_kernels::ops::traverse`].

use tutte_kernels::ops::advance::{AdvanceLaunch, counter};
use tutte_kernels::ops::traverse::{Narrow, Step};

use super::tuning::{WIDE_ROUNDS_PER_POLL, advance_cubes, narrow_frontier};
use super::{Csr, Worklist, copy_into, fill, zeros};
use crate::call::{Call, Outcome};
use crate::device::{Buffer, Portable};
use crate::{Device, ElementType, Result};

/// A frontier of a graph's vertices, and room for the next.
pub(crate) struct Traversal {
    /// This frontier and the next, by turns.
    lists: [Buffer; 2],
    starts: Buffer,
    counters: Buffer,
    side: usize,
    /// The phases of a round, or none if no vertex is ever listed twice. It then has one, and enters no vertex.
    repeated_phases: Option<u32>,
}

/// Launches a step on so many cubes.
pub(crate) trait StepLauncher: Fn(usize, AdvanceLaunch<Portable>, Step) -> Result<()> + Sync {}

impl<F: Fn(usize, AdvanceLaunch<Portable>, Step) -> Result<()> + Sync> StepLauncher for F {}

impl Traversal {
    /// The most bytes that it takes for each vertex.
    pub const BYTES: usize = 16;

    /// For an operator that lists no vertex twice.
    pub fn once(device: &Device, vertices: usize) -> Result<Self> {
        Self::new(device, vertices, None)
    }

    /// For an operator that may list a vertex often, and has one or two `phases`.
    pub fn repeating(device: &Device, vertices: usize, phases: u32) -> Result<Self> {
        Self::new(device, vertices, Some(phases))
    }

    fn new(device: &Device, vertices: usize, repeated_phases: Option<u32>) -> Result<Self> {
        let marks = repeated_phases.map_or(0, |_| vertices);
        Ok(Self {
            lists: [Buffer::indices(device, vertices)?, Buffer::indices(device, vertices)?],
            starts: Buffer::indices(device, vertices + 2)?,
            counters: zeros(device, ElementType::U32, counter::LEN + marks)?,
            side: 0,
            repeated_phases,
        })
    }

    /// Makes these vertices, which all differ, the frontier.
    pub fn seed(&mut self, vertices: &Buffer) -> Result<()> {
        copy_into(vertices, &self.lists[self.side], 0)?;
        // This sets the next frontier's length too, which each round empties first.
        fill(&self.counters.prefix(2), vertices.len() as u64)
    }

    /// Runs rounds until the frontier is empty.
    pub fn finish(&mut self, graph: &Csr, call: &Call, launch: impl StepLauncher) -> Outcome<()> {
        self.run(graph, u64::MAX, call, launch).map(drop)
    }

    /// Runs rounds, polling at most `polls` times, and says whether the frontier became empty.
    pub fn run(&mut self, graph: &Csr, polls: u64, call: &Call, launch: impl StepLauncher) -> Outcome<bool> {
        for poll in 0..polls {
            call.check()?;
            let rounds = (1 + poll).min(WIDE_ROUNDS_PER_POLL);
            let len = graph.device().exclusive(|| {
                (0..rounds).try_for_each(|_| self.advance(graph, &launch))?;
                super::read_at::<u32>(&self.counters, self.side)
            })?;
            if len == 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Runs the narrow rounds that come next, and then one that may be wide.
    fn advance(&mut self, graph: &Csr, launch: &impl StepLauncher) -> Result<()> {
        let Self { lists, starts, counters, side, repeated_phases } = &*self;
        let (device, side, phases) = (graph.device(), *side, repeated_phases.unwrap_or(1));
        let work = Worklist { graph, entries: &lists[side], width: 1, starts, counters, side };
        let step = |cubes, step| {
            launch(cubes, work.advance_arg(&lists[1 - side], repeated_phases.is_some().into()), step)
        };
        let (shape, most, budget) = (device.shape(), narrow_frontier(device), device.wave_budget());
        step(1, Step::Narrow(Narrow { shape, phases, most, budget }))?;
        let cubes = work.scan(graph.edges())?;
        if repeated_phases.is_some() {
            step(advance_cubes(device, graph.vertices()), Step::Enter)?;
        }
        (0..phases).try_for_each(|phase| step(cubes, Step::Edges(phase)))?;
        self.side = 1 - side;
        Ok(())
    }
}
