//! Times a workload: the median of repeated runs, with what is paid once reported apart.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::Serialize;
use tutte::Device;

use crate::workloads::given_knapsack;
use crate::{Prepared, Result, Size, Workload};

/// Runs go on until they have taken this long, within the numbers below.
const ENOUGH: Duration = Duration::from_secs(1);
const RUNS: std::ops::RangeInclusive<usize> = 5..=50;

/// Untimed runs come first, since a GPU that was idle may still be at a fraction of its clock rate.
const WARM_UP: Duration = Duration::from_millis(1200);

/// What a workload took.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Measurement {
    /// The workload's name.
    pub workload: &'static str,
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

/// Prepares, times and checks one workload. Nothing else should be using the device.
pub fn measure(workload: &Workload, device: &Device, size: Size) -> Result<Measurement> {
    measure_by(workload.name, workload.unit, device, size, || workload.prepare(device, size))
}

/// The same for a knapsack of your own. The check proves that the choice is valid, but not that it is the best.
pub fn measure_knapsack(
    profits: &[i64],
    weights: &[i64],
    capacity: u64,
    device: &Device,
    size: Size,
) -> Result<Measurement> {
    measure_by("knapsack", "solve", device, size, || given_knapsack(device, profits, weights, capacity))
}

fn measure_by(
    workload: &'static str,
    unit: &'static str,
    device: &Device,
    size: Size,
    prepare: impl FnOnce() -> Result<Prepared>,
) -> Result<Measurement> {
    device.release_memory()?;
    device.reset_peak_memory();
    let mut prepared = prepare()?;
    if !prepared.is_long {
        prepared.run()?;
        let started = Instant::now();
        while started.elapsed() < size.pick(Duration::ZERO, WARM_UP / 4, WARM_UP) {
            prepared.run()?;
        }
    }
    let preparing = device.memory_use().peak;

    device.reset_peak_memory();
    let (started, mut times) = (Instant::now(), Vec::new());
    let runs = if prepared.is_long { 1..=1 } else { RUNS };
    while times.len() < *runs.start() || (times.len() < *runs.end() && started.elapsed() < ENOUGH) {
        times.push(timed(device, || prepared.run())?.1 / f64::from(prepared.units));
    }
    let solving = device.memory_use().peak;
    times.sort_by(f64::total_cmp);
    Ok(Measurement {
        workload,
        seconds: times[times.len() / 2],
        unit,
        fastest: times[0],
        slowest: times[times.len() - 1],
        runs: times.len(),
        checked: prepared.check()?,
        bytes: [("input", prepared.input_bytes), ("preparing", preparing), ("solving", solving)].into(),
        quality: prepared.quality(),
        input: prepared.input,
        once: prepared.once,
        beside: prepared.beside,
    })
}
