//! Tuning constants for batched searches, which run in waves with a cube for each search.

use crate::Device;
use crate::algorithms::distances::SearchGraph;

/// The searches that it takes to fill the device. `routes-maze`: 154 ms, as with all 10,000 at once, against 226
/// with 2,000.
fn wave_cubes(device: &Device) -> usize {
    device.cpu_or_gpu(8 * device.host_threads(), 4096)
}

/// The most searches in a wave, if each takes `bytes`. Small searches may outnumber those that fill the device.
pub(super) fn wave_slots(device: &Device, bytes: u64) -> usize {
    wave_cubes(device).max((device.cpu_or_gpu(16 << 20, 1 << 30) / bytes).min(1 << 15) as usize)
}

/// The units per cube in a wave of `searches`. A software adapter pays for idle units too.
pub(super) fn wave_units(device: &Device, searches: usize) -> usize {
    match searches {
        _ if device.info().software => 16,
        few if 4 * few < wave_cubes(device) => 256,
        // `routes-maze`: 146 ms, against 230 with 32, 154 with 64 and 168 with 256.
        _ => 128,
    }
}

/// The edge counts below which a bucket is thin, and above which it is crowded.
pub(super) fn wave_bucket(device: &Device) -> (u32, u32) {
    // Edges per unit. On the CPU, with 4,096, `routes-maze` gains a tenth and Chicago's roads lose a third. On a GPU
    // `routes-maze` takes 169 ms with 16, 146 with 64 and 138 with 256, and more slows short searches.
    let thin = device.cpu_or_gpu(1024, 128) * device.shape().units as u32;
    (thin, 4 * thin)
}

/// The units per cube that traces a path.
pub(super) fn trace_units(incoming: &SearchGraph) -> usize {
    if incoming.edges > 8 * incoming.vertices { 256 } else { 32 }
}

/// The most searches that take the whole device in turn, rather than a cube each. The two methods break even at about
/// 130 searches on R-MAT 19, and 25 on a grid of 2048 × 2048.
pub(super) fn few_searches(problem: &SearchGraph) -> usize {
    match problem.edges {
        ..1_000_000 => 0,
        edges if edges > 8 * problem.vertices => wave_cubes(problem.device()) / 32,
        _ => wave_cubes(problem.device()) / 256,
    }
}
