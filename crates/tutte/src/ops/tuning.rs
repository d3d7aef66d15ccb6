//! The constants of the operators.

use tutte_kernels::device::tile::CubeShape;

use crate::Device;

/// For a merge that keeps so many lists of i64 in shared memory, of which there are 32 KiB. An odd
/// number of items avoids bank conflicts. Hard knapsacks take 4% longer with 3 than with 5 on CUDA, and up to
/// 7% less on wgpu.
pub(crate) fn merge_shape(device: &Device, lists: usize) -> CubeShape {
    device.shape_of(device.cpu_or_gpu(2048 / lists, if lists == 1 { 11 } else { 5 }))
}

/// The tile of a radix sort, and the bits that a pass takes.
pub(super) fn sort_shape(device: &Device) -> (CubeShape, u32) {
    // On the CPU a tile must be far longer than its row of the table of digits. From 7 to 11 bits, the times differ
    // by less than their noise. A GPU's tile is the most that fits its shared memory.
    let (items, bits) = device.cpu_or_gpu((1 << 17, 10), (7, 4));
    (device.shape_of(items), bits)
}

/// How the rows of a sparse matrix are shared out. Times are of a PageRank iteration on R-MAT 22.
pub(super) struct RowTuning {
    /// The logarithm of the entries in a piece of a hub's row.
    pub piece_log: u32,
    /// The logarithm of the most entries of a row that one unit adds before more units share it.
    pub lane_entries_log: u32,
    /// The entries that a cube adds in one task.
    pub task_entries: usize,
}

impl RowTuning {
    pub fn new(device: &Device) -> Self {
        let gpu = Self {
            // 0.65 ms, against 0.70 with 10. More would overrun `Sum::add_few`.
            piece_log: 12,
            // 0.61 ms, against 0.63 with 3 and 0.65 with 4.
            lane_entries_log: 2,
            // From 1,024 to 4,096 makes 2% of difference; 16,384 costs 5%.
            task_entries: 2048,
        };
        device.cpu_or_gpu(Self { lane_entries_log: 12, task_entries: 1 << 15, ..gpu }, gpu)
    }
}
