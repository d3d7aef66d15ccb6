//! Maps of cells, searched with no edge list.

use std::fmt;

use tutte_kernels::graph::grid::{self, BLOCKED, CostWordsLaunch, DIRECTIONS};

use crate::device::{Buffer, run};
use crate::graph::Derived;
use crate::ops::{find, gather, read_at, read_bounds};
use crate::{Device, Element, Error, Result, Tensor};

/// The cells that one move can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Neighbours {
    /// Up, down, left and right.
    Four,
    /// The diagonals too, where both cells beside the move are open: no corner is cut.
    Eight,
}

/// A map of cell costs on a device, for [`routes`](crate::routes()) and
/// [`distance_matrix`](crate::distance_matrix()).
///
/// A move costs what the cell that it enters does, times √2 if it is diagonal. A cost of zero or
/// infinity blocks its cell, so a mask of ones and zeros is a grid. Cell (x, y) is in column x and row
/// y, and is the vertex `y × width + x`. Clones share the memory.
///
/// ```
/// use tutte::{Device, Grid, Neighbours, RouteOptions, Tensor, route};
///
/// let costs = Tensor::from_shape(&Device::auto()?, &[2, 3], &[1u32, 9, 1, /* row 1 */ 1, 2, 1])?;
/// let grid = Grid::new(&costs, Neighbours::Four)?;
/// let found = route(&grid, grid.cell(0, 0)?, grid.cell(2, 0)?, &RouteOptions::<u32>::default())?;
/// assert_eq!((found.cost, found.path), (Some(5), Some(vec![0, 3, 4, 5, 2])));
/// # Ok::<(), tutte::Error>(())
/// ```
#[derive(Clone)]
pub struct Grid {
    width: usize,
    height: usize,
    neighbours: Neighbours,
    pub(crate) costs: Buffer,
    /// As [`tutte_kernels::graph::grid`] describes them.
    pub(crate) moves: Buffer,
    /// What each direction adds to a cell's number, modulo 2³².
    pub(crate) steps: Buffer,
    pub(crate) derived: Derived,
}

impl Grid {
    /// The most cells that a grid may have, which is more than 23,000 × 23,000.
    pub const MAX_CELLS: usize = (1 << 29) - 1;

    /// Builds a grid from a `[height, width]` tensor of costs, none negative or NaN.
    pub fn new<W: Element>(costs: &Tensor<W>, neighbours: Neighbours) -> Result<Self> {
        let &[height, width] = costs.shape() else {
            return Err(costs.wrong_shape("the grid's cost tensor", "[height, width]".to_owned()));
        };
        Error::at_most("cells", costs.len(), Self::MAX_CELLS)?;
        let (device, view) = (costs.device(), costs.view());
        device.exclusive(|| {
            let costs = read_bounds("the cost of the cell in row and column", &view)?;
            let (magnitude, infinite) =
                costs.element().infinite_word().map_or((u32::MAX, 0), |word| (i32::MAX as u32, word));
            let each = costs.element().size() / 4;
            let words = CostWordsLaunch::new(
                costs.words()?.arg(),
                each,
                magnitude,
                infinite,
                width as u32,
                height as u32,
            );
            let moves = Buffer::indices(device, costs.len())?;
            let directions = if neighbours == Neighbours::Eight { 8 } else { 4 };
            run!(device, moves.tiles(), grid::list_moves(words, moves.arg(), directions, device.shape()))?;
            let steps = Buffer::from_slice(device, &DIRECTIONS.map(|(x, y)| (y * width as i32 + x) as u32))?;
            Ok(Self { width, height, neighbours, costs, moves, steps, derived: Derived::default() })
        })
    }

    /// The cells in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The cells that one move can reach.
    pub fn neighbours(&self) -> Neighbours {
        self.neighbours
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.costs.device()
    }

    /// The vertex in column `x` and row `y`, which must be on the map.
    pub fn cell(&self, x: usize, y: usize) -> Result<u32> {
        let Self { width, height, .. } = *self;
        if x >= width || y >= height {
            return Err(Error::OffTheMap { x, y, width, height });
        }
        Ok((y * width + x) as u32)
    }

    /// The column and the row of a vertex.
    pub fn position(&self, cell: u32) -> (usize, usize) {
        (cell as usize % self.width.max(1), cell as usize / self.width.max(1))
    }

    /// Refuses the first of `cells` that is blocked.
    pub(crate) fn require_open(&self, what: &'static str, cells: &Buffer) -> Result<()> {
        let Some(position) = find(&gather(&self.moves, cells)?, BLOCKED.into())? else {
            return Ok(());
        };
        let (x, y) = self.position(read_at::<u32>(cells, position)?);
        Err(Error::Blocked { what, position, x, y })
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({} × {} on {})", self.width, self.height, self.device().id())
    }
}
