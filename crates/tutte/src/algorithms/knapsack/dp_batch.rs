//! Dynamic programming by capacity (Bellman's table) for a batch of problems, a row at a time.

use tutte_kernels::algorithms::knapsack::table::{self, DpBatchLaunch};
use tutte_kernels::device::tile::CubeShape;

use super::context::KnapsackContext;
use super::items::{Item, total_profit};
use crate::call::Outcome;
use crate::device::{Buffer, Portable, run};
use crate::ops::{copy, zeros};
use crate::{ElementType, Error, Result};

/// The greatest capacity that a table may have.
const MAX_TABLE_CAPACITY: usize = 1_000_000_000;

/// The items that a unit goes through in one launch when it reads choices back.
const TRACED_ITEMS: usize = 4096;

/// The size of one problem's table.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub items: usize,
    pub width: usize,
    /// The type of a cell.
    pub element: ElementType,
}

impl Size {
    pub fn new(items: &[Item], capacity: u64) -> Result<Self> {
        Error::at_most("units of capacity in a table", capacity as usize, MAX_TABLE_CAPACITY)?;
        let element =
            if total_profit(items) <= u32::MAX.into() { ElementType::U32 } else { ElementType::I64 };
        Ok(Self { items: items.len(), width: capacity as usize + 1, element })
    }

    pub fn row_bytes(self) -> u64 {
        (self.width * self.element.size()) as u64
    }

    pub fn choice_bytes(self) -> u64 {
        4 * (self.width * self.items.div_ceil(32)) as u64
    }

    /// The bytes of the items, padded to whole groups, with their `taken` flags and the totals.
    pub fn item_bytes(self) -> u64 {
        16 * (self.items as u64 + 8)
    }
}

/// Which items each problem takes, and their total weights and profits.
pub(super) struct TakenItems {
    pub taken: Buffer,
    pub weights: Buffer,
    pub profits: Buffer,
}

/// The items and capacities of a batch of problems, on the device.
pub(super) struct DpBatch<'a> {
    context: &'a KnapsackContext,
    size: Size,
    count: usize,
    profits: Buffer,
    weights: Buffer,
    capacities: Buffer,
}

impl<'a> DpBatch<'a> {
    /// Uploads the problems. `place` maps an item and its position in its list to its column among `size.items`.
    pub fn new(
        context: &'a KnapsackContext,
        size: Size,
        problems: &[(&[Item], u32)],
        place: impl Fn(usize, &Item) -> usize,
    ) -> Result<Self> {
        let (device, count) = (&context.device, size.items.next_multiple_of(context.tuning.group));
        let (mut profits, mut weights) =
            (vec![0i64; problems.len() * count], vec![0u32; problems.len() * count]);
        for (problem, (items, _)) in problems.iter().enumerate() {
            for (at, item) in items.iter().enumerate() {
                let at = problem * count + place(at, item);
                (profits[at], weights[at]) = (item.profit, item.weight.min(size.width as i64) as u32);
            }
        }
        let capacities: Vec<u32> = problems.iter().map(|&(_, capacity)| capacity).collect();
        let capacities = Buffer::from_slice(device, &capacities)?;
        let (profits, weights) =
            (Buffer::from_slice(device, &profits)?, Buffer::from_slice(device, &weights)?);
        Ok(Self { context, size, count, profits, weights, capacities })
    }

    pub fn of_one(context: &'a KnapsackContext, size: Size, items: &[Item]) -> Result<Self> {
        Self::new(context, Size { items: items.len(), ..size }, &[(items, size.width as u32 - 1)], |at, _| at)
    }

    /// Returns each table's last row, and whether the work finished. After an early stop, the rows cover only the items
    /// so far. `progress` turns the share of this table that is done into the share of the call.
    pub fn rows(
        &self,
        choices: Option<&Buffer>,
        progress: impl Fn(f64) -> f64,
    ) -> Result<(Buffer, Outcome<()>)> {
        let Self { context, size: Size { width, element, .. }, count, .. } = *self;
        let (group, cells) = (context.tuning.group, self.capacities.len() * width);
        let device = &context.device.with_units(width.next_power_of_two().max(32));
        let CubeShape { units, plane, items, .. } = device.shape();
        let shape = CubeShape::new(units, plane, items.min(context.tuning.table_items));
        let cubes = self.capacities.len() * shape.tiles(width);
        let mut rows =
            [zeros(&context.device, element, cells)?, Buffer::new(&context.device, element, cells)?];
        let batch = (context.tuning.cells_per_poll / cells).clamp(1, 4096).next_multiple_of(group);
        for start in (0..count).step_by(batch) {
            if let Err(stop) = context.poll(progress(start as f64 / count as f64), start) {
                return Ok((rows[0].clone(), Err(stop)));
            }
            device.exclusive(|| {
                for first in (start..count.min(start + batch)).step_by(group) {
                    let choices = choices.map_or_else(|| self.weights.empty_arg(), Buffer::arg);
                    let [old, new] = &rows;
                    run!(
                        device,
                        cubes,
                        table::add_group(
                            self.arg(),
                            first,
                            old.arg(),
                            new.arg(),
                            choices,
                            shape,
                            old.storage()
                        )
                    )?;
                    rows.swap(0, 1);
                }
                if start + batch < count { device.synchronize() } else { Ok(()) }
            })?;
        }
        Ok((rows[0].clone(), Ok(())))
    }

    /// Solves every problem and traces back its items. Takes one bit of memory per item and capacity.
    pub fn choose(&self, progress: impl Fn(f64) -> f64) -> Outcome<TakenItems> {
        let (device, problems, columns) = (&self.context.device, self.capacities.len(), self.size.items);
        let choices = Buffer::indices(device, problems * self.size.choice_bytes() as usize / 4)?;
        self.rows(Some(&choices), progress)?.1?;
        let shape = device.uneven_shape();
        let cubes = shape.tiles(problems);
        Ok(device.exclusive(|| {
            let (rooms, taken) = (copy(&self.capacities)?, Buffer::indices(device, problems * columns)?);
            let [weights, profits] = [(); 2].map(|()| zeros(device, ElementType::U64, problems));
            let (weights, profits) = (weights?, profits?);
            for first in (0..self.count).step_by(TRACED_ITEMS).rev() {
                let end = self.count.min(first + TRACED_ITEMS);
                run!(
                    device,
                    cubes,
                    table::trace_choices(
                        self.arg(),
                        choices.arg(),
                        first,
                        end,
                        rooms.arg(),
                        taken.arg(),
                        shape
                    )
                )?;
                let end = end.min(columns);
                run!(
                    device,
                    cubes,
                    table::add_up_taken(
                        self.arg(),
                        taken.arg(),
                        first,
                        end,
                        weights.arg(),
                        profits.arg(),
                        shape
                    )
                )?;
            }
            Ok::<_, Error>(TakenItems { taken, weights, profits })
        })?)
    }

    fn arg(&self) -> DpBatchLaunch<Portable> {
        let Self { profits, weights, capacities, .. } = self;
        DpBatchLaunch::new(
            profits.arg(),
            weights.arg(),
            capacities.arg(),
            self.count,
            self.size.width,
            self.context.tuning.group,
        )
    }
}
