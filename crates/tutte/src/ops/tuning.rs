//! The constants of the operators.

use tutte_kernels::device::tile::CubeShape;
use tutte_kernels::ops::number::Operation;
use tutte_kernels::ops::reduce::Reduction;

use crate::{Device, ElementType};

/// The most columns that one sparse product takes side by side.
pub(super) const MOST_COLUMNS: usize = 16;

/// Whether a product that could follow the merge path should. `spmv-uniform22` then takes 0.99 ms in place of 1.17, but short rows
/// lose: `spmv-grid` would take 0.25 ms in place of 0.23. A processor always gains by reading the rows in their order.
pub(crate) fn takes_merge_path(device: &Device, rows: usize, entries: usize) -> bool {
    device.cpu_or_gpu(true, entries > 8 * rows)
}

/// `spmv-rmat22` takes 4% longer with 8 items, and `spmv-uniform22` 1% less. On the CPU a sum is as long as a hub's piece.
pub(super) fn merge_path_shape(device: &Device) -> CubeShape {
    device.shape_of(device.cpu_or_gpu(4096, 4))
}

/// The cubes that share up to so many entries or edges of a frontier. Each may cost a unit a search of its rows.
pub(super) fn advance_cubes(device: &Device, items: usize) -> usize {
    let most_each = device.shape().units * (device.limits().launch_budget as usize / 64).max(1);
    device.uneven_shape().tiles(items).min(2 * device.resident_cubes()).max(items.div_ceil(most_each)).max(1)
}

/// The most vertices, and the most edges, of a frontier that one cube takes alone. A wide round costs four launches.
pub(super) fn narrow_frontier(device: &Device) -> u32 {
    device.cpu_or_gpu(1 << 14, 16 * device.shape().units as u32)
}

pub(super) const WIDE_ROUNDS_PER_POLL: u64 = 8;

/// The elements that one level of a reduction makes into one. A column is cut short, so that its neighbours stay in the cache.
pub(super) fn reduction_chunk(device: &Device, stride: usize) -> usize {
    if stride == 1 { device.cpu_or_gpu(256, 4096) } else { 64 }
}

/// How a launch reduces chunks of `len` elements that are `stride` apart.
pub(super) fn reduction(
    device: &Device,
    len: usize,
    stride: usize,
    operation: Operation,
    is_checked: bool,
) -> Reduction {
    let lanes = match len {
        _ if stride != 1 => 1,
        ..32 => 1,
        32..2048 => 32,
        _ => usize::MAX,
    };
    let cube = device.shape_of(device.cpu_or_gpu(16, 1));
    Reduction { operation, is_checked, lanes: lanes.min(cube.units), is_across: stride != 1, cube }
}

/// The shape of a scan of `all` elements in lines of `len`, its chunk, and whether a chunk is one unit's.
pub(super) fn scan_shape(
    device: &Device,
    element: ElementType,
    len: usize,
    all: usize,
) -> (CubeShape, usize, bool) {
    // A tile takes half of the shared memory.
    let tiled = device.shape_of(64 / element.size());
    match device.cpu_or_gpu(true, len < 128 && len < all) {
        true => (device.shape_of(device.cpu_or_gpu(16, 1)), 1024, true),
        false => (tiled, tiled.tile(), false),
    }
}

/// The chunks by which to find the `k` greatest of `len`, unless a sort is as quick. With √(len ÷ k) in each, there are
/// as many chunks as candidates.
pub(super) fn top_k_chunk(device: &Device, [rows, len]: [usize; 2], k: usize) -> Option<usize> {
    let is_worth = k > 0 && len >= 16 * k && !is_sorted_by_counting(device, len, rows * len);
    is_worth.then(|| (len / k).isqrt().min(4096))
}

/// For a merge that keeps so many lists of i64 in shared memory, of which there are 32 KiB. An odd
/// number of items avoids bank conflicts. Hard knapsacks take 4% longer with 3 than with 5 on CUDA, and up to
/// 7% less on wgpu.
pub(crate) fn merge_shape(device: &Device, lists: usize) -> CubeShape {
    device.shape_of(device.cpu_or_gpu(2048 / lists, if lists == 1 { 11 } else { 5 }))
}

/// Whether lines of `len` keys, `all` in all, are sorted by comparing every pair. That is one launch, where a radix sort
/// takes a dozen.
pub(super) fn is_sorted_by_counting(device: &Device, len: usize, all: usize) -> bool {
    if device.runs_on_the_host() { len <= 48 } else { len <= 256 || (len <= 4096 && len * all <= 1 << 28) }
}

/// The tile of a radix sort, and the bits that a pass takes.
pub(super) fn sort_shape(device: &Device) -> (CubeShape, u32) {
    // On the CPU a tile must be far longer than its row of the table of digits. From 7 to 11 bits, the times differ
    // by less than their noise. A GPU's tile is the most that fits its shared memory.
    let (items, bits) = device.cpu_or_gpu((1 << 17, 10), (12, 8));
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
