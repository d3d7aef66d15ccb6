//! Tuning that depends only on the device. Each algorithm keeps its own constants in its `tuning` module.
//!
//! GPU times in those modules are from an H200 unless they name another card.

use tutte_kernels::device::tile::CubeShape;

use super::Device;

impl Device {
    /// Picks between the value for cubes of one unit, which the CPU has, and the value for cubes of many.
    pub(crate) fn cpu_or_gpu<T>(&self, cpu: T, gpu: T) -> T {
        if self.limits().units == 1 { cpu } else { gpu }
    }

    /// Whether it is the CPU or a software adapter.
    pub(crate) fn runs_on_the_host(&self) -> bool {
        self.limits().units == 1 || self.info().software
    }

    pub(crate) fn host_threads(&self) -> usize {
        self.open.threads
    }

    /// The items of a tile for each unit. A tile has at least 2,048, which PageRank's error bound relies on.
    pub(super) fn items(&self) -> usize {
        self.cpu_or_gpu(4096, (2048 / self.limits().units).max(8))
    }

    /// The usual shape, with so many items for each unit.
    pub(crate) fn shape_of(&self, items: usize) -> CubeShape {
        let CubeShape { units, plane, .. } = self.shape();
        CubeShape::new(units, plane, items)
    }

    /// For kernels that may take long over each item, so that a GPU's unit has only one. A tile is at most 256.
    pub(crate) fn uneven_shape(&self) -> CubeShape {
        self.shape_of(self.cpu_or_gpu(256, 1))
    }

    /// The cubes that fill the device, for a launch that shares its work equally among them.
    pub(crate) fn resident_cubes(&self) -> usize {
        self.cpu_or_gpu(64, 1024)
    }

    /// The edges to visit between two polls by the host: some tens of milliseconds of work.
    pub(crate) fn edges_per_poll(&self) -> u64 {
        self.cpu_or_gpu(1 << 26, 1 << 32)
    }

    /// The loop iterations of a launch that can be resumed. It may overrun them by as many again.
    pub(crate) fn wave_budget(&self) -> u32 {
        self.cpu_or_gpu(1 << 20, 1 << 16).min(self.limits().launch_budget / 2) as u32
    }
}
