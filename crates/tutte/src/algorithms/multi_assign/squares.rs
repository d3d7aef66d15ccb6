//! Batched operations on square matrices of quantized costs on one device: copy, linear assignment and min-plus
//! product.

use tutte_kernels::algorithms::multi_assign::BatchShapeLaunch;
use tutte_kernels::algorithms::multi_assign::matrices::{self, MatrixSlotsLaunch, ProductLaunch, band};

use super::tuning;
use crate::call::{Call, Outcome};
use crate::device::{Buffer, Paced, Portable, run};
use crate::tensor::View;
use crate::{
    AssignMethod, AssignOptions, Assignment, CostMatrix, Device, ElementType, Result, Tensor, assign,
};

/// Rows are padded to a multiple of this, which suits the vectors of every device.
const ROW_MULTIPLE: usize = 8;

pub(super) struct SquareMatrices<'a> {
    pub device: &'a Device,
    pub side: usize,
    pub stride: usize,
    /// The width of a vector.
    pub lanes: usize,
    pub call: &'a Call,
}

/// For each triple, `output[x, y] = (base[x, y] + min over z of (left[x, z] + right[z, y])) ÷ divisor`.
pub(super) struct Product<'a> {
    pub triples: &'a Buffer,
    /// Which of a triple's three matrices are the base and the left one.
    pub base: usize,
    pub left: usize,
    pub left_is_transposed: bool,
    pub right: Matrix<'a>,
    pub output: Matrix<'a>,
    pub divisor: i32,
}

/// One matrix for each triple.
#[derive(Clone, Copy)]
pub(super) enum Matrix<'a> {
    Alone(&'a Buffer),
    OfThree(&'a Buffer, usize),
}

impl<'a> Matrix<'a> {
    fn parts(self) -> (&'a Buffer, MatrixSlotsLaunch<Portable>) {
        match self {
            Self::Alone(buffer) => (buffer, MatrixSlotsLaunch::new(0, 1)),
            Self::OfThree(buffer, which) => (buffer, MatrixSlotsLaunch::new(which, 3)),
        }
    }
}

impl<'a> SquareMatrices<'a> {
    pub fn new(device: &'a Device, side: usize, call: &'a Call) -> Self {
        let lanes = if device.shape().units == 1 { 8 } else { 4 };
        Self { device, side, stride: side.next_multiple_of(ROW_MULTIPLE), lanes, call }
    }

    /// The numbers in a matrix.
    pub fn area(&self) -> usize {
        self.side * self.stride
    }

    /// Allocates `count` matrices. The buffer is at least one vector long, since wgpu would not bind a shorter one.
    pub fn allocate(&self, count: usize) -> Result<Buffer> {
        Buffer::new(self.device, ElementType::I32, (count * self.area()).max(ROW_MULTIPLE))
    }

    pub fn upload(&self, words: &[u32]) -> Result<Buffer> {
        let words = if words.is_empty() { &[0; ROW_MULTIPLE] } else { words };
        Ok(Buffer::from_slice(self.device, words)?.reinterpreted(ElementType::I32))
    }

    pub fn download(&self, matrices: &Buffer) -> Result<Vec<u32>> {
        matrices.words()?.to_vec()
    }

    pub fn frame(&self, count: usize) -> BatchShapeLaunch<Portable> {
        BatchShapeLaunch::new(count, self.side, self.stride)
    }

    /// The number of cubes that gives each strip of `count` matrices a unit.
    pub fn cubes(&self, count: usize) -> usize {
        self.cubes_of_rows(count * self.side)
    }

    /// A handle for matrices of another side, on this device and in this call.
    pub fn of_side(&self, side: usize) -> Self {
        Self::new(self.device, side, self.call)
    }

    pub fn cubes_of_rows(&self, rows: usize) -> usize {
        match self.device.shape().units {
            1 => rows,
            units => (rows * self.stride / self.lanes).div_ceil(units),
        }
    }

    /// Each move is the slot that a matrix comes from, and the slot that it goes to.
    pub fn copy(&self, moves: &[[u32; 2]], from: &Buffer, to: &Buffer) -> Result<()> {
        let (list, shape) = (self.upload(moves.as_flattened())?, self.device.shape());
        run!(
            self.device,
            self.cubes(moves.len()),
            matrices::copy_matrices(
                self.lanes,
                self.frame(moves.len()),
                list.arg(),
                from.arg(),
                to.arg(),
                shape
            )
        )
    }

    /// The best matchings of the first `count` matrices, starting from the columns' `prices` if given.
    pub fn solve(
        &self,
        matrices: &Buffer,
        count: usize,
        prices: Option<&Buffer>,
    ) -> Outcome<Assignment<i64>> {
        self.solve_rows(matrices, count, self.side, prices)
    }

    /// The best matchings of `count` matrices with `rows` rows each, starting from the columns' `prices` if given.
    pub fn solve_rows(
        &self,
        matrices: &Buffer,
        count: usize,
        rows: usize,
        prices: Option<&Buffer>,
    ) -> Outcome<Assignment<i64>> {
        let costs = CostMatrix::viewing(View {
            buffer: matrices.clone(),
            start: 0,
            shape: vec![count, rows, self.side],
            strides: vec![rows * self.stride, self.stride, 1],
        })?;
        // The whole-device method suits only a few problems, and would make ties depend on the size of a share.
        let mut options =
            AssignOptions::default().method(AssignMethod::Batched).control(self.call.silent().remaining());
        if let Some(prices) = prices {
            // Only the columns' duals are read.
            let prices = Tensor::new(prices.clone(), &[count, self.side]);
            options = options.warm_start(&prices, &prices);
        }
        let solved = assign(&costs, &options)?;
        // If the assignment was stopped early, stop this call too.
        self.call.check()?;
        Ok(solved)
    }

    /// Prices for a warm start of problems like those that were solved.
    pub fn prices(&self, solved: &Assignment<i64>) -> Result<Buffer> {
        let duals = solved.column_duals.buffer();
        let prices = Buffer::new(self.device, ElementType::I64, duals.len())?;
        let shape = self.device.shape();
        run!(
            self.device,
            prices.tiles(),
            matrices::keep_prices(duals.arg(), self.side, prices.arg(), shape)
        )?;
        Ok(prices)
    }

    pub fn multiply(&self, count: usize, product: &Product<'_>) -> Outcome<()> {
        let (device, shape) = (self.device, self.device.shape());
        let cubes = self.cubes_of_rows(count * self.side.div_ceil(band(shape)));
        let columns = if shape.units == 1 { self.stride } else { shape.units * self.lanes };
        let sums = band(shape) * columns * self.side;
        let most = (tuning::launch_sums(device) / sums.max(1)) as u64;
        let [left_row, left_column] =
            if product.left_is_transposed { [1, self.stride] } else { [self.stride, 1] };
        let mut first = 0;
        while first < cubes {
            let pace = device.pace(Paced::MinPlus, sums, most);
            let ((rights, right), (outputs, output)) = (product.right.parts(), product.output.parts());
            let arguments = ProductLaunch::new(
                product.triples.arg(),
                product.triples.arg(),
                MatrixSlotsLaunch::new(product.left, 3),
                left_row,
                left_column,
                MatrixSlotsLaunch::new(product.base, 3),
                rights.arg(),
                right,
                output,
                product.divisor,
            );
            run!(
                device,
                (pace.steps as usize).min(cubes - first),
                matrices::min_plus(
                    self.lanes,
                    self.frame(count),
                    arguments,
                    first * shape.units,
                    outputs.arg(),
                    shape
                )
            )?;
            first += pace.steps as usize;
            if first < cubes {
                device.synchronize()?;
                pace.finish(sums);
                self.call.check()?;
            }
        }
        Ok(())
    }
}
