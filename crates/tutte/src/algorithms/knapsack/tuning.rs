//! The constants of knapsack and subset sum. The unit of cost is the time to update one cell of a table for one item.

use tutte_kernels::device::tile::CubeShape;

use crate::Device;

#[derive(Clone, Copy)]
pub(crate) struct KnapsackTuning {
    /// The items that one launch adds to a table.
    pub group: usize,
    /// The most cells that a unit updates in one launch.
    pub table_items: usize,
    /// The cells filled between two polls by the host: some tens of milliseconds of work.
    pub cells_per_poll: usize,
    /// A problem is split in half if its table and stored choices take more bytes than this.
    pub choice_bytes: u64,
    /// The most bytes for one row of all the problems in a wave, which should stay in the cache.
    pub wave_row_bytes: u64,
    /// The most numbers of an inner list, and the logarithm of the most sums of a piece.
    pub inner_numbers: usize,
    pub piece_log: u32,
    join_items: usize,
    /// The cost of an item of a table, beside its cells.
    pub row_cost: f64,
    /// The cost of a number in one word of a row of bits.
    pub word_cost: f64,
    /// The fixed cost of one step over a list of states: its launches and its read.
    pub step_cost: f64,
    /// The cost of each state in a step.
    pub state_cost: f64,
    /// The cost of each sum with two lists, and with four.
    pub sum_cost: f64,
    pub joined_sum_cost: f64,
}

const CPU: KnapsackTuning = KnapsackTuning {
    group: 2,
    table_items: 4096,
    cells_per_poll: 1 << 25,
    choice_bytes: 64 << 20,
    wave_row_bytes: 1 << 20,
    inner_numbers: 22,
    piece_log: 17,
    join_items: 4096,
    row_cost: 2e3,
    word_cost: 1.5,
    step_cost: 1e5,
    state_cost: 16.0,
    sum_cost: 12.0,
    joined_sum_cost: 24.0,
};

const GPU: KnapsackTuning = KnapsackTuning {
    group: 4,
    table_items: 4,
    cells_per_poll: 1 << 34,
    choice_bytes: 1 << 30,
    wave_row_bytes: 16 << 20,
    inner_numbers: 22,
    piece_log: 24,
    join_items: 4,
    row_cost: 5e5,
    word_cost: 3.0,
    step_cost: 1e7,
    state_cost: 25.0,
    sum_cost: 11.0,
    joined_sum_cost: 18.0,
};

impl KnapsackTuning {
    pub fn new(device: &Device) -> Self {
        if device.runs_on_the_host() { CPU } else { GPU }
    }

    pub fn join_shape(&self, device: &Device) -> CubeShape {
        let CubeShape { units, plane, items, .. } = device.shape();
        CubeShape::new(units, plane, items.min(self.join_items))
    }
}
