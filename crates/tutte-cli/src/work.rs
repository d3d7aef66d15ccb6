//! How long a command would take on the CPU and how large its input is, by which `auto` tells whether a GPU repays
//! its start and has room.
//!
//! The rates are from `benches/crossovers.py`, on an H100 and its Xeon cores.

use tutte::Device;

/// What starting a GPU, uploading and closing it add to a command.
const GPU_NANOSECONDS: f64 = 0.55e9;

/// Nanoseconds, reading aside: on two threads, on sixteen, and on a GPU.
#[derive(Clone, Copy)]
pub struct Rate([f64; 3]);

/// For each edge: building the graph, and solving once.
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

#[derive(Clone, Copy)]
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

    pub fn on_edges(edges: usize, each: Rate) -> Self {
        Self::of(edges as f64, each).uploading::<[u32; 2]>(edges)
    }

    pub fn uploading<T>(self, elements: usize) -> Self {
        Self { bytes: elements as u64 * size_of::<T>() as u64, ..self }
    }

    pub fn ranking(edges: usize, sets: usize) -> Self {
        let further = FURTHER_RANKING * edges as f64 * sets.saturating_sub(1) as f64;
        Self::on_edges(edges, Rate::PAGERANK).and(further, Rate::PAGERANK)
    }

    pub fn searching(edges: usize, searches: usize) -> Self {
        Self::on_edges(edges, Rate::DISTANCES).and(edges as f64 * searches.saturating_sub(1) as f64, ROUTE)
    }

    pub fn counting_paths(edges: usize, sources: usize) -> Self {
        Self::on_edges(edges, Rate::COMPONENTS).and(edges as f64 * sources as f64, BETWEENNESS)
    }

    pub fn matching(edges: usize, pattern_vertices: usize) -> Self {
        Self::on_edges(edges, if pattern_vertices <= 3 { Rate::TRIANGLES } else { Rate::CLIQUES })
    }

    pub fn assigning(shape: &[usize]) -> Self {
        let shorter = shape.iter().rev().take(2).min().map_or(0.0, |&side| side as f64);
        let rate = if is_batch(shape) { ASSIGNMENTS } else { ASSIGNMENT };
        Self::of(shape.iter().product::<usize>() as f64 * shorter.sqrt(), rate)
    }

    pub fn assigning_sparse(pairs: usize) -> Self {
        Self::on_edges(pairs, SPARSE_ASSIGNMENT)
    }

    pub fn transporting(shape: &[usize], listed: Option<usize>) -> Self {
        let pairs = listed.unwrap_or_else(|| shape.iter().product());
        Self::of(pairs as f64, if is_batch(shape) { TRANSPORTS } else { TRANSPORT })
            .uploading::<[i64; 2]>(pairs)
    }

    pub fn grouping(costs: usize) -> Self {
        Self::of(costs as f64, MULTI_ASSIGNMENT)
    }

    /// The lesser of a table and two lists.
    pub fn packing(items: usize, capacity: u64) -> Self {
        Self::of((CELL * items as f64 * capacity as f64).min((items as f64 / 2.0).exp2()), SUM)
    }

    pub fn joining(rows: usize) -> Self {
        Self::of(rows as f64, JOIN)
    }

    /// Whether there is room for the input, and as much again for what is made of it.
    pub fn fits(self, device: &Device) -> bool {
        self.bytes <= device.limits().largest_buffer && device.require_memory(2 * self.bytes).is_ok()
    }

    /// Each doubling of the threads is taken to gain as much as each from two to sixteen.
    pub fn repays_a_gpu(self, threads: usize) -> bool {
        let Rate([two, sixteen, gpu]) = self.time;
        two > 0.0 && two * (sixteen / two).powf((threads as f64 / 2.0).log(8.0)) > gpu + GPU_NANOSECONDS
    }
}

fn is_batch(shape: &[usize]) -> bool {
    shape.iter().rev().skip(2).product::<usize>() > 1
}

#[test]
fn more_threads_keep_more_work_on_the_cpu_as_far_as_they_share_it() {
    let choices = |work: Work| [2, 16].map(|threads| work.repays_a_gpu(threads));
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
