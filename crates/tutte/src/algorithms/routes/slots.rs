//! Scratch memory for a wave of searches, one *slot* for each cube, and the launches that use it.

use tutte_kernels::algorithms::routes::keys::{self, BLOCK, MinUpdate, SlotKeysLaunch};
use tutte_kernels::algorithms::routes::search::{self, PaceLaunch, saved};
use tutte_kernels::algorithms::routes::{phase, trace};
use tutte_kernels::device::tile::CubeShape;
use tutte_kernels::ops::queue::cube::cube_queue_len;

use super::batch::{SearchWave, WaveOutcome};
use super::tuning;
use crate::algorithms::distances::SearchGraph;
use crate::call::Call;
use crate::device::{Buffer, MAX_ELEMENTS, Paced, run};
use crate::ops::zeros;
use crate::{ElementType, Error, Result, SearchStatus};

/// A launch of fewer steps would do little but resume and suspend its searches.
pub(super) const LEAST_STEPS: u32 = 64;

/// The sizes of a slot's keys and queue.
#[derive(Clone, Copy)]
pub(super) struct SlotLayout<'a> {
    problem: &'a SearchGraph,
    /// The capacity of the slot's queue.
    entries: usize,
}

impl<'a> SlotLayout<'a> {
    /// Guesses the queue's capacity. The frontier of a road network or a grid is thin, but that of a denser graph holds
    /// much of the graph. A wave that overflows is searched again with larger queues.
    pub fn first(problem: &'a SearchGraph) -> Self {
        let guess =
            if problem.edges > 8 * problem.vertices { problem.vertices } else { problem.vertices / 64 };
        Self { problem, entries: guess.max(2048).min(problem.edges + 1) }
    }

    pub fn grown(self) -> Self {
        Self { entries: self.entries.saturating_mul(4), ..self }
    }

    pub fn key_stride(self) -> usize {
        self.problem.vertices.next_multiple_of(BLOCK)
    }

    fn scratch_stride(self) -> usize {
        saved::LEN + cube_queue_len(self.entries)
    }

    /// The memory of `slots` slots, plus the sixteenth that the allocator may round it up by.
    pub fn bytes(self, slots: usize) -> u64 {
        let keys = self.problem.metric.key.size() * (self.key_stride() + self.scratch_stride());
        let words = self.key_stride() / BLOCK + 2 + trace::saved::LEN;
        (slots * (keys + 4 * words)) as u64 * 17 / 16 + 4096
    }

    /// The largest queue allowed. Splitting the far pile cannot be suspended, so it must fit in one launch.
    fn most_entries(self) -> usize {
        let limits = self.problem.device().limits();
        (limits.units * (limits.launch_budget as usize / 4)).min(MAX_ELEMENTS / 16)
    }

    pub fn require_bounded_launches(self) -> Result<()> {
        Error::at_most("entries in a cube's queue", self.entries, self.most_entries())
    }

    /// The number of slots that divides `searches` into waves of equal size, or zero if not even one slot fits.
    pub fn slots(self, searches: usize, budget: u64) -> usize {
        let (device, each) = (self.problem.device(), self.bytes(1) - self.bytes(0) + 1);
        let longest = (self.key_stride().max(self.scratch_stride()) * self.problem.metric.key.size()) as u64;
        let addressable = device.largest_indexed() / longest;
        let fit = addressable.min(budget.saturating_sub(self.bytes(0)) / each) as usize;
        let most = fit.min(tuning::wave_slots(device, each));
        if most == 0 || self.entries > self.most_entries() {
            0
        } else {
            searches.div_ceil(searches.div_ceil(most))
        }
    }
}

pub(super) struct Slots<'a> {
    pub layout: SlotLayout<'a>,
    pub count: usize,
    pub keys: Buffer,
    touched: Buffer,
    pub scratch: Buffer,
}

impl<'a> Slots<'a> {
    pub fn new(layout: SlotLayout<'a>, count: usize) -> Result<Self> {
        let (problem, device) = (layout.problem, layout.problem.device());
        device.exclusive(|| {
            let keys = problem.unreached_keys(count * layout.key_stride())?;
            let touched = zeros(device, ElementType::U32, keys.len() / BLOCK)?;
            let scratch = Buffer::new(device, problem.metric.key, count * layout.scratch_stride())?;
            Ok(Self { layout, count, keys, touched, scratch })
        })
    }

    pub fn search(&self, wave: &SearchWave<'_>, call: &Call) -> Result<WaveOutcome> {
        let Self { layout, keys, touched, scratch, .. } = self;
        let (problem, metric, count) = (layout.problem, layout.problem.metric, wave.searches.len());
        let limits = problem.device().limits();
        let splitting = layout.entries.div_ceil(limits.launch_budget as usize / 4).next_power_of_two();
        let device = &problem.device().with_units(tuning::wave_units(problem.device(), count).max(splitting));
        let shape = device.shape();
        let min_update = match shape.units {
            1 => MinUpdate::Alone,
            _ if problem.has_atomics() => MinUpdate::Atomic,
            _ => MinUpdate::Turns,
        };
        let [key, float] = metric.types();
        let atomic = if min_update == MinUpdate::Atomic { key } else { touched.storage() };
        let (thin, crowded) = tuning::wave_bucket(device);
        let phases = zeros(device, ElementType::U32, count)?;

        let (mut overflowed, mut running) = (false, Vec::from_iter(0..count));
        let status = call.run(1, 1, |_| {
            let length = device.pace(Paced::Search, running.len() * shape.units, device.wave_budget().into());
            let pace = PaceLaunch::new(
                metric.scalar(problem.first_delta),
                thin,
                crowded,
                LEAST_STEPS.max(length.steps as u32),
            );
            let view = if min_update == MinUpdate::Atomic { keys.arg() } else { keys.empty_arg() };
            run!(
                device,
                count,
                search::search_each(
                    problem.inputs(),
                    wave.arg(),
                    pace,
                    SlotKeysLaunch::new(keys.arg(), view, touched.arg(), min_update),
                    scratch.arg(),
                    layout.scratch_stride(),
                    phases.arg(),
                    shape,
                    [key, float, atomic]
                )
            )?;
            let phases = phases.to_vec::<u32>()?;
            let steps: u64 = running.iter().map(|&slot| u64::from(phases[slot] / phase::STEP)).sum();
            length.finish_after(steps * shape.units as u64);
            overflowed = phases.iter().any(|now| now % phase::STEP == phase::OVERFLOWED);
            running.retain(|&slot| phases[slot] % phase::STEP <= phase::UNDER_WAY);
            Ok(overflowed || running.is_empty())
        })?;
        Ok(match status {
            SearchStatus::Complete if overflowed => WaveOutcome::Overflowed,
            SearchStatus::Complete => WaveOutcome::Done,
            stopped => WaveOutcome::Stopped(stopped),
        })
    }

    /// Makes every key unreached again.
    pub fn clear(&self) -> Result<()> {
        let Self { layout, keys, touched, .. } = self;
        let (device, metric) = (keys.device(), layout.problem.metric);
        let usual = device.shape();
        let shape = CubeShape::new(usual.units, usual.plane, (BLOCK / usual.units).max(1));
        let unreached = metric.scalar(metric.unreached);
        run!(
            device,
            shape.tiles(touched.len()),
            keys::clear_touched(touched.arg(), keys.arg(), unreached, shape, keys.storage())
        )
    }
}
