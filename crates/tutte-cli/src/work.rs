//! How long a command would take on the CPU and how large its input is, by which `auto` tells whether a GPU repays
//! its start and has room.
//!
//! The rates are nanoseconds on two threads, reading aside, from `benches/crossovers.py` beside an H200.

use tutte::Device;

/// What starting a GPU, uploading and closing it add to a command.
const GPU_NANOSECONDS: f64 = 0.45e9;

/// Sixteen threads are 5.3 times as fast as two.
const SCALING: f64 = 0.8;

/// For each edge: building the graph, and solving once.
const BUILDING: f64 = 30.0;
const RANKING: f64 = 65.0;
const SEARCHING: f64 = 20.0;

/// For each edge, and each further set of seeds or search for a route.
const FURTHER_RANKING: f64 = RANKING / 4.0;
const FURTHER_SEARCH: f64 = 8.0;

/// For each edge. Any larger pattern is taken for a 4-clique.
const TRIANGLES: f64 = 230.0;
const CLIQUES: f64 = 870.0;

/// For each edge: a few passes over the graph, and finding communities.
const PASSING: f64 = 15.0;
const GROUPING_VERTICES: f64 = 200.0;

/// For each cost, and for an assignment also times the root of the shorter side.
const ASSIGNING: f64 = 0.75;
const GROUPING: f64 = 16e3;
const TRANSPORTING: f64 = 40.0;

/// For each sum of a list, and for each cell of a table. The latter is a guess, as a presolve spares most.
const SUM: f64 = 31.0;
const CELL: f64 = 0.15;

/// For each row of either table.
const JOINING: f64 = 36.0;

#[derive(Clone, Copy)]
pub struct Work {
    nanoseconds: f64,
    /// The most threads that can share it.
    parts: usize,
    /// The bytes of the largest tensor that it uploads whole.
    bytes: u64,
}

impl Work {
    /// Enough for any GPU.
    pub const ENDLESS: Self = Self::of(1, f64::INFINITY);

    const fn of(things: usize, each: f64) -> Self {
        Self { nanoseconds: things as f64 * each, parts: usize::MAX, bytes: 0 }
    }

    fn on_edges(edges: usize, each: f64) -> Self {
        Self::of(edges, each).uploading::<[u32; 2]>(edges)
    }

    pub fn uploading<T>(self, elements: usize) -> Self {
        Self { bytes: elements as u64 * size_of::<T>() as u64, ..self }
    }

    pub fn ranking(edges: usize, sets: usize) -> Self {
        Self::on_edges(edges, BUILDING + RANKING + FURTHER_RANKING * sets.saturating_sub(1) as f64)
    }

    pub fn searching(edges: usize, searches: usize) -> Self {
        Self::on_edges(edges, BUILDING + SEARCHING + FURTHER_SEARCH * searches.saturating_sub(1) as f64)
    }

    pub fn passing(edges: usize) -> Self {
        Self::on_edges(edges, BUILDING + PASSING)
    }

    pub fn finding_communities(edges: usize) -> Self {
        Self::on_edges(edges, BUILDING + GROUPING_VERTICES)
    }

    pub fn matching(edges: usize, pattern_vertices: usize) -> Self {
        Self::on_edges(edges, if pattern_vertices <= 3 { TRIANGLES } else { CLIQUES })
    }

    /// The estimate gives each matrix one thread, although many cores share a large one.
    pub fn assigning(shape: &[usize]) -> Self {
        let (batch, sides) = shape.split_at(shape.len().saturating_sub(2));
        let shorter = sides.iter().min().map_or(0.0, |&side| side as f64);
        Self { parts: batch.iter().product(), ..Self::of(shape.iter().product(), ASSIGNING * shorter.sqrt()) }
    }

    /// A sparse assignment takes a search for each of its phases.
    pub fn assigning_sparse(pairs: usize) -> Self {
        const USUAL_PHASES: usize = 16;
        Self::searching(pairs, USUAL_PHASES)
    }

    /// Only pricing is shared within a problem, so a GPU gains on batches and on long sides.
    pub fn transporting(shape: &[usize], listed: Option<usize>) -> Self {
        let pairs = listed.unwrap_or_else(|| shape.iter().product());
        Self::of(pairs, TRANSPORTING).uploading::<[i64; 2]>(pairs)
    }

    pub fn grouping(costs: usize) -> Self {
        Self::of(costs, GROUPING)
    }

    /// The lesser of a table and two lists.
    pub fn packing(items: usize, capacity: u64) -> Self {
        Self::of(1, (CELL * items as f64 * capacity as f64).min(SUM * (items as f64 / 2.0).exp2()))
    }

    pub fn joining(rows: usize) -> Self {
        Self::of(rows, JOINING)
    }

    /// Whether there is room for the input, and as much again for what is made of it.
    pub fn fits(self, device: &Device) -> bool {
        self.bytes <= device.limits().largest_buffer && device.require_memory(2 * self.bytes).is_ok()
    }

    pub fn repays_a_gpu(self, threads: usize) -> bool {
        self.nanoseconds / (threads.min(self.parts).max(1) as f64 / 2.0).powf(SCALING) > GPU_NANOSECONDS
    }
}

#[test]
fn more_threads_keep_more_work_on_the_cpu_unless_they_cannot_share_it() {
    let choices = |work: Work| [2, 16].map(|threads| work.repays_a_gpu(threads));
    assert_eq!(choices(Work::ranking(2_000_000, 1)), [false, false]);
    assert_eq!(choices(Work::ranking(8_000_000, 1)), [true, false]);
    assert_eq!(choices(Work::ranking(8_000_000, 32)), [true, true]);
    assert_eq!(choices(Work::assigning(&[4096, 4096])), [true, true]);
    assert_eq!(choices(Work::assigning(&[256, 256, 256])), [false, false]);
    assert_eq!(choices(Work::assigning(&[0, 0, 0])), [false, false]);
    assert_eq!(choices(Work::packing(100_000, 10)), [false, false]);
}

#[cfg(feature = "cpu")]
#[test]
fn a_device_without_room_for_the_input_does_not_fit() {
    let device = Device::cpu().unwrap().with_memory_limit(1 << 30);
    assert!(Work::ranking(1000, 1).fits(&device) && !Work::ranking(100_000_000, 1).fits(&device));
}
