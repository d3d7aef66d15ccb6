//! The constants that speed depends on, for cubes of one unit (the CPU) and of many (GPUs).
//!
//! GPU times are from an H200 and, unless they name a workload, for a PageRank iteration on R-MAT 22.

pub(crate) mod assign;
pub(crate) mod distances;
mod join;
mod knapsack;
mod matching;
pub(crate) mod multi_assign;
mod pagerank;

use tutte_kernels::distances::near_far::SearchShape;
use tutte_kernels::tile::CubeShape;

pub(crate) use self::join::JoinTuning;
pub(crate) use self::knapsack::KnapsackTuning;
pub(crate) use self::matching::{MatchTuning, REGION_ROUNDS, REGION_WORTHY_PART};
pub(crate) use self::pagerank::RankTuning;
use crate::distances::Problem;
use crate::{Device, Limits};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// The items of a tile for each unit. A tile has at least 2,048, which the error bound relies on.
    pub items: usize,
    /// The same for a radix sort.
    pub sort_items: usize,
    /// The bits that a pass of a radix sort takes.
    pub sort_bits: u32,
    /// The logarithm of the entries in a piece of a hub's row.
    pub piece_log: u32,
    /// The logarithm of the most entries of a row that one unit adds before more units share it.
    pub lane_entries_log: u32,
    /// The entries that a cube adds in one task.
    pub task_entries: usize,
    /// The edges visited between two looks by the host: some tens of milliseconds of work.
    pub edges_per_look: u64,
    /// The cubes of a near-far search. [`SearchShape`] explains the rest.
    pub search_cubes: usize,
    ring: usize,
    ring_work: u32,
    least_share: usize,
    bucket_edges: (u32, u32),
    pulled_at_once: (usize, usize),
    /// The searches that it takes to fill the device with a cube each.
    wave_cubes: usize,
    /// A wave has more searches than that for as long as their slots stay within this.
    wave_bytes: u64,
    /// The loop iterations of a search between two looks by the host.
    pub wave_budget: u64,
    /// For each unit, the edges below which a search's bucket is thin.
    wave_thin: u32,
}

/// The kernels' [`Growth`](tutte_kernels::assign::forest::Growth) explains these.
pub(crate) struct ForestTuning {
    pub rows: usize,
    pub lanes: usize,
    pub overlapped: usize,
    pub swept_part: usize,
    pub admitted: u32,
}

const CPU: Tuning = Tuning {
    items: 4096,
    // A tile must be far longer than its row of the table of digits.
    sort_items: 1 << 17,
    // Two passes for a million vertices. From 7 to 11 bits, the times differ by less than their noise.
    sort_bits: 10,
    piece_log: 12,
    lane_entries_log: 12,
    task_entries: 1 << 15,
    edges_per_look: 1 << 26,
    search_cubes: 64,
    ring: 4096,
    ring_work: 1 << 14,
    least_share: 64,
    // From 2^14 to 2^17 makes no clear difference.
    bucket_edges: (1 << 15, 1 << 20),
    pulled_at_once: (2, 2),
    // For each thread.
    wave_cubes: 8,
    wave_bytes: 16 << 20,
    wave_budget: 1 << 20,
    // With 4,096, `routes-maze` gains a tenth and Chicago's roads lose a third.
    wave_thin: 1024,
};

const GPU: Tuning = Tuning {
    items: 8,
    // The most that fits 32 KiB of shared memory. An odd number also avoids bank conflicts.
    sort_items: 7,
    sort_bits: 4,
    // 0.65 ms, against 0.70 with 10. More would overrun `Sum::add_few`.
    piece_log: 12,
    // 0.61 ms, against 0.63 with 3 and 0.65 with 4.
    lane_entries_log: 2,
    // From 1,024 to 4,096 makes 2% of difference; 16,384 costs 5%.
    task_entries: 2048,
    edges_per_look: 1 << 32,
    search_cubes: 1024,
    ring: 1024,
    // `sssp-grid`: 29 ms with 16 or 48, and 35 with 200.
    ring_work: 32,
    // `sssp-grid`: 30 ms, against 37 with 64.
    least_share: 16,
    // `sssp-rmat22`: 7.0 ms, against 7.8 from 2^18 and 9.2 from 2^16.
    bucket_edges: (1 << 20, 1 << 24),
    // `bfs-rmat22`: a tenth to a quarter faster than one at a time. From 4 to 16 for the rest makes no clear difference.
    pulled_at_once: (4, 8),
    // `routes-maze`: 154 ms, as with all 10,000 at once, against 226 with 2,000.
    wave_cubes: 4096,
    wave_bytes: 1 << 30,
    wave_budget: 1 << 16,
    // `routes-maze`: 169 ms with 16, 146 with 64 and 138 with 256. More costs short searches.
    wave_thin: 128,
};

impl Tuning {
    pub fn for_units(units: usize) -> Self {
        if units > 1 {
            return Self { items: GPU.items.max(2048 / units), ..GPU };
        }
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        Self { wave_cubes: CPU.wave_cubes * threads, ..CPU }
    }

    /// The most searches in a wave, if each takes `bytes`.
    pub fn wave_slots(&self, bytes: u64) -> usize {
        self.wave_cubes.max((self.wave_bytes / bytes).min(1 << 15) as usize)
    }

    /// The units of each cube in a wave of so many searches. A software adapter pays for idle units too.
    pub fn wave_units(&self, searches: usize, software: bool) -> usize {
        match searches {
            _ if software => 16,
            few if 4 * few < self.wave_cubes => 256,
            // `routes-maze`: 146 ms, against 230 with 32, 154 with 64 and 168 with 256.
            _ => 128,
        }
    }

    /// The edges of a thin and of a crowded bucket.
    pub fn wave_bucket(&self, units: usize) -> (u32, u32) {
        let thin = self.wave_thin * units as u32;
        (thin, 4 * thin)
    }

    /// The units that read a path back.
    pub fn trace_units(&self, incoming: &Problem) -> usize {
        if incoming.edges > 8 * incoming.vertices { 256 } else { 32 }
    }

    /// Up to how many searches take the whole device in turn, rather than a cube each. The two take equally
    /// long for about 130 searches on R-MAT 19, and 25 on a grid of 2048 × 2048.
    pub fn few_searches(&self, problem: &Problem) -> usize {
        match problem.edges {
            ..1_000_000 => 0,
            edges if edges > 8 * problem.vertices => self.wave_cubes / 32,
            _ => self.wave_cubes / 256,
        }
    }

    /// The units of a cube for an assignment whose longer side is `columns`, and the columns that each
    /// takes at a time. A step is then one round of loads, as far as a cube is wide.
    pub fn assign_shape(&self, columns: usize, device: &Device) -> (usize, usize) {
        let Limits { units, plane, .. } = device.limits();
        if units == 1 {
            return (1, 8);
        }
        // `assign-256x512`: 6% slower with 2 at a time, and a third slower with half the units.
        let lanes = if columns <= plane.max(32) { 1 } else { 4 };
        let wanted = columns.div_ceil(lanes).next_power_of_two().max(plane);
        (if device.info().software { (columns / 64).next_power_of_two().max(16) } else { wanted }, lanes)
    }

    /// Whether so many assignments with this shorter side take the whole device in turn. One of 512 rows takes
    /// a cube 8 to 58 ms and the device 10 to 29; one of 1,023 takes a cube 22 to 243 ms and the device 12 to 50.
    pub fn grows_forests(&self, problems: usize, rows: usize, device: &Device) -> bool {
        device.limits().units > 1 && problems * 768 <= rows
    }

    /// For a forest over so many rows.
    pub fn forest_shape(&self, units: usize, rows: usize) -> ForestTuning {
        ForestTuning {
            // `assign-uniform4096`: 14 ms, against 14 with 8 and 16 with 32.
            rows: units.min(16),
            lanes: units.min(4),
            // Within a tenth of 2.
            overlapped: 4,
            // `assign-euclid4096`: 109 ms, against 147 with 16 and 183 with 32.
            swept_part: 8,
            // About 128 rows a round. `assign-uniform16384`: 133 ms, against 130 with 64 and 373 with all.
            admitted: (128 * units).div_ceil(rows.max(1)) as u32,
        }
    }

    /// The bytes of the matrices that a multidimensional assignment makes and solves at a time: enough to
    /// fill a GPU, or to stay in a CPU's cache.
    pub fn multi_piece_bytes(&self, device: &Device) -> u64 {
        if runs_on_the_host(device) { 16 << 20 } else { 4 << 30 }
    }

    /// The sums in one launch of its min-plus product: some tens of milliseconds of work.
    pub fn multi_launch_sums(&self, device: &Device) -> usize {
        if runs_on_the_host(device) { 1 << 29 } else { 1 << 36 }
    }

    pub fn search_shape(&self, cube: CubeShape) -> SearchShape {
        let Self { ring, ring_work, least_share, bucket_edges, pulled_at_once, .. } = *self;
        // `sssp-rmat22`: 4.0 ms, against 5.9 with none. It shrinks with a cube, as shared memory does.
        let outbox = if cube.units == 1 { 2048 } else { 8 * cube.units };
        SearchShape { cube, ring, ring_work, least_share, bucket_edges, outbox, pulled_at_once }
    }

    /// For kernels that may take long over each item, so that a unit has only one. A tile is at most 256.
    pub fn uneven_shape(&self, device: &Device) -> CubeShape {
        let CubeShape { units, plane, .. } = device.shape();
        CubeShape::new(units, plane, if units == 1 { 256 } else { 1 })
    }

    /// For a merge that keeps so many lists of i64 in shared memory, of which there are 32 KiB. An odd
    /// number of items avoids bank conflicts. Hard knapsacks take 4% longer with 3 than with 5 on CUDA, and up to
    /// 7% less on wgpu.
    pub fn merge_shape(&self, device: &Device, lists: usize) -> CubeShape {
        let CubeShape { units, plane, .. } = device.shape();
        let items = if units == 1 {
            2048 / lists
        } else if lists == 1 {
            11
        } else {
            5
        };
        CubeShape::new(units, plane, items)
    }

    pub fn sort_shape(&self, shape: CubeShape) -> CubeShape {
        CubeShape::new(shape.units, shape.plane, self.sort_items)
    }
}

fn runs_on_the_host(device: &Device) -> bool {
    device.limits().units == 1 || device.info().software
}
