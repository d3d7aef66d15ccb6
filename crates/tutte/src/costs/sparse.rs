//! Sparse cost matrices from lists of pairs, and back.

use ndarray::s;

use super::matrix::unreached;
use super::{CostStorage, Pairs, forbidding};
use crate::device::Buffer;
use crate::ops::{Csr, cast_exactly, check_offsets, find, gather, read_indices};
use crate::tensor::View;
use crate::{Cost, CostMatrix, ElementType, Error, Index, Result, Tensor, Total};

/// The pairs of a cost matrix and their costs, ascending by problem, row and column.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ListedCosts<D: Total> {
    /// `[2, pairs]`: the rows and then the columns. For a batch it is `[3, pairs]`, with the problems first.
    pub pairs: Tensor<u32>,
    /// Each pair's cost.
    pub costs: Tensor<D>,
}

impl<D: Total> CostMatrix<D> {
    /// A sparse matrix of this `shape`, in which only the listed pairs are allowed. A cost of zero is a cost.
    ///
    /// `pairs` is `[2, pairs]`: the rows and then the columns, in any order. For a batch it is `[3, pairs]`, with the problems first.
    /// A pair may be listed twice only with one cost. The costs are copied, and forbid their pairs as a dense matrix's do.
    ///
    /// ```
    /// use tutte::{AssignOptions, CostMatrix, Device, Tensor, assign};
    ///
    /// let device = Device::auto()?;
    /// let pairs = Tensor::from_shape(&device, &[2, 3], &[0u32, 0, 1, /* with */ 7, 900_000, 7])?;
    /// let costs = CostMatrix::from_pairs(&pairs, &Tensor::from_slice(&device, &[1, 5, 2])?, &[2, 1_000_000])?;
    /// assert_eq!(assign(&costs, &AssignOptions::default())?.pairs()?, [[[0, 900_000], [1, 7]]]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    #[doc(alias = "coo", alias = "sparse")]
    pub fn from_pairs<I: Index, W: Cost<Total = D>>(
        pairs: &Tensor<I>,
        costs: &Tensor<W>,
        shape: &[usize],
    ) -> Result<Self> {
        Self::pairs_of(pairs, costs, shape).map(Self::sparse)
    }

    pub(crate) fn pairs_of<I: Index, W: Cost<Total = D>>(
        pairs: &Tensor<I>,
        costs: &Tensor<W>,
        shape: &[usize],
    ) -> Result<Pairs> {
        let [problems, rows, columns] = Pairs::require_shape(shape, Self::MAX_SIDE)?;
        if pairs.shape().len() != 2 || pairs.shape()[0] != shape.len() {
            return Err(pairs.wrong_shape("the tensor of pairs", format!("[{}, pairs]", shape.len())));
        }
        costs.view().require_vector("the cost tensor", pairs.device(), pairs.shape()[1])?;
        let read = |what, axis: usize, limit| {
            read_indices(what, &pairs.view().row(axis), limit).map(|(all, _)| Tensor::<u32>::vector(all))
        };
        let mut ends = [
            read("the row of pair", shape.len() - 2, rows)?,
            read("the column of pair", shape.len() - 1, columns)?,
        ];
        if shape.len() == 3 {
            let problems = read("the problem of pair", 0, problems)?;
            ends = [problems.mul(rows as u32)?.add(&ends[0])?, problems.mul(columns as u32)?.add(&ends[1])?];
        }
        Self::listing(ends.map(|end| end.buffer().clone()), costs, shape)
    }

    /// As [`from_pairs`](Self::from_pairs), from compressed sparse rows as SciPy has them: row `r` has the `columns` and `costs`
    /// from `offsets[r]` to `offsets[r + 1]`. A batch's rows stand end to end.
    pub fn from_csr<I: Index, W: Cost<Total = D>>(
        offsets: &Tensor<I>,
        columns: &Tensor<I>,
        costs: &Tensor<W>,
        shape: &[usize],
    ) -> Result<Self> {
        let ([problems, rows, width], device) =
            (Pairs::require_shape(shape, Self::MAX_SIDE)?, offsets.device());
        offsets.view().require_vector("the offset tensor", device, problems * rows + 1)?;
        columns.view().require_list("the column tensor", device)?;
        costs.view().require_vector("the cost tensor", device, columns.len())?;
        let (offsets, _) = read_indices("offset", &offsets.view(), columns.len() + 1)?;
        check_offsets(&offsets, columns.len())?;
        let (targets, _) = read_indices("the column of pair", &columns.view(), width)?;
        let all_rows = Csr { offsets, targets: targets.clone(), weights: None }.sources()?;
        let first_columns =
            Tensor::<u32>::vector(all_rows.clone()).div(rows.max(1) as u32)?.mul(width as u32)?;
        Self::listing([all_rows, first_columns.add(&Tensor::vector(targets))?.buffer().clone()], costs, shape)
            .map(Self::sparse)
    }

    /// Whether it stores only some pairs.
    pub fn is_sparse(&self) -> bool {
        matches!(self.storage, CostStorage::Sparse(_))
    }

    /// The pairs that a sparse matrix stores, or those of a dense one that are not [`forbidden`](Self::forbidden), padding included.
    pub fn to_pairs(&self) -> Result<ListedCosts<D>> {
        let CostStorage::Sparse(pairs) = &self.storage else {
            let is_allowed = self.forbidden()?.equal(0)?;
            let costs = gather(self.stored()?.contiguous()?.buffer(), is_allowed.nonzero()?.buffer())?;
            return Ok(ListedCosts {
                pairs: is_allowed.argwhere()?.transposed(),
                costs: Tensor::vector(costs),
            });
        };
        let all = Tensor::stack(0, &pairs.indices()?)?.slice(s![3 - pairs.shape.len().., ..])?;
        Ok(ListedCosts { pairs: all, costs: Tensor::<D>::vector(pairs.values.clone()).copy()? })
    }

    /// The pairs that are neither padding nor masked, whatever they cost.
    pub(crate) fn listed(&self) -> Result<Pairs> {
        let stack = match &self.storage {
            CostStorage::Sparse(pairs) => return Ok(pairs.clone()),
            CostStorage::Dense(stack) => stack,
        };
        let ([problems, rows, columns], costs) =
            (Pairs::require_shape(self.shape(), Self::MAX_SIDE)?, self.stored()?);
        let places = match stack.masked()? {
            Some(masked) => masked.equal(0)?.nonzero()?,
            None => Tensor::arange(self.device(), costs.len())?,
        };
        let (rows, columns) = (rows.max(1) as u32, columns.max(1) as u32);
        let lines = places.div(columns)?;
        let mut pairs = Pairs {
            shape: self.shape().to_vec(),
            columns: places.sub(&lines.sub(&lines.div(rows)?)?.mul(columns)?)?.buffer().clone(),
            rows: lines.buffer().clone(),
            values: gather(costs.contiguous()?.buffer(), places.buffer())?,
            stored: stack.view.element(),
            sizes: None,
        };
        if stack.is_ragged() {
            pairs = pairs.ragged(&Vec::from_iter((0..problems).map(|problem| stack.size(problem))))?;
        }
        let overflows = || {
            Tensor::<D>::vector(pairs.values.clone()).greater_equal(forbidding(pairs.stored).nearest::<D>())
        };
        if stack.computed
            && let Some(pair) = find(overflows()?.buffer(), 1)?
        {
            return Err(Error::Overflow {
                what: "cost",
                position: pairs.position(pair)?,
                element: pairs.stored,
            });
        }
        Ok(pairs)
    }

    /// From valid rows and columns that are counted through the batch.
    fn listing<W: Cost<Total = D>>(
        [rows, columns]: [Buffer; 2],
        costs: &Tensor<W>,
        shape: &[usize],
    ) -> Result<Pairs> {
        costs.device().require(D::TYPE)?;
        let of = |values: &View, stored| {
            let values = cast_exactly(values, D::TYPE)?.packed()?;
            Pairs { shape: shape.to_vec(), rows, columns, values, stored, sizes: None }.sorted()
        };
        if matches!(W::TYPE, ElementType::U32 | ElementType::U64) {
            // No cost is negative, so −1 can stand for the unreached until repeated pairs have been compared.
            let is_unreached = unreached(costs)?;
            let signed =
                costs.mask_where(&is_unreached, W::zeroed())?.cast::<i64>()?.mask_where(&is_unreached, -1)?;
            let pairs = of(&signed.view(), ElementType::I64)?;
            pairs.filtered(Tensor::<i64>::vector(pairs.values.clone()).greater_equal(0)?.buffer())
        } else {
            of(&costs.copy()?.view(), W::TYPE)
        }
    }

    pub(crate) fn sparse(pairs: Pairs) -> Self {
        Self::stored_as(CostStorage::Sparse(pairs))
    }
}
