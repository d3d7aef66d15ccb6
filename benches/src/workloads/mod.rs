//! The workloads, by name.

mod analysis;
mod assign;
mod distances;
mod files;
mod job;
mod join;
mod knapsack;
mod load;
mod local;
mod matching;
mod multi_assign;
mod operators;
mod pagerank;
mod read;
mod routes;
mod sparse_assign;
mod spmv;
mod subset_sum;
mod transport;
mod upload;
mod wide_route;

use tutte::Device;
use tutte::JoinMethod::{Cmd, SortMerge};
use tutte_io::Storage;

use self::files::Kind::{Csv, Parquet, Stored};
pub use self::job::Prepared;
use self::job::{Input, Job};
use self::join::Spread::{Apart, Lookup, Skewed, Sorted, Uniform, Wide};
pub(crate) use self::knapsack::given as given_knapsack;
use self::load::Family::{self, Grid, Mesh, Planted, Rmat};
use self::matching::Sought::{Cliques, Cycles, Houses, Labelled, Stars, Triangles};
pub use self::matching::labelled_queries;
pub use self::routes::MazeQuestion;
pub use self::subset_sum::subset_sum_question;
use crate::CostKind::{self, Equal, Euclidean, LowRank, MostlyHuge, Product, Whole};
use crate::{Result, Size};

/// The seed of every workload's input. `tutte generate` has the same default, so peers get the same graphs.
const SEED: u64 = 1;

type Prepare = fn(&Device, Size) -> Result<Prepared>;

/// Something to time.
#[derive(Debug)]
#[non_exhaustive]
pub struct Workload {
    /// Its name in `tutte bench`.
    pub name: &'static str,
    /// What one unit of its time is.
    pub unit: &'static str,
    /// Whether it is a variant, a harder case or a study, which runs only when asked for.
    pub is_extra: bool,
    prepare: Prepare,
}

const fn usual(name: &'static str, unit: &'static str, prepare: Prepare) -> Workload {
    Workload { name, unit, is_extra: false, prepare }
}

const fn extra(name: &'static str, unit: &'static str, prepare: Prepare) -> Workload {
    Workload { name, unit, is_extra: true, prepare }
}

/// Every workload. Those that share a graph are neighbours, so that it is generated once.
pub const WORKLOADS: &[Workload] = &[
    usual("local-pagerank-rmat24", "batch", |on, size| local::few(on, size, false)),
    extra("local-pagerank-rmat24-strategies", "batch", |on, size| local::strategies(on, size, false)),
    usual("local-pagerank-directed24", "batch", |on, size| local::few(on, size, true)),
    extra("local-pagerank-directed24-strategies", "batch", |on, size| local::strategies(on, size, true)),
    usual("pagerank-rmat22", "iteration", |on, size| pagerank::prepare(on, size, Rmat, false)),
    extra("pagerank-weighted-rmat22", "iteration", |on, size| pagerank::prepare(on, size, Rmat, true)),
    usual("spmv-rmat22", "product", |on, size| spmv::prepare(on, size, Rmat)),
    usual("bfs-rmat22", "search", |on, size| distances::prepare(on, size, Rmat, false)),
    usual("sssp-rmat22", "search", |on, size| distances::prepare(on, size, Rmat, true)),
    usual("components-rmat22", "solve", |on, size| analysis::components(on, size, Rmat)),
    extra("strong-components-directed22", "solve", analysis::strong_components),
    extra("cores-rmat22", "solve", analysis::cores),
    extra("spanning-forest-rmat22", "solve", |on, size| analysis::forest(on, size, Rmat)),
    extra("betweenness-rmat22", "batch", analysis::betweenness),
    extra("closeness-rmat22", "batch", analysis::closeness),
    extra("hits-directed22", "solve", analysis::hits),
    extra("bellman-ford-directed22", "search", analysis::bellman_ford),
    extra("communities-rmat22", "solve", |on, size| analysis::communities(on, size, Rmat)),
    usual("communities-planted22", "solve", |on, size| analysis::communities(on, size, Planted)),
    extra("components-grid", "solve", |on, size| analysis::components(on, size, Grid)),
    extra("spanning-forest-grid", "solve", |on, size| analysis::forest(on, size, Grid)),
    usual("sssp-grid", "search", |on, size| distances::prepare(on, size, Grid, true)),
    extra("bfs-uniform22", "search", |on, size| distances::prepare(on, size, Family::Uniform, false)),
    extra("sssp-uniform22", "search", |on, size| distances::prepare(on, size, Family::Uniform, true)),
    extra("pagerank-mesh", "iteration", |on, size| pagerank::prepare(on, size, Mesh, false)),
    extra("pagerank-cold-rmat17", "solve", pagerank::cold),
    usual("routes-maze", "batch", routes::prepare),
    extra("route-decades", "search", wide_route::prepare),
    usual("assign-208x300", "batch", |on, size| assign::batch(on, size, [208, 300, 300])),
    usual("assign-4096x128", "batch", |on, size| assign::batch(on, size, [4096, 128, 128])),
    usual("assign-16384x32", "batch", |on, size| assign::batch(on, size, [16384, 32, 32])),
    usual("assign-256x512", "batch", |on, size| assign::batch(on, size, [256, 512, 512])),
    usual("assign-96x900x50", "batch", |on, size| assign::batch(on, size, [96, 900, 50])),
    usual("assign-uniform4096", "solve", |on, size| assign::single(on, size, Whole, 2048, 4096)),
    usual("assign-uniform16384", "solve", |on, size| assign::single(on, size, Whole, 4096, 16384)),
    usual("assign-euclid4096", "solve", |on, size| assign::single(on, size, Euclidean, 2048, 4096)),
    extra("assign-lowrank2048", "solve", |on, size| assign::single(on, size, LowRank, 1024, 2048)),
    extra("assign-product1024", "solve", |on, size| assign::single(on, size, Product, 512, 1024)),
    extra("assign-apart4096", "solve", |on, size| assign::single(on, size, CostKind::Apart, 1024, 4096)),
    extra("assign-30x30", "call", assign::small_calls),
    extra("assign-equal4096", "solve", |on, size| assign::single(on, size, Equal, 4096, 4096)),
    extra("assign-huge4096", "solve", |on, size| assign::single(on, size, MostlyHuge, 2048, 4096)),
    extra("assign-sparse1m", "solve", sparse_assign::planted),
    extra("assign-gated", "solve", sparse_assign::gated),
    extra("assign-best200", "solve", assign::best),
    extra("transport-depots", "solve", transport::depots),
    extra("transport-4096", "solve", transport::single),
    extra("transport-256x128", "batch", transport::batch),
    usual("multi-assign-500x500", "solve", multi_assign::prepare),
    extra("personalized-rmat20", "batch", local::batch),
    usual("triangles-rmat20", "count", |on, size| matching::prepare(on, size, Triangles, true)),
    extra("clustering-rmat20", "solve", analysis::clustering),
    extra("label-propagation-rmat20", "solve", analysis::propagation),
    usual("cliques4-rmat20", "count", |on, size| matching::prepare(on, size, Cliques, true)),
    extra("stars-rmat20", "count", |on, size| matching::prepare(on, size, Stars, true)),
    usual("labelled-rmat18", "batch", |on, size| matching::prepare(on, size, Labelled, true)),
    extra("labelled-rmat18-unbalanced", "batch", |on, size| matching::prepare(on, size, Labelled, false)),
    extra("cycles4-rmat18", "count", |on, size| matching::prepare(on, size, Cycles, true)),
    extra("cycles4-rmat18-unbalanced", "count", |on, size| matching::prepare(on, size, Cycles, false)),
    extra("houses-rmat12", "count", |on, size| matching::prepare(on, size, Houses, true)),
    extra("houses-rmat12-unbalanced", "count", |on, size| matching::prepare(on, size, Houses, false)),
    usual("subset-sum-54", "search", |on, size| subset_sum::prepare(on, size, 54, None)),
    usual("subset-sum-60", "search", |on, size| subset_sum::prepare(on, size, 60, None)),
    extra("subset-sum-66", "search", |on, size| subset_sum::prepare(on, size, 66, Some(8 << 30))),
    usual("knapsack-groups", "solve", knapsack::groups),
    extra("knapsack-fill", "solve", knapsack::fill),
    extra("knapsack-4096x100", "batch", knapsack::batch),
    usual("join-64m", "join", |on, size| join::prepare(on, size, Uniform, None, None)),
    extra("join-64m-sort-merge", "join", |on, size| join::prepare(on, size, Uniform, Some(SortMerge), None)),
    extra("join-64m-cmd", "join", |on, size| join::prepare(on, size, Uniform, Some(Cmd), None)),
    extra("join-64m-over-budget", "join", |on, size| join::prepare(on, size, Uniform, None, Some(4))),
    usual("join-skewed", "join", |on, size| join::prepare(on, size, Skewed, None, None)),
    extra("join-skewed-sort-merge", "join", |on, size| {
        join::prepare(on, size, Skewed, Some(SortMerge), None)
    }),
    extra("join-skewed-cmd", "join", |on, size| join::prepare(on, size, Skewed, Some(Cmd), None)),
    extra("join-apart", "join", |on, size| join::prepare(on, size, Apart, None, None)),
    extra("join-apart-sort-merge", "join", |on, size| join::prepare(on, size, Apart, Some(SortMerge), None)),
    extra("join-apart-cmd", "join", |on, size| join::prepare(on, size, Apart, Some(Cmd), None)),
    extra("join-wide", "join", |on, size| join::prepare(on, size, Wide, None, None)),
    extra("join-lookup", "join", |on, size| join::prepare(on, size, Lookup, None, None)),
    extra("join-sorted", "join", |on, size| join::prepare(on, size, Sorted, None, None)),
    usual("sort-128m", "sort", operators::sort),
    extra("top-k-128m", "selection", operators::top_k),
    extra("cumsum-128m", "scan", operators::cumsum),
    extra("spmv-uniform22", "product", |on, size| spmv::prepare(on, size, Family::Uniform)),
    extra("spmv-mesh", "product", |on, size| spmv::prepare(on, size, Mesh)),
    extra("spmv-grid", "product", |on, size| spmv::prepare(on, size, Grid)),
    usual("upload", "upload", upload::prepare),
    usual("read-edges", "file", read::prepare),
    extra("read-parquet", "file", |on, size| files::graph(on, size, Parquet, false)),
    extra("read-csv", "file", |on, size| files::graph(on, size, Csv, false)),
    extra("read-parquet-text", "file", |on, size| files::graph(on, size, Parquet, true)),
    extra("read-csv-text", "file", |on, size| files::graph(on, size, Csv, true)),
    extra("read-join", "file", files::join),
    extra("read-stored-parquet", "file", |on, size| files::graph(on, size, Stored(Storage::Parquet), true)),
    extra("read-stored-arrow", "file", |on, size| files::graph(on, size, Stored(Storage::Arrow), true)),
];

impl Workload {
    /// Generates the input and puts it on the device.
    #[doc(hidden)]
    pub fn prepare(&self, device: &Device, size: Size) -> Result<Prepared> {
        (self.prepare)(device, size)
    }

    /// Whether one run on tiny input gives an answer that passes its check.
    pub fn passes_on(&self, device: &Device) -> Result<bool> {
        let mut prepared = self.prepare(device, Size::TINY)?;
        prepared.run()?;
        prepared.check()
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
            let mut prepared = workload.prepare(&device, Size::TINY).unwrap();
            assert!(!prepared.check().unwrap(), "{}", workload.name);
            prepared.run().unwrap();
            assert!(prepared.check().unwrap(), "{}", workload.name);
        }
    }
}
