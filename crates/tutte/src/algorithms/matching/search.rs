//! Backtracking, the second phase: the stacks on the device, and the rounds that work through them.

use tutte_kernels::algorithms::matching::leaves::LeavesLaunch;
use tutte_kernels::algorithms::matching::plan::SpaceLaunch;
use tutte_kernels::algorithms::matching::search::{self, TurnsLaunch};
use tutte_kernels::algorithms::matching::share::{self, WorkExchangeLaunch, counter};
use tutte_kernels::algorithms::matching::sink::{self, SinkLaunch};
use tutte_kernels::algorithms::matching::stack::{StacksLaunch, note};
use tutte_kernels::device::tile::CubeShape;

use super::MatchGraph;
use super::memory::MatchMemoryPlan;
use super::plan::MatchPlan;
use crate::device::{Buffer, Paced, Portable, run};
use crate::ops::{copy_into, exclusive_scan, read_at, zeros};
use crate::{Device, ElementType, Result};

/// The state of a search after a batch of rounds.
pub(super) struct SearchProgress {
    /// The matches counted so far, or `None` on overflow of 64 bits. Listed matches are not counted here.
    pub counted: Option<u64>,
    /// The matches in the list.
    pub listed: usize,
    pub seeds_taken: u32,
    pub is_done: bool,
}

pub(super) struct Backtracking {
    graph: MatchGraph,
    /// A handle whose cubes have the stacks' shape.
    device: Device,
    sets: Buffer,
    table: Buffer,
    levels: usize,
    cells: usize,
    formula: [usize; 3],
    ranks: Option<Buffer>,
    seeds: Buffer,
    memory: MatchMemoryPlan,
    frames: Buffer,
    notes: Buffer,
    counters: Buffer,
    tallies: Buffer,
    list: Buffer,
    pub rounds: u64,
}

impl Backtracking {
    pub fn new(graph: &MatchGraph, sets: Buffer, plan: &MatchPlan, memory: MatchMemoryPlan) -> Result<Self> {
        let device = &graph.device().with_units(memory.tuning.units);
        let cleared = |len| zeros(graph.device(), ElementType::U32, len);
        device.exclusive(|| {
            let search = Self {
                table: Buffer::from_slice(device, &plan.table)?,
                seeds: Buffer::indices(graph.device(), plan.roots + 1)?,
                frames: Buffer::indices(device, memory.stacks * memory.stride)?,
                notes: cleared(memory.stacks * note::LEN)?,
                counters: cleared(counter::LEN)?,
                tallies: cleared(memory.tallies)?,
                list: Buffer::indices(graph.device(), memory.rows * memory.columns)?,
                graph: graph.clone(),
                device: device.clone(),
                levels: plan.levels,
                cells: plan.cells,
                formula: plan.formula,
                ranks: plan.needs_ranks.then(|| graph.ranks()).transpose()?,
                rounds: 0,
                sets,
                memory,
            };
            search.build_seed_queue()?;
            Ok(search)
        })
    }

    /// Makes the queue of seeds, whose number must stay below 2³¹.
    fn build_seed_queue(&self) -> Result<()> {
        let (device, seeds, piece) = (self.graph.device(), &self.seeds, self.memory.tuning.piece);
        let most = self.memory.tuning.pieces.min((1 << 31) / seeds.len()) as u32;
        let shape = device.uneven_shape();
        run!(
            device,
            shape.tiles(seeds.len()),
            search::count_seeds(self.space(), self.stacks(), piece, most, seeds.arg(), shape)
        )?;
        exclusive_scan(seeds)
    }

    pub fn seed_count(&self) -> Result<u32> {
        self.device.exclusive(|| read_at::<u32>(&self.seeds, self.seeds.len() - 1))
    }

    /// The rounds of the next batch: few at first if a limit may be near, and then more.
    pub fn batch(&self, has_limit: bool) -> u64 {
        let first = if has_limit { 1 } else { self.memory.tuning.rounds / 2 };
        self.rounds.clamp(first, self.memory.tuning.rounds)
    }

    /// The list's capacity, in matches.
    pub fn list_rows(&self) -> usize {
        self.memory.rows
    }

    /// Runs `rounds` rounds, or fewer on a slow GPU. Together they list at most `capacity` matches.
    pub fn advance(&mut self, rounds: u64, capacity: usize) -> Result<SearchProgress> {
        let place = |round: u64| counter::ROUNDS[(round % 2) as usize];
        let MatchMemoryPlan { stacks, tuning, .. } = self.memory;
        let turn = tuning.turn as usize * tuning.units;
        // The rounds are paced together, since the host sees a limit only after the last.
        let mut pace = self.device.pace(Paced::Backtrack, stacks * turn, rounds * u64::from(tuning.supply));
        let supply = pace.steps.min(tuning.supply.into());
        pace.steps -= pace.steps % supply;
        let (first, past) = (self.rounds, self.rounds + pace.steps / supply);
        let counters = self.device.exclusive(|| {
            for round in first..past {
                self.round(place(round), place(round + 1), supply as u32, capacity)?;
            }
            self.counters.to_vec::<u32>()
        })?;
        let busy = stacks - counters[place(past - 1) + counter::IDLE] as usize;
        pace.finish(busy * turn);
        self.rounds = past;
        let counted = u64::from(counters[counter::FOUND + 1]) << 32 | u64::from(counters[counter::FOUND]);
        Ok(SearchProgress {
            counted: (counters[counter::OVERFLOWED] == 0).then_some(counted),
            listed: capacity.min(counters[counter::LISTED] as usize),
            seeds_taken: counters[counter::SEEDS],
            is_done: busy == 0,
        })
    }

    /// Launches one round of backtracking and then of work sharing. `supply` is the turns per stack.
    fn round(&self, round: usize, next: usize, supply: u32, capacity: usize) -> Result<()> {
        let Self { device, counters, memory: MatchMemoryPlan { stacks, tuning, .. }, .. } = self;
        let ranks = self.ranks.as_ref().map_or_else(|| self.table.empty_arg(), Buffer::arg);
        let [differences, factors, end] = self.formula;
        let sink = SinkLaunch::new(
            self.tallies.arg(),
            self.list.arg(),
            self.graph.order.arg(),
            LeavesLaunch::new(ranks, self.cells, differences, factors, end),
            capacity as u32,
            self.memory.columns,
            self.memory.purpose,
        );
        let turns = TurnsLaunch::new(tuning.turn, supply * *stacks as u32, tuning.most, tuning.idle_penalty);
        let exchange = WorkExchangeLaunch::new(counters.arg(), round);
        run!(
            device,
            *stacks,
            search::backtrack(
                self.space(),
                self.seeds.arg(),
                self.stacks(),
                exchange,
                sink,
                turns,
                self.shape()
            )
        )?;
        let shares = u32::from(tuning.shares);
        run!(device, *stacks, share::share_work(self.stacks(), counters.arg(), round, next, shares))
    }

    /// Expands the listed matches from number `first` on by all these `orders`, and returns the first `rows` rows.
    pub fn listed(&self, first: usize, orders: &Buffer, rows: usize) -> Result<Buffer> {
        let (device, columns) = (self.graph.device(), self.memory.columns);
        let (piece, count) = (Buffer::indices(device, rows * columns)?, orders.len() / columns);
        run!(
            device,
            piece.tiles(),
            sink::permute_matches(
                self.list.arg(),
                first,
                orders.arg(),
                count,
                columns,
                piece.arg(),
                device.shape()
            )
        )?;
        Ok(piece)
    }

    pub fn empty_list(&self) -> Result<()> {
        let device = self.graph.device();
        device.exclusive(|| copy_into(&zeros(device, ElementType::U32, 1)?, &self.counters, counter::LISTED))
    }

    /// Each vertex's matches so far, times `factor`.
    pub fn tallies(&self, factor: u64) -> Result<Buffer> {
        let (device, order) = (self.graph.device(), &self.graph.order);
        let counts = Buffer::new(device, ElementType::U64, order.len())?;
        run!(
            device,
            counts.tiles(),
            sink::read_tallies(self.tallies.arg(), order.arg(), factor, counts.arg(), device.shape())
        )?;
        Ok(counts)
    }

    fn shape(&self) -> CubeShape {
        let CubeShape { units, plane, .. } = self.device.shape();
        CubeShape::new(units, plane, self.memory.tuning.chunk)
    }

    fn space(&self) -> SpaceLaunch<Portable> {
        SpaceLaunch::new(self.graph.rows(), self.sets.arg(), self.table.arg(), self.levels)
    }

    fn stacks(&self) -> StacksLaunch<Portable> {
        StacksLaunch::new(
            self.frames.arg(),
            self.notes.arg(),
            self.memory.stacks,
            self.memory.stride,
            self.shape(),
        )
    }
}
