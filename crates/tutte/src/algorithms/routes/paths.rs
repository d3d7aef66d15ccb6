//! Path reconstruction: the host loop of [`tutte_kernels::algorithms::routes::trace`]. It traces each wave's paths, and
//! concatenates them.

use tutte_kernels::algorithms::routes::phase;
use tutte_kernels::algorithms::routes::trace::{self, TrailsLaunch, saved};

use super::batch::{SearchWave, WaveOutcome};
use super::slots::LEAST_STEPS;
use super::tuning;
use crate::algorithms::distances::SearchGraph;
use crate::call::Call;
use crate::device::{Buffer, MAX_ELEMENTS, Paced, run};
use crate::ops::{concat, zeros};
use crate::{ElementType, Error, Result, SearchStatus, Tensor};

/// Paths of different lengths, end to end.
///
/// A path lists its vertices from the start to the goal, and is empty if there is no route. Of several shortest paths
/// it is the one that, from the goal backwards, always takes the lowest-numbered vertex that is strictly nearer to the
/// start. Across zero weights it repeats no vertex, but may not have the fewest vertices.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Paths {
    /// Path i is `vertices[offsets[i]..offsets[i + 1]]`.
    pub offsets: Tensor<u32>,
    /// The vertices of all paths.
    pub vertices: Tensor<u32>,
}

impl Paths {
    pub(super) fn require_on(&self, device: &crate::Device) -> Result<()> {
        device.require_same(self.offsets.device()).and(device.require_same(self.vertices.device()))
    }

    /// Downloads each path.
    pub fn to_vecs(&self) -> Result<Vec<Vec<u32>>> {
        let (offsets, vertices) = (self.offsets.to_vec()?, self.vertices.to_vec()?);
        let path = |(before, ends): (usize, &[u32])| {
            let wrong = Error::Offset { position: before + 1, value: ends[1].into(), edges: vertices.len() };
            vertices.get(ends[0] as usize..ends[1] as usize).map(<[u32]>::to_vec).ok_or(wrong)
        };
        offsets.windows(2).enumerate().map(path).collect()
    }
}

pub(super) struct Tracer {
    incoming: SearchGraph,
    /// The offsets of the paths traced so far.
    offsets: Vec<u32>,
    waves: Vec<Buffer>,
}

impl Tracer {
    pub fn new(incoming: SearchGraph) -> Self {
        Self { incoming, offsets: vec![0], waves: Vec::new() }
    }

    /// Adds the paths of a wave whose searches are done, all or none.
    pub fn trace(
        &mut self,
        wave: &SearchWave<'_>,
        trails: &Buffer,
        stride: usize,
        call: &Call,
    ) -> Result<WaveOutcome> {
        let (incoming, metric, count) = (&self.incoming, self.incoming.metric, wave.searches.len());
        let device = incoming.device();
        let narrow = &device.with_units(tuning::trace_units(incoming));
        let marks = wave.marks().map(|len| zeros(device, ElementType::U32, len)).transpose()?;
        let marks = || marks.as_ref().map_or_else(|| trails.empty_arg(), Buffer::arg);
        let trails = || TrailsLaunch::new(trails.arg(), stride, marks());
        let states = zeros(device, ElementType::U32, count * saved::LEN)?;
        let (mut seen, mut running, units) = (Vec::new(), count, narrow.shape().units);
        let status = call.run(1, 1, |_| {
            let pace = device.pace(Paced::Trace, running * units, device.wave_budget().into());
            run!(
                narrow,
                count,
                trace::trace_each(
                    incoming.edges_arg(),
                    wave.arg(),
                    metric.too_far(),
                    LEAST_STEPS.max(pace.steps as u32),
                    wave.keys.arg(),
                    trails(),
                    states.arg(),
                    metric.is_wide(),
                    narrow.shape(),
                    metric.types()
                )
            )?;
            seen = states.to_vec::<u32>()?.as_chunks::<{ saved::LEN }>().0.to_vec();
            running = seen.iter().filter(|state| state[saved::PHASE] <= phase::UNDER_WAY).count();
            pace.finish(running * units);
            Ok(running == 0)
        })?;
        let first_in = |wanted: u32| seen.iter().position(|state| state[saved::PHASE] == wanted);
        if status != SearchStatus::Complete {
            return Ok(WaveOutcome::Stopped(status));
        } else if let Some(slot) = first_in(phase::LOST) {
            return Err(Error::Overestimate { pair: wave.searches.start + slot });
        } else if first_in(phase::OVERFLOWED).is_some() {
            return Ok(WaveOutcome::Overflowed);
        }

        let before = self.offsets[wave.searches.start];
        let added: usize = seen.iter().map(|state| state[saved::LENGTH] as usize).sum();
        Error::at_most("vertices of paths", before as usize + added, MAX_ELEMENTS)?;
        for state in &seen {
            self.offsets.push(self.offsets[self.offsets.len() - 1] + state[saved::LENGTH]);
        }
        let offsets: Vec<u32> =
            self.offsets[wave.searches.start..].iter().map(|offset| offset - before).collect();
        let (offsets, paths) = (Buffer::from_slice(device, &offsets)?, Buffer::indices(device, added)?);
        run!(
            device,
            paths.tiles(),
            trace::join_trails(trails(), offsets.arg(), paths.arg(), device.shape())
        )?;
        self.waves.push(paths);
        Ok(WaveOutcome::Done)
    }

    /// Joins the paths of all `pairs` pairs. A pair that was not traced gets an empty path.
    pub fn finish(self, pairs: usize) -> Result<Paths> {
        let Self { incoming, mut offsets, mut waves } = self;
        let (device, total) = (incoming.device(), offsets[offsets.len() - 1]);
        offsets.resize(pairs + 1, total);
        let offsets = Tensor::from_slice(device, &offsets)?;
        if waves.len() == 1 {
            return Ok(Paths { offsets, vertices: Tensor::vector(waves.remove(0)) });
        }
        let vertices = concat(device, waves.iter())?;
        Ok(Paths { offsets, vertices: Tensor::vector(vertices) })
    }
}
