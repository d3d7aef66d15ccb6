//! The workloads, by name.

mod assign;
mod distances;
mod join;
mod knapsack;
mod load;
mod local;
mod matching;
mod multi_assign;
mod pagerank;
mod read;
mod routes;
mod upload;

use std::collections::BTreeMap;

use tutte::Device;
use tutte::JoinMethod::{Cmd, SortMerge};

use self::join::Spread;
pub(crate) use self::knapsack::given as given_knapsack;
pub use self::knapsack::two_list_peer;
use self::matching::Sought;
pub use self::matching::labelled_queries;
pub use self::routes::routes_peer;
use crate::{CostKind, Result};

/// The seed of every workload's input. `tutte generate` has the same default, so peers get the same graphs.
const SEED: u64 = 1;

/// How large the inputs are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Size {
    /// For a quick check that everything runs.
    Tiny,
    /// For a CPU.
    Small,
    /// For a large GPU. The workloads are named for this size.
    Full,
}

impl Size {
    pub(crate) fn pick<T>(self, tiny: T, small: T, full: T) -> T {
        match self {
            Self::Tiny => tiny,
            Self::Small => small,
            Self::Full => full,
        }
    }
}

/// Something to time.
#[derive(Debug)]
pub struct Workload {
    /// Its name in `tutte bench`.
    pub name: &'static str,
    /// What one unit of its time is.
    pub unit: &'static str,
    prepare: fn(&Device, Size) -> Result<Prepared>,
}

/// Every workload.
pub const WORKLOADS: &[Workload] = &[
    Workload {
        name: "pagerank-rmat22",
        unit: "iteration",
        prepare: |device, size| pagerank::prepare(device, size, false),
    },
    Workload {
        name: "pagerank-weighted-rmat22",
        unit: "iteration",
        prepare: |device, size| pagerank::prepare(device, size, true),
    },
    Workload { name: "personalized-rmat20", unit: "batch", prepare: local::batch },
    Workload {
        name: "local-pagerank-rmat24",
        unit: "batch",
        prepare: |device, size| local::few(device, size, false),
    },
    Workload {
        name: "local-pagerank-directed24",
        unit: "batch",
        prepare: |device, size| local::few(device, size, true),
    },
    Workload {
        name: "bfs-rmat22",
        unit: "search",
        prepare: |device, size| distances::on_rmat(device, size, false),
    },
    Workload {
        name: "sssp-rmat22",
        unit: "search",
        prepare: |device, size| distances::on_rmat(device, size, true),
    },
    Workload { name: "sssp-grid", unit: "search", prepare: distances::on_grid },
    Workload { name: "routes-maze", unit: "batch", prepare: routes::prepare },
    Workload {
        name: "assign-208x300",
        unit: "batch",
        prepare: |device, size| assign::batch(device, size, [208, 300, 300]),
    },
    Workload {
        name: "assign-4096x128",
        unit: "batch",
        prepare: |device, size| assign::batch(device, size, [4096, 128, 128]),
    },
    Workload {
        name: "assign-16384x32",
        unit: "batch",
        prepare: |device, size| assign::batch(device, size, [16384, 32, 32]),
    },
    Workload {
        name: "assign-256x512",
        unit: "batch",
        prepare: |device, size| assign::batch(device, size, [256, 512, 512]),
    },
    Workload {
        name: "assign-96x900x50",
        unit: "batch",
        prepare: |device, size| assign::batch(device, size, [96, 900, 50]),
    },
    Workload {
        name: "assign-uniform4096",
        unit: "solve",
        prepare: |device, size| assign::single(device, size, CostKind::Whole, 2048, 4096),
    },
    Workload {
        name: "assign-uniform16384",
        unit: "solve",
        prepare: |device, size| assign::single(device, size, CostKind::Whole, 4096, 16384),
    },
    Workload {
        name: "assign-euclid4096",
        unit: "solve",
        prepare: |device, size| assign::single(device, size, CostKind::Euclidean, 2048, 4096),
    },
    Workload {
        name: "assign-lowrank2048",
        unit: "solve",
        prepare: |device, size| assign::single(device, size, CostKind::LowRank, 1024, 2048),
    },
    Workload {
        name: "assign-product1024",
        unit: "solve",
        prepare: |device, size| assign::single(device, size, CostKind::Product, 512, 1024),
    },
    Workload {
        name: "assign-equal4096",
        unit: "solve",
        prepare: |device, size| assign::single(device, size, CostKind::Equal, 4096, 4096),
    },
    Workload { name: "multi-assign-500x500", unit: "solve", prepare: multi_assign::prepare },
    Workload {
        name: "triangles-rmat20",
        unit: "count",
        prepare: |device, size| matching::prepare(device, size, Sought::Triangles, true),
    },
    Workload {
        name: "cliques4-rmat20",
        unit: "count",
        prepare: |device, size| matching::prepare(device, size, Sought::Cliques, true),
    },
    Workload {
        name: "cycles4-rmat18",
        unit: "count",
        prepare: |device, size| matching::prepare(device, size, Sought::Cycles, true),
    },
    Workload {
        name: "houses-rmat12",
        unit: "count",
        prepare: |device, size| matching::prepare(device, size, Sought::Houses, true),
    },
    Workload {
        name: "labelled-rmat18",
        unit: "batch",
        prepare: |device, size| matching::prepare(device, size, Sought::Labelled, true),
    },
    Workload {
        name: "cycles4-rmat18-unbalanced",
        unit: "count",
        prepare: |device, size| matching::prepare(device, size, Sought::Cycles, false),
    },
    Workload {
        name: "houses-rmat12-unbalanced",
        unit: "count",
        prepare: |device, size| matching::prepare(device, size, Sought::Houses, false),
    },
    Workload {
        name: "labelled-rmat18-unbalanced",
        unit: "batch",
        prepare: |device, size| matching::prepare(device, size, Sought::Labelled, false),
    },
    Workload {
        name: "subset-sum-54",
        unit: "search",
        prepare: |device, size| knapsack::subset(device, size, 54, None),
    },
    Workload {
        name: "subset-sum-60",
        unit: "search",
        prepare: |device, size| knapsack::subset(device, size, 60, None),
    },
    Workload {
        name: "subset-sum-66",
        unit: "search",
        prepare: |device, size| knapsack::subset(device, size, 66, Some(8 << 30)),
    },
    Workload { name: "knapsack-4096x100", unit: "batch", prepare: knapsack::batch },
    Workload {
        name: "join-64m",
        unit: "join",
        prepare: |device, size| join::prepare(device, size, Spread::Uniform, None, None),
    },
    Workload {
        name: "join-64m-sort-merge",
        unit: "join",
        prepare: |device, size| join::prepare(device, size, Spread::Uniform, Some(SortMerge), None),
    },
    Workload {
        name: "join-64m-cmd",
        unit: "join",
        prepare: |device, size| join::prepare(device, size, Spread::Uniform, Some(Cmd), None),
    },
    Workload {
        name: "join-skewed",
        unit: "join",
        prepare: |device, size| join::prepare(device, size, Spread::Skewed, None, None),
    },
    Workload {
        name: "join-skewed-sort-merge",
        unit: "join",
        prepare: |device, size| join::prepare(device, size, Spread::Skewed, Some(SortMerge), None),
    },
    Workload {
        name: "join-skewed-cmd",
        unit: "join",
        prepare: |device, size| join::prepare(device, size, Spread::Skewed, Some(Cmd), None),
    },
    Workload {
        name: "join-apart",
        unit: "join",
        prepare: |device, size| join::prepare(device, size, Spread::Apart, None, None),
    },
    Workload {
        name: "join-apart-sort-merge",
        unit: "join",
        prepare: |device, size| join::prepare(device, size, Spread::Apart, Some(SortMerge), None),
    },
    Workload {
        name: "join-apart-cmd",
        unit: "join",
        prepare: |device, size| join::prepare(device, size, Spread::Apart, Some(Cmd), None),
    },
    Workload {
        name: "join-64m-over-budget",
        unit: "join",
        prepare: |device, size| join::prepare(device, size, Spread::Uniform, None, Some(4)),
    },
    Workload { name: "upload", unit: "upload", prepare: upload::prepare },
    Workload { name: "read-edges", unit: "file", prepare: read::prepare },
];

impl Workload {
    /// Generates the input and puts it on the device.
    pub fn prepare(&self, device: &Device, size: Size) -> Result<Prepared> {
        (self.prepare)(device, size)
    }
}

trait Job {
    /// Solves, and keeps the answer in place of the last.
    fn run(&mut self) -> Result<()>;
    /// Whether there is an answer and it is right.
    fn check(&self) -> Result<bool>;
    /// How good the last answer is, where it need not be the best.
    fn quality(&self) -> BTreeMap<&'static str, f64> {
        BTreeMap::new()
    }
}

/// A workload that is ready to run.
pub struct Prepared {
    job: Box<dyn Job>,
    device: Device,
    /// The units in one run.
    pub(crate) units: u32,
    /// Whether a run takes so long that one is enough. Its kernels have then been compiled.
    pub(crate) is_long: bool,
    pub(crate) input: String,
    pub(crate) input_bytes: u64,
    pub(crate) once: BTreeMap<&'static str, f64>,
    pub(crate) beside: BTreeMap<String, f64>,
}

impl Prepared {
    fn new(device: &Device, job: impl Job + 'static, input: String, input_bytes: u64) -> Self {
        Self {
            job: Box::new(job),
            device: device.clone(),
            units: 1,
            is_long: false,
            input,
            input_bytes,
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_workload_passes_its_check_only_after_a_run() {
        let device =
            Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
        for workload in WORKLOADS {
            let mut prepared = workload.prepare(&device, Size::Tiny).unwrap();
            assert!(!prepared.check().unwrap(), "{}", workload.name);
            prepared.run().unwrap();
            assert!(prepared.check().unwrap(), "{}", workload.name);
        }
    }
}
