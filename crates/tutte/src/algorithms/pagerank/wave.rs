//! The vectors of a wave of personalised PageRanks, and the launches that advance them.

use tutte_kernels::algorithms::pagerank::batch::{self, RankColumnsLaunch};
use tutte_kernels::algorithms::pagerank::{self, state};

use super::PageRankOptions;
use super::bound::{ErrorBound, START};
use super::layout::RankGraph;
use super::tuning::RankTuning;
use crate::call::Budget;
use crate::device::{Buffer, run};
use crate::ops::{RowResults, copy_into, fill};
use crate::{Device, ElementType, Result};
use tutte_kernels::ops::spmv::ColumnShape;

const WIDTHS: [usize; 3] = [32, 16, 8];

/// The bytes per vertex for selecting the top scores, and the bytes of the small buffers.
const SORT_BYTES: u64 = 24;
const FIXED_BYTES: u64 = 32 << 10;

pub(super) struct RankWave<'a> {
    layout: &'a RankGraph,
    damping: f64,
    /// Its goal is negative, so no column halts on the device: the host waits for the slowest.
    bound: ErrorBound,
    /// The lanes of a vector.
    lanes: usize,
    shape: ColumnShape,
    ranks: Buffer,
    shares: Buffer,
    teleport: Buffer,
    pulled: RowResults,
    partials: Buffer,
    states: Buffer,
}

impl<'a> RankWave<'a> {
    /// Allocates the widest wave that the sets can use and the budget holds.
    pub fn new(
        layout: &'a RankGraph,
        options: &PageRankOptions,
        sets: usize,
        budget: &Budget,
    ) -> Result<Self> {
        let (device, vertices, rows) =
            (layout.places.device(), layout.places.len(), layout.shards[0].plan.results());
        let RankTuning { batch_lanes, batch_cube, .. } = RankTuning::new(device);
        // A sixteenth more for the partial sums, and another for the rounding of sizes.
        let bytes = |width: usize| {
            (4 * (width * (3 * vertices + rows)) as u64 + SORT_BYTES * vertices as u64) * 9 / 8 + FIXED_BYTES
        };
        let longest = (device.largest_indexed() / 4) as usize;
        let suits = |&width: &usize| {
            bytes(width) <= budget.bytes() && width * vertices.max(rows) <= longest && width < 2 * sets
        };
        let width = WIDTHS.into_iter().find(suits).unwrap_or(WIDTHS[2]);
        budget.require(bytes(width))?;
        let lanes = batch_lanes.min(width);
        let shape = ColumnShape { cube: batch_cube, vectors: width / lanes };
        let slots = vertices.div_ceil(shape.groups() * shape.cube.items) * shape.groups();
        let floats = |len: usize| Buffer::new(device, ElementType::F32, len * width);
        let mut bound = ErrorBound::new(device.info().backend, ElementType::F32, true, options);
        bound.goal = -1.0;
        Ok(Self {
            layout,
            damping: options.damping,
            bound,
            lanes,
            shape,
            ranks: floats(vertices)?,
            shares: floats(vertices)?,
            teleport: floats(vertices)?,
            pulled: layout.shards[0].plan.allocate(ElementType::F32, width)?,
            partials: floats(2 * slots)?,
            states: floats(state::LEN)?,
        })
    }

    pub fn device(&self) -> &Device {
        self.ranks.device()
    }

    pub fn width(&self) -> usize {
        self.lanes * self.shape.vectors
    }

    /// Restarts the wave, with a step in which all rank teleports to the seeds.
    pub fn start(&self, seeds: &[u32]) -> Result<()> {
        let (device, places, teleport) = (self.device(), &self.layout.places, self.teleport.words()?);
        [&self.ranks, &self.shares, &self.teleport, &self.pulled.rows]
            .into_iter()
            .try_for_each(|floats| fill(&floats.words()?, 0))?;
        let (tiles, seeds) = (device.shape().tiles(seeds.len() / 3), Buffer::from_slice(device, seeds)?);
        run!(
            device,
            tiles,
            batch::place_seeds(seeds.arg(), places.arg(), self.width(), teleport.arg(), device.shape())
        )?;
        let mut first = [0.0; state::LEN];
        (first[state::TELEPORTING], first[state::ERROR]) = (1.0, START as f32);
        let (first, states) =
            (Buffer::from_slice(device, &first.repeat(self.width()))?.words()?, self.states.words()?);
        copy_into(&first, &states, 0)?;
        self.update(0)
    }

    /// Takes a step, and returns each column's error bound.
    pub fn step(&self) -> Result<Vec<f64>> {
        let rows = &self.layout.shards[0];
        rows.plan.sum(&rows.terms(&self.shares), self.lanes, None, &self.pulled)?;
        self.update(1)?;
        Ok(self.states.to_f64()?.into_iter().skip(state::ERROR).step_by(state::LEN).collect())
    }

    fn update(&self, step: u32) -> Result<()> {
        let Self { ranks, shares, teleport, partials, states, shape, .. } = self;
        let (device, float) = (self.device(), ElementType::F32);
        let columns =
            RankColumnsLaunch::new(ranks.arg(), shares.arg(), teleport.arg(), self.layout.out_weights.arg());
        let (pulled, cubes) = (self.pulled.rows.arg(), partials.len() / (2 * self.width() * shape.groups()));
        run!(
            device,
            cubes,
            batch::update_batch(
                self.lanes,
                pulled,
                self.damping as f32,
                states.arg(),
                columns,
                partials.arg(),
                *shape
            )
        )?;
        let (damping, teleport_probability) = (float.scalar(self.damping), float.scalar(1.0 - self.damping));
        run!(
            device,
            self.width(),
            pagerank::finish_step(
                partials.arg(),
                damping,
                teleport_probability,
                self.bound.arg(),
                step,
                states.arg(),
                device.shape(),
                float.storage()
            )
        )
    }

    /// Writes the first `count` columns as rows of scores, from `start` on.
    pub fn write_rows(&self, count: usize, rows: &Buffer, start: usize) -> Result<()> {
        let (device, places) = (self.device(), &self.layout.places);
        let shape = device.uneven_shape();
        run!(
            device,
            shape.tiles(places.len()),
            batch::columns_to_rows(self.ranks.arg(), places.arg(), count, rows.arg(), start, shape)
        )
    }

    /// The first `count` columns as rows of scores, in a buffer that the next `start` overwrites.
    pub fn rows(&self, count: usize) -> Result<Buffer> {
        self.write_rows(count, &self.shares, 0).map(|()| self.shares.prefix(count * self.layout.places.len()))
    }
}
