//! Tuning constants for SSSP and BFS on the whole device.

use tutte_kernels::algorithms::distances::near_far::SearchShape;

use crate::Device;

/// Below this mean degree, a bottom-up step saves too little to pay for the reversed edges.
pub(super) const PULL_DEGREE: usize = 8;

/// A BFS level is pulled if over 1/`PULL_PART` of all edges leave it. On R-MAT 22, the times with 8 to 32 are within
/// about a tenth.
pub(super) const PULL_PART: usize = 16;

/// The rounds before the host first polls, and the most between two polls. A search of a small-world graph seldom needs
/// many more than the first.
pub(super) const ROUNDS_PER_POLL: (u32, u32) = (16, 256);

/// The mask method's rounds before the host first polls, and the most between two polls.
pub(super) const MASK_ROUNDS_PER_POLL: (u32, u64) = (4, 64);

pub(super) fn search_shape(device: &Device) -> SearchShape {
    let cube = device.shape();
    let cpu = SearchShape {
        cube,
        is_resumed: false,
        ring: 4096,
        ring_work: 1 << 14,
        least_share: 64,
        // From 2^14 to 2^17 makes no clear difference.
        bucket_edges: (1 << 15, 1 << 20),
        // `sssp-uniform22`, small, on one thread: 273 ms with neither, 205 with the first, and 102 with both.
        heeds_growth: true,
        fetched: 16,
        far_buffer: 2048,
        pulled_at_once: (2, 2),
    };
    let gpu = SearchShape {
        cube,
        is_resumed: false,
        ring: 1024,
        // `sssp-grid`: 29 ms with 16 or 48, and 35 with 200.
        ring_work: 32,
        // `sssp-grid`: 30 ms, against 37 with 64.
        least_share: 16,
        // `sssp-rmat22`: 7.0 ms, against 7.8 from 2^18 and 9.2 from 2^16.
        bucket_edges: (1 << 20, 1 << 24),
        heeds_growth: false,
        fetched: 0,
        // `sssp-rmat22`: 4.0 ms, against 5.9 with none. It shrinks with a cube, as shared memory does.
        far_buffer: 8 * cube.units,
        // `bfs-rmat22`: a tenth to a quarter faster than one edge at a time. For the second number, 4 to 16 makes no
        // clear difference.
        pulled_at_once: (4, 8),
    };
    device.cpu_or_gpu(cpu, gpu)
}

/// The cubes that share a round. The CPU's threads take them in turn, so that they end together.
pub(super) fn search_cubes(device: &Device) -> usize {
    device.cpu_or_gpu(16 * device.host_threads(), 0).max(device.resident_cubes())
}
