//! The constants of batched and of local PageRank.

use tutte_kernels::device::tile::CubeShape;

use crate::Device;
use crate::device::MAX_ELEMENTS;

#[derive(Clone, Copy)]
pub(super) struct RankTuning {
    /// The lanes of a vector of columns. `batch_cube.items` is the vertices that a unit updates.
    pub batch_lanes: usize,
    pub batch_cube: CubeShape,
    /// The cubes that it takes to fill the device with walks.
    pub walk_cubes: usize,
    /// What a walk's step or an edge's push costs, in edges of a power step. Two cores take 70 to 85 ns for one, and 0.5 for the other.
    pub step_cost: f64,
    /// The most edges out of one frontier of pushes, which kernels count in 32 bits.
    pub frontier_edges: usize,
}

impl RankTuning {
    pub fn new(device: &Device) -> Self {
        let CubeShape { units, plane, .. } = device.shape();
        let (batch_lanes, items) = if units == 1 { (16, 256) } else { (4, 64) };
        let walk_cubes = if device.runs_on_the_host() {
            device.cpu_or_gpu(8 * device.host_threads(), 32).min(32)
        } else {
            2048
        };
        Self {
            batch_lanes,
            batch_cube: CubeShape::new(units, plane, items),
            walk_cubes,
            step_cost: device.cpu_or_gpu(100.0, 12.0),
            frontier_edges: MAX_ELEMENTS,
        }
    }
}
