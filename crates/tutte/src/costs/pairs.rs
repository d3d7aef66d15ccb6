//! Sparse costs: the pairs that are allowed, in coordinate form.

use std::sync::Arc;

use tutte_kernels::ops::number::Operation;

use super::matrix::stacked;
use super::{Number, forbidding, greatest, is_whole, upload};
use crate::device::Buffer;
use crate::ops::{
    cast_exactly, combine, copy, find, gather, iota, nonzero, put, read_at, read_one, reduce_all, sort_pairs,
    zeros,
};
use crate::tensor::View;
use crate::{Device, ElementType, Error, Result, Tensor};

/// The most rows and columns of a batch in all.
const MAX_PLACES: usize = 1 << 30;

/// A sparse cost matrix with its types as values. Pairs ascend by row and then by column, and none is there twice.
#[derive(Clone)]
pub(crate) struct Pairs {
    pub shape: Vec<usize>,
    /// Each pair's row and column, counted through the whole batch.
    pub rows: Buffer,
    pub columns: Buffer,
    /// Its cost, in the type of the totals.
    pub values: Buffer,
    /// The type that the costs were given in, whose greatest value forbids a pair.
    pub stored: ElementType,
    /// Each problem's rows and columns, if the batch is ragged.
    pub sizes: Option<Arc<[[usize; 2]]>>,
}

/// Where a row or a column is.
pub(crate) struct Location {
    /// Its index among its own problem's rows or columns.
    pub own: usize,
    pub problem: usize,
}

impl Pairs {
    /// Refuses a shape that is no matrix or batch, or is past the limits.
    pub fn require_shape(shape: &[usize], most_side: usize) -> Result<[usize; 3]> {
        if !(2..=3).contains(&shape.len()) {
            let expected = "[rows, columns] or [problems, rows, columns]".to_owned();
            return Err(Error::Shape { what: "the cost matrix", expected, found: shape.to_vec() });
        }
        let [problems, rows, columns] = stacked(shape);
        Error::at_most("rows or columns", rows.max(columns), most_side)?;
        Error::at_most(
            "rows and columns of a batch",
            problems.saturating_mul((rows + columns).max(1)),
            MAX_PLACES,
        )?;
        Ok([problems, rows, columns])
    }

    pub fn device(&self) -> &Device {
        self.values.device()
    }

    /// The problems, and the rows and the columns that each is stored with.
    pub fn stacked(&self) -> [usize; 3] {
        stacked(&self.shape)
    }

    /// A problem's own rows and columns.
    pub fn size(&self, problem: usize) -> [usize; 2] {
        let [_, rows, columns] = self.stacked();
        self.sizes.as_ref().map_or([rows, columns], |sizes| sizes[problem])
    }

    /// Finds one of the batch's *places*, which are all its rows and then all its columns.
    pub fn locate(&self, place: usize) -> Location {
        let [problems, rows, columns] = self.stacked();
        let (index, len) = place.checked_sub(problems * rows).map_or((place, rows), |index| (index, columns));
        Location { own: index % len, problem: index / len }
    }

    /// The pairs at these positions.
    pub fn taken(&self, positions: &Buffer) -> Result<Self> {
        let [rows, columns, values] =
            [&self.rows, &self.columns, &self.values].map(|all| gather(all, positions));
        Ok(Self { rows: rows?, columns: columns?, values: values?, ..self.clone() })
    }

    /// The pairs whose flag is not zero.
    pub fn filtered(&self, flags: &Buffer) -> Result<Self> {
        if find(flags, 0)?.is_none() { Ok(self.clone()) } else { self.taken(&nonzero(flags)?.positions) }
    }

    /// The pairs whose cost does not forbid them, and a bound on those costs' magnitude. It refuses NaN and the infinity that is a gain.
    pub fn allowed(&self, maximize: bool) -> Result<(Self, f64)> {
        let most = self.magnitude()?;
        if most < greatest(self.stored) {
            return Ok((self.clone(), most));
        }
        let (values, element) = (View::vector(&self.values), self.values.element());
        // Compares each cost with a bound, or reversed the bound with it. Both are negated if maximising.
        let compared = |bound: Number, operation, is_reversed: bool| {
            let bound = View::vector(&upload(self.device(), element, &[bound.negated_if(maximize)])?);
            let (left, right) = if is_reversed == maximize { (&values, &bound) } else { (&bound, &values) };
            combine(left, right, operation).map(|flags| flags.buffer)
        };
        if !is_whole(element)
            && let Some(pair) =
                find(&compared(forbidding(element).negated_if(true), Operation::LessEqual, true)?, 0)?
        {
            let value = read_one(&self.values, pair)?.to_f64()?[0];
            return Err(Error::Cost { position: self.position(pair)?, value });
        }
        let allowed = self.filtered(&compared(forbidding(self.stored), Operation::Less, false)?)?;
        allowed.magnitude().map(|most| (allowed, most))
    }

    /// An upper bound, as the costs may have been rounded to f64. For NaN it is the greatest f64.
    fn magnitude(&self) -> Result<f64> {
        if self.values.len() == 0 {
            return Ok(0.0);
        }
        let end = |operation| self.device().exclusive(|| reduce_all(&self.values, operation));
        Ok(end(Operation::Max)?.max(-end(Operation::Min)?).next_up().min(f64::MAX))
    }

    /// With the columns as rows.
    pub fn transposed(&self) -> Result<Self> {
        let ([problems, _, columns], mut shape) = (self.stacked(), self.shape.clone());
        shape[self.shape.len() - 2..].reverse();
        let all = iota(self.device(), self.values.len())?;
        let (rows, order) = sort_pairs(copy(&self.columns)?, all, (problems * columns) as u32)?;
        let sizes = self.sizes.as_ref().map(|sizes| sizes.iter().map(|&[one, other]| [other, one]).collect());
        let (columns, values) = (gather(&self.rows, &order)?, gather(&self.values, &order)?);
        Ok(Self { shape, rows, columns, values, stored: self.stored, sizes })
    }

    /// Puts pairs in order, and makes a repeated one single. It must have the same cost each time.
    pub fn sorted(self) -> Result<Self> {
        let ([problems, rows, columns], len) = (self.stacked(), self.values.len());
        if len < 2 {
            return Ok(self);
        }
        let by_column =
            sort_pairs(copy(&self.columns)?, iota(self.device(), len)?, (problems * columns) as u32)?.1;
        let order = sort_pairs(gather(&self.rows, &by_column)?, by_column, (problems * rows) as u32)?.1;
        let sorted = self.taken(&order)?;
        let changes = |all: &Buffer| {
            let [earlier, later] = [0, 1].map(|first| View::strided(all, first, len - 1, 1));
            combine(&earlier, &later, Operation::NotEqual).map(Tensor::<u32>::of)
        };
        let is_new = changes(&sorted.rows)?.maximum(&changes(&sorted.columns)?)?;
        if let Some(before) = find(changes(&sorted.values)?.greater(&is_new)?.buffer(), 1)? {
            let cost = |at: usize| Result::Ok(read_one(&sorted.values, at)?.to_f64()?[0]);
            let places =
                [read_at::<u32>(&order, before)? as usize, read_at::<u32>(&order, before + 1)? as usize];
            return Err(Error::RepeatedPair {
                position: sorted.position(before)?,
                places,
                costs: [cost(before)?, cost(before + 1)?],
            });
        }
        sorted.filtered(Tensor::concat(0, &[Tensor::full(self.device(), &[1], 1)?, is_new])?.buffer())
    }

    /// A pair's index along each axis.
    pub fn position(&self, pair: usize) -> Result<Vec<usize>> {
        let [_, rows, columns] = self.stacked();
        let (row, column) =
            (read_at::<u32>(&self.rows, pair)? as usize, read_at::<u32>(&self.columns, pair)? as usize);
        Ok([row / rows, row % rows, column % columns][3 - self.shape.len()..].to_vec())
    }

    /// Each pair's problem, row and column.
    pub fn indices(&self) -> Result<[Tensor<u32>; 3]> {
        let [_, rows, columns] = self.stacked().map(|side| side.max(1) as u32);
        let problems = Tensor::<u32>::vector(self.rows.clone()).div(rows)?;
        let within = |all: &Buffer, side: u32| Tensor::<u32>::vector(all.clone()).sub(&problems.mul(side)?);
        let (rows, columns) = (within(&self.rows, rows)?, within(&self.columns, columns)?);
        Ok([problems, rows, columns])
    }

    /// Each pair's place, row by row, in a tensor whose shape broadcasts to the matrix's.
    fn places_in(&self, shape: &[usize]) -> Result<Buffer> {
        let mut places = Tensor::<u32>::zeros(self.device(), &[self.values.len()])?;
        for (index, &size) in
            self.indices()?[3 - shape.len()..].iter().zip(shape).filter(|(_, size)| **size != 1)
        {
            places = places.mul(size as u32)?.add(index)?;
        }
        Ok(places.buffer().clone())
    }

    /// Leaves out the pairs whose flag is zero, in a contiguous tensor that broadcasts to the matrix's shape.
    pub fn without(&self, is_allowed: &Tensor<u32>) -> Result<Self> {
        self.filtered(&gather(is_allowed.buffer(), &self.places_in(is_allowed.shape())?)?)
    }

    /// With these sizes, which are within its own. It leaves out the pairs beyond them.
    pub fn ragged(self, sizes: &[[usize; 2]]) -> Result<Self> {
        let [problems, rows, columns] = self.indices()?;
        let is_within = |indices: Tensor<u32>, side: usize| {
            let sizes = Buffer::from_slice(
                self.device(),
                &Vec::from_iter(sizes.iter().map(|size| size[side] as u32)),
            )?;
            indices.less(&Tensor::vector(gather(&sizes, problems.buffer())?))
        };
        let is_kept = is_within(rows, 0)?.minimum(&is_within(columns, 1)?)?;
        Ok(Self { sizes: Some(sizes.into()), ..self.filtered(is_kept.buffer())? })
    }

    /// The costs in a dense array of their stored type, and the mask of the pairs that are absent.
    pub fn spread(&self) -> Result<(View, Tensor<u32>)> {
        let (device, is_absent) = (self.device(), Tensor::full(self.device(), &self.shape, 1u32)?);
        let (places, values) =
            (self.places_in(&self.shape)?, zeros(device, self.values.element(), is_absent.len())?);
        put(&self.values, &places, &values)?;
        put(&zeros(device, ElementType::U32, places.len())?, &places, is_absent.buffer())?;
        Ok((cast_exactly(&View::new(values, &self.shape), self.stored)?, is_absent))
    }
}
