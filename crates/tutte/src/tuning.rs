//! The constants that speed depends on, for cubes of one unit (the CPU) and of many (GPUs).

use tutte_kernels::tile::CubeShape;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuning {
    /// The items of a tile for each unit.
    pub items: usize,
    /// The same for a radix sort.
    pub sort_items: usize,
    /// The most bits that a pass of a radix sort takes.
    pub sort_bits: u32,
    /// The logarithm of the entries in a piece of a hub's row.
    pub piece_log: u32,
    /// The logarithm of the most entries of a row that one unit adds before more units share it.
    pub lane_entries_log: u32,
    /// The entries that a cube adds in one task.
    pub task_entries: usize,
    /// The edges visited between two looks by the host.
    pub edges_per_look: u64,
}

const CPU: Tuning = Tuning {
    items: 4096,
    sort_items: 1 << 17,
    sort_bits: 10,
    piece_log: 12,
    lane_entries_log: 12,
    task_entries: 1 << 15,
    edges_per_look: 1 << 26,
};

const GPU: Tuning = Tuning {
    items: 8,
    sort_items: 7,
    sort_bits: 4,
    piece_log: 12,
    lane_entries_log: 2,
    task_entries: 2048,
    edges_per_look: 1 << 32,
};

impl Tuning {
    pub fn for_units(units: usize) -> Self {
        let mut t = if units == 1 { CPU } else { GPU };
        let e = |n: &str| std::env::var(n).ok().map(|v| v.parse::<usize>().unwrap()); // EXPERIMENT
        if let Some(v) = e("T_PIECE") {
            t.piece_log = v as u32;
        } // EXPERIMENT
        if let Some(v) = e("T_LANE") {
            t.lane_entries_log = v as u32;
        } // EXPERIMENT
        if let Some(v) = e("T_TASK") {
            t.task_entries = v;
        } // EXPERIMENT
        if let Some(v) = e("T_ITEMS") {
            t.items = v;
        } // EXPERIMENT
        if let Some(v) = e("T_BITS") {
            t.sort_bits = v as u32;
        } // EXPERIMENT
        t
    }

    pub fn sort_shape(&self, shape: CubeShape) -> CubeShape {
        CubeShape::new(shape.units, shape.plane, self.sort_items)
    }
}
