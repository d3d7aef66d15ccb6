//! The constants of joins.

use tutte_kernels::device::tile::CubeShape;

use crate::Device;

/// Keys of up to so many words move with their rows.
pub(super) const MOST_MOVED_WORDS: usize = 4;

/// The probes from which it pays to look whether the keys are sorted or dense, and the keys of the index that a first look takes.
pub(super) const LEAST_GLANCING_PROBES: usize = 1 << 16;
pub(super) const GLANCED_KEYS: usize = 256;

/// The most buckets of such an index for each of its rows, and the most rows of one that is probed in any order.
pub(super) const BUCKETS_PER_ROW: usize = 2;
pub(super) const CACHED_ROWS: usize = 1 << 18;

#[derive(Clone, Copy)]
pub(super) struct JoinTuning {
    /// The tile of a pass over hashes, and the most bits that the pass takes.
    pub pass: CubeShape,
    pub pass_bits: u32,
    /// Its tile is the longest partition that a cube sorts. On average a partition is at most three quarters of that.
    pub partition: CubeShape,
    /// The words in a bucket past which a radix sort is quicker than comparing each pair of its keys.
    pub bucket_words: usize,
    /// The logarithm of the partitions that stay in the cache together. Probes need not be ordered among them.
    pub cached_log: u32,
    /// The bits of the partitions by which the probes are never ordered, since a pass with fewer bins writes longer runs.
    pub spared_bits: u32,
    /// The tile of probes whose pairs are written together. It keeps two words for each in shared memory.
    pub runs: CubeShape,
    /// The rows that a cube writes in one task.
    pub task_rows: usize,
    /// The tile of the kernel that counts the rows of cells.
    pub cells: CubeShape,
}

impl JoinTuning {
    pub fn new(device: &Device) -> Self {
        let CubeShape { units, plane, items, .. } = device.shape();
        let shape = |items| CubeShape::new(units, plane, items);
        let (task_rows, cells) = (4 * units * items, shape(8 * items));
        if units == 1 {
            let (pass, partition) = (shape(1 << 17), shape(1 << 14));
            return Self {
                pass,
                pass_bits: 10,
                partition,
                bucket_words: 32,
                cached_log: 2,
                spared_bits: 0,
                runs: shape(items),
                task_rows,
                cells,
            };
        }
        // A pass keeps 8 bytes for each item in shared memory, and 24 more for each unit. On an H100, `join-64m` takes 6.1 ms
        // with the 13 items that fit 32 KiB, 5.4 with 20, and 5.3 with 24 or more. Sparing a bit gains 0.2 ms.
        let fitting = (device.limits().shared_memory / units - 24) / 8;
        let (pass, partition) = (shape(fitting.min(24)), shape(8));
        Self {
            pass,
            pass_bits: units.ilog2(),
            partition,
            bucket_words: 128,
            cached_log: 7,
            spared_bits: 1,
            runs: shape(8),
            task_rows,
            cells,
        }
    }
}
