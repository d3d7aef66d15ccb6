//! The constants of the centralities that search from many sources.

use crate::{Device, Graph};

/// Components whose sizes lie within this factor are searched together.
pub(super) const SIZE_CLASS: u32 = 8;

/// The least sources of one search on the whole device. With fewer, each gets a search of its own in a batch.
pub(super) const SHARED_SEARCH: usize = 8;

/// The most columns in a batch. The CPU's should stay in its caches, and give each thread several. A launch may pass over the
/// edges of all, which must not outlast a watchdog.
pub(super) fn most_columns(graph: &Graph) -> usize {
    let (device, vertices, threads) =
        (graph.device(), graph.vertex_count().max(1), graph.device().host_threads());
    let cpu = ((1 << 18) / vertices).clamp(1, 1024).next_multiple_of(threads);
    let gpu = if device.limits().watchdog {
        (1 << 25) / (vertices + graph.edge_count())
    } else {
        (1 << 28) / vertices
    };
    device.cpu_or_gpu(cpu, gpu.clamp(1, if device.info().software { 256 } else { 4096 }))
}

/// The units of a sweep's cube. A software adapter pays for idle units too.
pub(super) fn sweep_units(device: &Device) -> usize {
    if device.info().software { 16 } else { device.limits().units }
}

/// The units that share a row.
pub(super) fn row_lanes(graph: &Graph) -> usize {
    let lanes = if graph.edge_count() > 8 * graph.vertex_count() { 8 } else { 2 };
    lanes.min(graph.device().shape().units)
}

/// The cubes that share a column, and the most vertices of a level that one of them takes alone.
pub(super) fn column_cubes(
    device: &Device,
    columns: usize,
    vertices: usize,
    groups: usize,
) -> (usize, usize) {
    let filling =
        if device.runs_on_the_host() { device.host_threads() } else { 4 * device.resident_cubes() } / columns;
    let narrow = device.cpu_or_gpu(4096, 8 * groups);
    if filling <= if device.runs_on_the_host() { 1 } else { 8 } || vertices <= narrow {
        return (1, u32::MAX as usize);
    }
    // A cube's share of a wide level must fit the launch, although each of its rows may be long.
    let most_each = groups * (device.limits().launch_budget as usize / 4096).max(1);
    (filling.max(vertices.div_ceil(most_each)), narrow)
}
