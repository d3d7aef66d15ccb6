//! Keeping launches short where a display's watchdog resets a GPU that is busy for two seconds.
//!
//! Nothing tells how fast a GPU is. So each kind of long launch starts with little work, and the device remembers
//! how much of it has been measured to fit a tenth of a second.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::Device;
use crate::Result;

/// How long a launch should take. The rest of the two seconds is for work that is dearer than what was measured.
const TARGET: Duration = Duration::from_millis(100);

/// The work of a first launch, in loop iterations of all units: about a tenth of a second on two emulating cores.
const LEAST_WORK: u64 = 1 << 22;

/// A watchdog also times a whole submission, so one holds launches of about this many units at most.
const SUBMISSION_UNITS: u64 = 1 << 24;

/// Launches whose loop iterations take about equally long.
#[derive(Clone, Copy)]
pub(crate) enum Paced {
    Search,
    Trace,
    Augment,
    Backtrack,
    Walk,
    MinPlus,
    Intersect,
    Pivot,
    Measure,
}

/// A device's pacing state: the work measured to fit each kind of launch, and the units not yet submitted.
pub(super) struct Pacing {
    allowances: [AtomicU64; Paced::Measure as usize + 1],
    unsubmitted_units: AtomicU64,
}

impl Pacing {
    /// Notes that every launch so far has been submitted.
    pub fn submitted(&self) {
        self.unsubmitted_units.store(0, Relaxed);
    }
}

impl Default for Pacing {
    fn default() -> Self {
        Self { allowances: std::array::from_fn(|_| LEAST_WORK.into()), unsubmitted_units: 0.into() }
    }
}

/// The length of one launch, whose work is its steps times its width.
pub(crate) struct Pace {
    pub steps: u64,
    width: u64,
    allowance: Option<&'static AtomicU64>,
    started: Instant,
}

impl Pace {
    /// Records the launch's time, once it has finished. `busy` is the part of its width known to have taken all steps.
    pub fn finish(self, busy: usize) {
        let done = self.steps.saturating_mul(busy as u64);
        self.finish_after(done);
    }

    /// As [`finish`](Self::finish), for a launch that counted the loop iterations that were `done`.
    pub fn finish_after(self, done: u64) {
        if let Some(allowance) = self.allowance {
            let issued = self.width.saturating_mul(self.steps);
            let elapsed = self.started.elapsed();
            allowance.store(next_allowance(allowance.load(Relaxed), issued, done, elapsed), Relaxed);
        }
    }
}

/// Updates an allowance. A launch that ended early says nothing of the speed, so only work known to be `done` raises
/// it.
fn next_allowance(allowance: u64, issued: u64, done: u64, elapsed: Duration) -> u64 {
    let fitting =
        |work: u64| (work as f64 * TARGET.div_duration_f64(elapsed.max(Duration::from_micros(50)))) as u64;
    if elapsed > 2 * TARGET {
        fitting(issued).clamp(LEAST_WORK, allowance)
    } else {
        fitting(done).max(allowance)
    }
}

impl Device {
    /// Chooses the steps, from 1 to `most`, of a launch with `width` loop iterations in each. Without a watchdog, it
    /// takes `most`.
    pub(crate) fn pace(&self, kind: Paced, width: usize, most: u64) -> Pace {
        let (width, most) = (width.max(1) as u64, most.max(1));
        let allowance = self.limits().watchdog.then_some(&self.open.pacing.allowances[kind as usize]);
        let steps = allowance.map_or(most, |allowance| (allowance.load(Relaxed) / width).clamp(1, most));
        Pace { steps, width, allowance, started: Instant::now() }
    }

    /// Submits the queued launches, so that a watchdog does not time them together with the next ones.
    pub(crate) fn end_submission(&self) -> Result<()> {
        if !self.limits().watchdog {
            return Ok(());
        }
        self.open.pacing.submitted();
        self.unless_broken(|driver| driver.queue().flush())
    }

    pub(super) fn bound_submission(&self, cubes: usize) -> Result<()> {
        let units = (cubes * self.shape().units) as u64;
        let all = self.open.pacing.unsubmitted_units.fetch_add(units, Relaxed) + units;
        if all >= SUBMISSION_UNITS { self.end_submission() } else { Ok(()) }
    }
}

#[test]
fn launches_settle_near_the_target_on_any_gpu() {
    for rate in [1e8, 1e9, 1e12] {
        let time = |work: u64| Duration::from_secs_f64(1e-4 + work as f64 / rate);
        let mut allowance = LEAST_WORK;
        for _ in 0..4 {
            assert!(time(allowance) < Duration::from_secs(1));
            allowance = next_allowance(allowance, allowance, allowance, time(allowance));
        }
        assert!((TARGET / 2..2 * TARGET).contains(&time(allowance)), "{rate}");
        assert_eq!(next_allowance(allowance, allowance, 0, time(0)), allowance);
    }
}
