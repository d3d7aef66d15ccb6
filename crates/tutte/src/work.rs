//! How long some work would take on the CPU and how large its input is, by which [`Device::auto_for`] tells whether a GPU
//! repays its start and has room.
//!
//! The rates are from `benches/crossovers.py`, on an H100 and its Xeon cores.

use std::sync::LazyLock;
use std::thread::available_parallelism;

use crate::{Device, Result};

/// What starting a GPU, uploading and closing it add to a program.
const GPU_NANOSECONDS: f64 = 0.55e9;

/// What an algorithm takes for each edge, to build the graph and solve once.
#[derive(Clone, Copy, Debug)]
pub struct Rate(
    /// Nanoseconds, reading aside: on two threads, on sixteen, and on a GPU.
    [f64; 3],
);

#[allow(missing_docs, reason = "each is named for its algorithm")]
impl Rate {
    pub const COMPONENTS: Self = Self([31.0, 7.2, 0.4]);
    pub const DISTANCES: Self = Self([53.0, 11.0, 0.6]);
    pub const FOREST: Self = Self([78.0, 19.0, 1.3]);
    pub const LOCAL_PAGERANK: Self = Self([81.0, 15.0, 0.7]);
    pub const CORES: Self = Self([97.0, 32.0, 5.4]);
    pub const PAGERANK: Self = Self([123.0, 23.0, 0.9]);
    pub const EIGENVECTOR: Self = Self([168.0, 31.0, 2.8]);
    pub const TRIANGLES: Self = Self([242.0, 56.0, 1.7]);
    pub const COMMUNITIES: Self = Self([355.0, 160.0, 59.0]);
    /// Any larger pattern is taken for a 4-clique.
    pub const CLIQUES: Self = Self([855.0, 171.0, 7.5]);
}

/// For each edge, and each further search: for a route, or for the centrality of paths.
const ROUTE: Rate = Rate([7.5, 1.2, 0.1]);
const BETWEENNESS: Rate = Rate([30.0, 6.1, 1.0]);

/// What each further set of seeds adds to a PageRank.
const FURTHER_RANKING: f64 = 0.15;

/// For each cost, times the root of the shorter side. One matrix lies between uniform costs and distances.
const ASSIGNMENT: Rate = Rate([1.1, 0.44, 0.05]);
const ASSIGNMENTS: Rate = Rate([0.62, 0.16, 0.02]);

/// For each cost.
const SPARSE_ASSIGNMENT: Rate = Rate([1170.0, 293.0, 39.0]);
const TRANSPORT: Rate = Rate([171.0, 121.0, 35.0]);
const TRANSPORTS: Rate = Rate([130.0, 45.0, 23.0]);
const MULTI_ASSIGNMENT: Rate = Rate([22_500.0, 8100.0, 4700.0]);

/// For each sum of a list. A cell of a table counts as a part of one; that is a guess, as a presolve spares most.
const SUM: Rate = Rate([31.0, 5.1, 0.2]);
const CELL: f64 = 0.005;

/// For each row of either table.
const JOIN: Rate = Rate([24.0, 5.4, 0.4]);

/// An estimate of some work from its input's size, for [`Device::auto_for`]. It cannot see how hard an input is.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    /// For the whole input.
    time: Rate,
    /// The bytes of the largest tensor that it uploads whole.
    bytes: u64,
}

impl Work {
    /// Enough for any GPU.
    pub const ENDLESS: Self = Self { time: Rate([f64::MAX, f64::MAX, 0.0]), bytes: 0 };

    fn of(things: f64, each: Rate) -> Self {
        Self { time: Rate(each.0.map(|nanoseconds| things * nanoseconds)), bytes: 0 }
    }

    fn and(self, things: f64, each: Rate) -> Self {
        Self { time: Rate(std::array::from_fn(|on| self.time.0[on] + things * each.0[on])), ..self }
    }

    /// One solve on a graph.
    pub fn on_edges(edges: usize, each: Rate) -> Self {
        Self::of(edges as f64, each).uploading::<[u32; 2]>(edges)
    }

    /// The same work, whose largest input has so many `elements`.
    pub fn uploading<T>(self, elements: usize) -> Self {
        Self { bytes: elements as u64 * size_of::<T>() as u64, ..self }
    }

    /// PageRank for some sets of seeds.
    pub fn ranking(edges: usize, sets: usize) -> Self {
        let further = FURTHER_RANKING * edges as f64 * sets.saturating_sub(1) as f64;
        Self::on_edges(edges, Rate::PAGERANK).and(further, Rate::PAGERANK)
    }

    /// Distances or routes.
    pub fn searching(edges: usize, searches: usize) -> Self {
        Self::on_edges(edges, Rate::DISTANCES).and(edges as f64 * searches.saturating_sub(1) as f64, ROUTE)
    }

    /// Betweenness or closeness.
    pub fn counting_paths(edges: usize, sources: usize) -> Self {
        Self::on_edges(edges, Rate::COMPONENTS).and(edges as f64 * sources as f64, BETWEENNESS)
    }

    /// Subgraph matching.
    pub fn matching(edges: usize, pattern_vertices: usize) -> Self {
        Self::on_edges(edges, if pattern_vertices <= 3 { Rate::TRIANGLES } else { Rate::CLIQUES })
    }

    /// Linear assignment of dense costs.
    pub fn assigning(shape: &[usize]) -> Self {
        let shorter = shape.iter().rev().take(2).min().map_or(0.0, |&side| side as f64);
        let rate = if is_batch(shape) { ASSIGNMENTS } else { ASSIGNMENT };
        Self::of(shape.iter().product::<usize>() as f64 * shorter.sqrt(), rate)
    }

    /// Linear assignment of sparse costs.
    pub fn assigning_sparse(pairs: usize) -> Self {
        Self::on_edges(pairs, SPARSE_ASSIGNMENT)
    }

    /// Transport, of dense costs or of so many `listed` pairs.
    pub fn transporting(shape: &[usize], listed: Option<usize>) -> Self {
        let pairs = listed.unwrap_or_else(|| shape.iter().product());
        Self::of(pairs as f64, if is_batch(shape) { TRANSPORTS } else { TRANSPORT })
            .uploading::<[i64; 2]>(pairs)
    }

    /// Multidimensional assignment.
    pub fn grouping(costs: usize) -> Self {
        Self::of(costs as f64, MULTI_ASSIGNMENT)
    }

    /// A knapsack or a subset sum: the lesser of a table and two lists.
    pub fn packing(items: usize, capacity: u64) -> Self {
        Self::of((CELL * items as f64 * capacity as f64).min((items as f64 / 2.0).exp2()), SUM)
    }

    /// A join, by the rows of both tables.
    pub fn joining(rows: usize) -> Self {
        Self::of(rows as f64, JOIN)
    }

    /// Whether there is room for the input, and as much again for what is made of it.
    fn fits(self, device: &Device) -> bool {
        self.bytes <= device.limits().largest_buffer && device.require_memory(2 * self.bytes).is_ok()
    }

    /// Whether a GPU would finish sooner than this machine's CPU, its start included.
    pub fn repays_a_gpu(self) -> bool {
        // The query reads files, which takes longer than a small solve.
        static THREADS: LazyLock<usize> = LazyLock::new(|| available_parallelism().map_or(1, usize::from));
        self.repays_beside(*THREADS)
    }

    /// Each doubling of the threads is taken to gain as much as each from two to sixteen.
    fn repays_beside(self, threads: usize) -> bool {
        let Rate([two, sixteen, gpu]) = self.time;
        two > 0.0 && two * (sixteen / two).powf((threads as f64 / 2.0).log(8.0)) > gpu + GPU_NANOSECONDS
    }
}

impl Device {
    /// The CPU if it would finish `work` before a GPU has started. Otherwise it is [`auto_where`](Self::auto_where), among the GPUs that
    /// have room.
    ///
    /// ```
    /// use tutte::{Device, Work};
    ///
    /// assert_eq!(Device::auto_for(Work::assigning(&[30, 30]), |_| true)?.id(), "cpu");
    /// # Ok::<(), tutte::Error>(())
    /// ```
    pub fn auto_for(work: Work, suits: impl Fn(&Self) -> bool) -> Result<Self> {
        if cfg!(feature = "cpu") && !work.repays_a_gpu() {
            return Self::cpu();
        }
        Self::auto_where(|gpu| work.fits(gpu) && suits(gpu))
    }
}

fn is_batch(shape: &[usize]) -> bool {
    shape.iter().rev().skip(2).product::<usize>() > 1
}

#[test]
fn more_threads_keep_more_work_on_the_cpu_as_far_as_they_share_it() {
    let choices = |work: Work| [2, 16].map(|threads| work.repays_beside(threads));
    assert_eq!(choices(Work::ranking(2_000_000, 1)), [false, false]);
    assert_eq!(choices(Work::ranking(8_000_000, 1)), [true, false]);
    assert_eq!(choices(Work::ranking(8_000_000, 32)), [true, true]);
    assert_eq!(choices(Work::assigning(&[4096, 4096])), [true, false]);
    assert_eq!(choices(Work::transporting(&[3000, 3000], None)), [true, true]);
    assert_eq!(choices(Work::transporting(&[900, 100, 100], None)), [true, false]);
    assert_eq!(choices(Work::assigning(&[256, 256, 256])), [false, false]);
    assert_eq!(choices(Work::assigning(&[0, 0, 0])), [false, false]);
    assert_eq!(choices(Work::packing(100_000, 10)), [false, false]);
    assert_eq!(choices(Work::ENDLESS), [true, true]);
}

#[cfg(feature = "cpu")]
#[test]
fn a_device_without_room_for_the_input_does_not_fit() {
    let device = Device::cpu().unwrap().with_memory_limit(1 << 30);
    assert!(Work::ranking(1000, 1).fits(&device) && !Work::ranking(100_000_000, 1).fits(&device));
}
