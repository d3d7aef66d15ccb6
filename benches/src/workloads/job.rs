//! A workload whose input is on a device.

use std::collections::BTreeMap;

use tutte::Device;

use crate::Result;

pub(super) trait Job {
    /// Solves, and keeps the answer in place of the last.
    fn run(&mut self) -> Result<()>;
    /// Whether there is an answer and it is right.
    fn check(&self) -> Result<bool>;
    /// How good the last answer is, where it need not be the best.
    fn quality(&self) -> BTreeMap<&'static str, f64> {
        BTreeMap::new()
    }
    /// The bytes that any program must read and write for one unit, where memory sets the pace.
    fn traffic(&self) -> Option<u64> {
        None
    }
}

/// What a workload is given.
pub(crate) struct Input {
    pub words: String,
    /// Its bytes on the device.
    pub bytes: u64,
    /// How many things one unit works through, and what they are.
    pub work: (u64, &'static str),
}

/// A workload that is ready to run.
pub struct Prepared {
    pub(super) job: Box<dyn Job>,
    pub(super) device: Device,
    /// The units in one run.
    pub(crate) units: u32,
    /// Whether a run takes so long that one is enough. Its kernels have then been compiled.
    pub(crate) is_long: bool,
    pub(crate) input: Input,
    pub(crate) once: BTreeMap<&'static str, f64>,
    pub(crate) beside: BTreeMap<String, f64>,
}

impl Prepared {
    pub(super) fn new(device: &Device, job: impl Job + 'static, input: Input) -> Self {
        Self {
            job: Box::new(job),
            device: device.clone(),
            units: 1,
            is_long: false,
            input,
            once: BTreeMap::new(),
            beside: BTreeMap::new(),
        }
    }

    /// The units, such as iterations, that one run does.
    pub fn units(&self) -> u32 {
        self.units
    }

    /// Runs once and waits for the device.
    pub fn run(&mut self) -> Result<()> {
        self.job.run()?;
        Ok(self.device.synchronize()?)
    }

    /// Whether the last run's answer is right.
    pub fn check(&self) -> Result<bool> {
        self.job.check()
    }

    pub(crate) fn quality(&self) -> BTreeMap<&'static str, f64> {
        self.job.quality()
    }

    pub(crate) fn traffic(&self) -> Option<u64> {
        self.job.traffic()
    }
}
