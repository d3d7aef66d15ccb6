//! Times a workload: the median of repeated runs, with what is paid once reported apart.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use serde::Serialize;
use tutte::Device;

use crate::bandwidth::copy_bandwidth;
use crate::workloads::given_knapsack;
use crate::{Prepared, Result, Size, Workload};

/// Beyond the least number of runs, they go on until they have taken a while, or are this many.
const MOST_RUNS: usize = 50;

/// Untimed runs come first, since a GPU that was idle may still be at a fraction of its clock rate.
const WARM_UP: Duration = Duration::from_millis(1200);

/// What a workload took.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The workload's name.
    pub workload: String,
    /// The device's id.
    pub device: String,
    /// Its input at this size, in words.
    pub input: String,
    /// The median time of one `unit`.
    pub seconds: f64,
    /// What `seconds` is the time of.
    pub unit: &'static str,
    /// The time of the fastest run's unit.
    pub fastest: f64,
    /// The time of the slowest run's unit.
    pub slowest: f64,
    /// The timed runs.
    pub runs: usize,
    /// Whether the last answer passed its check.
    pub checked: bool,
    /// The things worked through in a second.
    pub throughput: f64,
    /// What those things are, such as edges.
    pub counting: &'static str,
    /// Where memory sets the pace: the bytes that any program must move, as a share of what a copy moves in this time.
    pub bandwidth_share: Option<f64>,
    /// The kernels launched for one unit.
    pub launches: f64,
    /// The reads by the host for one unit.
    pub reads: f64,
    /// The seconds of each cost that is paid once.
    pub once: BTreeMap<&'static str, f64>,
    /// The seconds of other ways to the same end, such as with a strategy turned off.
    pub beside: BTreeMap<String, f64>,
    /// Bytes on the device: the `input`, and the peaks while `preparing` and while `solving`.
    pub bytes: BTreeMap<&'static str, u64>,
    /// For an answer with a bound: its `gap`, and the bound's `gain` over the pairwise one, as fractions.
    pub quality: BTreeMap<&'static str, f64>,
}

/// Runs `task`, waits for the device, and returns the seconds that both took.
pub(crate) fn timed<T>(device: &Device, task: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let started = Instant::now();
    let value = task()?;
    device.synchronize()?;
    Ok((value, started.elapsed().as_secs_f64()))
}

/// The median of three runs, after one that compiles, for what is timed beside a workload.
pub(crate) fn median_seconds<T>(device: &Device, task: impl Fn() -> tutte::Result<T>) -> Result<f64> {
    let runs = (0..4).map(|_| timed(device, || Ok(task().map(drop)?)).map(|((), seconds)| seconds));
    let mut times = runs.collect::<Result<Vec<_>>>()?.split_off(1);
    times.sort_by(f64::total_cmp);
    Ok(times[1])
}

/// Times workloads of one size on one device. Nothing else should be using the device.
#[derive(Clone, Debug)]
pub struct Bench {
    device: Device,
    size: Size,
    least_runs: usize,
    copy_bandwidth: f64,
}

impl Bench {
    /// Measures the device's copy bandwidth.
    pub fn new(device: &Device, size: Size) -> Result<Self> {
        let copy_bandwidth = copy_bandwidth(device, size)?;
        Ok(Self { device: device.clone(), size, least_runs: size.pick(3, 3, 5), copy_bandwidth })
    }

    /// Times at least this many runs, in place of 5 at the full size and 3 below it.
    #[must_use]
    pub fn runs(self, least: NonZeroUsize) -> Self {
        Self { least_runs: least.get(), ..self }
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The inputs' size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The bytes that a copy within the device reads and writes in a second.
    pub fn copy_bandwidth(&self) -> f64 {
        self.copy_bandwidth
    }

    /// Prepares, times and checks one workload.
    pub fn measure(&self, workload: &Workload) -> Result<Measurement> {
        self.alone(workload.name, workload.unit, || workload.prepare(&self.device, self.size))
    }

    /// The same for a knapsack of your own. The check proves that the choice is valid, but not that it is the best.
    pub fn measure_knapsack(
        &self,
        name: &str,
        profits: &[i64],
        weights: &[i64],
        capacity: u64,
    ) -> Result<Measurement> {
        self.alone(name, "solve", || given_knapsack(&self.device, profits, weights, capacity))
    }

    /// It leaves no memory behind, since two devices may be one card.
    fn alone(
        &self,
        name: &str,
        unit: &'static str,
        prepare: impl FnOnce() -> Result<Prepared>,
    ) -> Result<Measurement> {
        self.device.release_memory()?;
        self.device.reset_peak_memory();
        let outcome = prepare().and_then(|prepared| self.time(name, unit, prepared));
        let released = self.device.release_memory();
        outcome.and_then(|measurement| Ok(released.map(|()| measurement)?))
    }

    fn time(&self, name: &str, unit: &'static str, mut prepared: Prepared) -> Result<Measurement> {
        let Self { device, size, .. } = self;
        let mut first = None;
        if !prepared.is_long {
            first = Some(timed(device, || prepared.run())?.1);
            let started = Instant::now();
            while started.elapsed() < size.pick(Duration::ZERO, Duration::ZERO, WARM_UP) {
                prepared.run()?;
            }
        }
        let preparing = device.memory_use().peak;

        device.reset_peak_memory();
        let (before, started, mut times) = (device.activity(), Instant::now(), Vec::new());
        let (runs, units) =
            (if prepared.is_long { 1..=1 } else { self.least_runs..=MOST_RUNS }, f64::from(prepared.units));
        let enough = Duration::from_millis(size.pick(0, 300, 1000));
        while times.len() < *runs.start() || (times.len() < *runs.end() && started.elapsed() < enough) {
            times.push(timed(device, || prepared.run())?.1 / units);
        }
        let (after, solving) = (device.activity(), device.memory_use().peak);
        times.sort_by(f64::total_cmp);
        let (seconds, each) = (times[times.len() / 2], |count| count as f64 / (units * times.len() as f64));
        prepared.once.extend(first.map(|first| ("first_run", (first - seconds * units).max(0.0))));
        Ok(Measurement {
            workload: name.to_owned(),
            device: device.id().to_owned(),
            seconds,
            unit,
            fastest: times[0],
            slowest: times[times.len() - 1],
            runs: times.len(),
            checked: prepared.check()?,
            throughput: prepared.input.work.0 as f64 / seconds,
            counting: prepared.input.work.1,
            bandwidth_share: prepared.traffic().map(|bytes| bytes as f64 / (seconds * self.copy_bandwidth)),
            launches: each(after.launches - before.launches),
            reads: each(after.reads - before.reads),
            bytes: [("input", prepared.input.bytes), ("preparing", preparing), ("solving", solving)].into(),
            quality: prepared.quality(),
            input: prepared.input.words,
            once: prepared.once,
            beside: prepared.beside,
        })
    }
}
