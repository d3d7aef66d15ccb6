//! Cost matrices on a device.

use std::fmt;
use std::marker::PhantomData;

use half::{bf16, f16};
use ndarray::ArrayD;
use tutte_kernels::costs::measures;

use super::number::{Number, forbidding};
use super::{Pairs, Stack};
use crate::device::{Buffer, run};
use crate::ops::{cast_exactly, find};
use crate::tensor::{View, position};
use crate::{Device, Element, ElementType, Error, Index, Result, Tensor};

pub(crate) trait AsNumber {
    fn number(self) -> Number;
    fn nearest(number: Number) -> Self;
}

/// A type of duals and of total costs: `i64`, `f32` or `f64`.
#[allow(private_bounds, reason = "it is sealed")]
pub trait Total: Element + PartialOrd + AsNumber {}

/// A type that costs can be stored in.
pub trait Cost: Element {
    /// `i64` for whole numbers, `f32` for `f16`, `bf16` and `f32`, and `f64` for itself.
    type Total: Total;
}

macro_rules! totals {
    ($($total:ty as $kind:ident: $($cost:ty),*;)*) => {$(
        impl Total for $total {}
        impl AsNumber for $total {
            fn number(self) -> Number {
                Number::$kind(self.into())
            }
            fn nearest(number: Number) -> Self {
                match number {
                    Number::Whole(value) => value.clamp(i64::MIN.into(), i64::MAX.into()) as Self,
                    Number::Real(value) => value as Self,
                }
            }
        }
        $(impl Cost for $cost {
            type Total = $total;
        })*
    )*};
}

totals!(i64 as Whole: u32, i32, u64, i64; f32 as Real: f16, bf16, f32; f64 as Real: f64;);

/// The costs of pairing rows with columns: one matrix, or a batch. `D` is the type of their totals.
///
/// A [sparse](Self::from_pairs) one stores only the pairs that are allowed. A dense one refers to its tensor, in whatever strides that has, and copies nothing. An infinite cost forbids
/// its pair, as does the type's greatest value. Costs are checked when they are solved, so padding and masked pairs may hold anything.
///
/// ```
/// use tutte::{AssignOptions, CostMatrix, Device, Tensor, assign};
///
/// let device = Device::auto()?;
/// let tracks = Tensor::from_shape(&device, &[2, 2], &[0.0f32, 0.0, /**/ 10.0, 0.0])?;
/// let seen = Tensor::from_shape(&device, &[3, 2], &[13.0f32, 4.0, /**/ 50.0, 50.0, /**/ 0.0, 1.0])?;
/// let found = assign(&CostMatrix::euclidean(&tracks, &seen)?, &AssignOptions::default())?;
/// assert_eq!(found.pairs()?, [[[0, 2], [1, 0]]]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[derive(Clone)]
pub struct CostMatrix<D> {
    pub(crate) storage: CostStorage,
    total: PhantomData<D>,
}

/// How a cost matrix is stored.
#[derive(Clone)]
pub(crate) enum CostStorage {
    Dense(Stack),
    Sparse(Pairs),
}

impl CostStorage {
    pub fn shape(&self) -> &[usize] {
        match self {
            Self::Dense(stack) => &stack.view.shape,
            Self::Sparse(pairs) => &pairs.shape,
        }
    }

    pub fn device(&self) -> &Device {
        match self {
            Self::Dense(stack) => stack.device(),
            Self::Sparse(pairs) => pairs.device(),
        }
    }

    /// The problems, and the rows and the columns that each is stored with.
    pub fn stacked(&self) -> [usize; 3] {
        stacked(self.shape())
    }

    /// A problem's own rows and columns.
    pub fn size(&self, problem: usize) -> [usize; 2] {
        match self {
            Self::Dense(stack) => stack.size(problem),
            Self::Sparse(pairs) => pairs.size(problem),
        }
    }
}

/// The mask of the unsigned costs that have their type's greatest value.
pub(super) fn unreached<W: Element>(costs: &Tensor<W>) -> Result<Tensor<u32>> {
    costs.equal(bytemuck::pod_read_unaligned::<W>(&[u8::MAX; 8][..size_of::<W>()]))
}

/// A shape of two or three axes as one of three.
pub(super) fn stacked(shape: &[usize]) -> [usize; 3] {
    [if shape.len() == 3 { shape[0] } else { 1 }, shape[shape.len() - 2], shape[shape.len() - 1]]
}

impl<D: Total> CostMatrix<D> {
    /// The most rows, and the most columns.
    pub const MAX_SIDE: usize = 1 << 24;

    /// From a `[rows, columns]` tensor, or `[problems, rows, columns]` for a batch. Any axis may be empty.
    ///
    /// Unsigned costs are copied. Their greatest value, which is a distance matrix's
    /// [`UNREACHED`](crate::Distance::UNREACHED), forbids its pair when maximising too.
    pub fn new<W: Cost<Total = D>>(costs: &Tensor<W>) -> Result<Self> {
        if !(2..=3).contains(&costs.shape().len()) {
            return Err(costs
                .wrong_shape("the cost tensor", "[rows, columns] or [problems, rows, columns]".to_owned()));
        }
        if matches!(W::TYPE, ElementType::U32 | ElementType::U64) {
            return Self::of_unsigned(costs);
        }
        // Kernels read costs from the start of a buffer, and as vectors, which a broadcast one may be too short for.
        let is_readable = costs.offset() == 0 && costs.buffer().len() >= 8;
        Self::of(if is_readable { costs.view() } else { costs.contiguous()?.view() }, false)
    }

    /// Makes the batch ragged: each problem is only the first so many rows and columns of its matrix.
    pub fn sizes(self, sizes: &[[usize; 2]]) -> Result<Self> {
        let [problems, rows, columns] = self.storage.stacked();
        if sizes.len() != problems {
            return Err(Error::Shape {
                what: "the list of sizes",
                expected: format!("[{problems}, 2]"),
                found: vec![sizes.len(), 2],
            });
        }
        for (axis, what, most) in
            [(0, "the row count of problem", rows), (1, "the column count of problem", columns)]
        {
            if let Some(position) = sizes.iter().position(|size| size[axis] > most) {
                return Err(Error::OutOfRange {
                    what,
                    position,
                    value: sizes[position][axis] as i128,
                    limit: most as u64 + 1,
                });
            }
        }
        Ok(Self::stored_as(match self.storage {
            CostStorage::Dense(stack) => CostStorage::Dense(stack.ragged(sizes)?),
            CostStorage::Sparse(pairs) => CostStorage::Sparse(pairs.ragged(sizes)?),
        }))
    }

    /// Forbids each pair whose flag is not zero, as well as any forbidden before. The flags broadcast to the
    /// costs' shape, and are kept as one bit each.
    pub fn forbid<I: Index>(mut self, flags: &Tensor<I>) -> Result<Self> {
        let device = &self.device().clone();
        device.require_same(flags.device())?;
        let mut sizes = flags.shape().iter().rev().zip(self.shape().iter().rev());
        if flags.shape().len() > self.shape().len() || sizes.any(|(own, size)| own != size && *own != 1) {
            let expected = format!("{:?}, or one that broadcasts to it", self.shape());
            return Err(flags.wrong_shape("the tensor of flags", expected));
        }
        let stack = match &mut self.storage {
            CostStorage::Dense(stack) => stack,
            CostStorage::Sparse(pairs) => {
                return Ok(Self::sparse(pairs.without(&flags.equal(I::zeroed())?)?));
            }
        };
        let flags = flags.broadcast(&stack.view.shape)?;
        let (view, words) = (flags.view(), Buffer::indices(device, flags.len().div_ceil(32))?);
        let earlier = stack.mask.as_ref().map_or_else(|| view.buffer.empty_arg(), Buffer::arg);
        let (stored, storage) = (view.buffer.arg(), view.buffer.storage());
        run!(
            device,
            words.tiles(),
            measures::pack_bits(
                stored,
                view.layout(),
                flags.len(),
                earlier,
                words.arg(),
                device.shape(),
                storage
            )
        )?;
        stack.mask = Some(words);
        Ok(self)
    }

    /// `[rows, columns]`, or `[problems, rows, columns]`.
    pub fn shape(&self) -> &[usize] {
        self.storage.shape()
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.storage.device()
    }

    /// A copy of the costs. A [`forbidden`](Self::forbidden) pair costs infinity or the greatest i64, and padding stays as
    /// it is stored. A cost that forbids when maximising still does. Arithmetic keeps an infinity but not a greatest i64, so blend whole costs by [`to_floats`](Self::to_floats).
    ///
    /// ```
    /// use tutte::{CostMatrix, Device, Tensor};
    ///
    /// let device = Device::auto()?;
    /// let from = Tensor::from_shape(&device, &[1, 4], &[0.0f32, 0.0, 2.0, 1.0])?;
    /// let to = Tensor::from_shape(&device, &[1, 4], &[0.0f32, 0.0, 1.0, 1.0])?;
    /// let (overlap, apart) = (CostMatrix::iou(&from, &to)?.to_tensor()?, CostMatrix::manhattan(&from, &to)?.to_tensor()?);
    /// assert_eq!(overlap.mul(2.0)?.add(&apart)?.to_vec()?, [2.0]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    pub fn to_tensor(&self) -> Result<Tensor<D>> {
        let (dense, gate) = (self.to_dense()?, Number::Real(f64::INFINITY).nearest::<D>());
        dense.with_gates(dense.stored()?, gate, gate.number().negated_if(true).nearest())
    }

    /// The costs rounded to `f32` or `f64`, in which a [`forbidden`](Self::forbidden) pair costs infinity.
    pub fn to_floats<F: Total + From<f32>>(&self) -> Result<Tensor<F>> {
        let dense = self.to_dense()?;
        let finite = dense.with_gates(dense.stored()?, D::zeroed(), D::zeroed())?.cast_rounded::<F>()?;
        dense.with_gates(finite, F::from(f32::INFINITY), F::from(f32::NEG_INFINITY))
    }

    /// `costs` with `gate` for each forbidden pair, and `negative_gate` for each other that is forbidden when maximising.
    fn with_gates<T: Element>(&self, costs: Tensor<T>, gate: T, negative_gate: T) -> Result<Tensor<T>> {
        let least = forbidding(self.stack()?.view.element()).negated_if(true).nearest::<D>();
        costs
            .mask_where(&self.stored()?.less_equal(least)?, negative_gate)?
            .mask_where(&self.forbidden()?, gate)
    }

    /// The mask of the pairs that [`forbid`](Self::forbid) was given, or whose cost is infinity or its type's greatest value.
    pub fn forbidden(&self) -> Result<Tensor<u32>> {
        let stack = self.stack()?;
        let element = stack.view.element();
        let is_greatest = Tensor::<D>::of(cast_exactly(&stack.view, D::TYPE)?)
            .greater_equal(forbidding(element).nearest::<D>())?;
        if stack.computed
            && let Some(index) = find(is_greatest.buffer(), 1)?
        {
            return Err(Error::Overflow { what: "cost", position: position(self.shape(), index), element });
        }
        stack.masked()?.map_or(Ok(is_greatest.clone()), |masked| is_greatest.maximum(&masked))
    }

    /// The same costs with a place for every pair. Those that a sparse matrix lacks are forbidden.
    pub fn to_dense(&self) -> Result<Self> {
        let CostStorage::Sparse(pairs) = &self.storage else { return Ok(self.clone()) };
        let (values, is_absent) = pairs.spread()?;
        let dense = Self::of(values, false)?.forbid(&is_absent)?;
        pairs.sizes.as_deref().into_iter().try_fold(dense, Self::sizes)
    }

    fn stack(&self) -> Result<Stack> {
        match &self.storage {
            CostStorage::Dense(stack) => Ok(stack.clone()),
            CostStorage::Sparse(_) => self.to_dense()?.stack(),
        }
    }

    pub(super) fn stored(&self) -> Result<Tensor<D>> {
        cast_exactly(&self.stack()?.view, D::TYPE).map(Tensor::of)
    }

    /// Downloads the costs as they are stored, whatever the sizes and the mask. A pair that a sparse matrix lacks is as in
    /// [`to_tensor`](Self::to_tensor).
    pub fn to_ndarray(&self) -> Result<ArrayD<D>> {
        match &self.storage {
            CostStorage::Dense(stack) => Tensor::new(stack.view.pack_as(D::TYPE)?, self.shape()).to_ndarray(),
            CostStorage::Sparse(_) => self.to_tensor()?.to_ndarray(),
        }
    }

    fn of_unsigned<W: Element>(costs: &Tensor<W>) -> Result<Self> {
        let is_unreached = unreached(costs)?;
        let known = costs.mask_where(&is_unreached, W::zeroed())?;
        // Narrow costs are solved faster, and the greatest i32 would forbid its pair.
        let is_narrow = known.is_empty()
            || known.max()?.cast::<i32>().and_then(|most| most.to_scalar()).is_ok_and(|most| most < i32::MAX);
        let signed = match is_narrow {
            true => known.cast::<i32>()?.mask_where(&is_unreached, i32::MAX)?.view(),
            false => known.cast::<i64>()?.mask_where(&is_unreached, i64::MAX)?.view(),
        };
        let matrix = Self::of(signed, false)?;
        if find(is_unreached.buffer(), 1)?.is_some() { matrix.forbid(&is_unreached) } else { Ok(matrix) }
    }

    /// From a view of a type whose totals are `D`.
    pub(crate) fn viewing(view: View) -> Result<Self> {
        Self::of(view, false)
    }

    pub(super) fn of(view: View, computed: bool) -> Result<Self> {
        let stack = Stack::new(view, computed);
        let ([_, rows, columns], limits) = (stack.shape(), stack.device().limits());
        stack.device().require(D::TYPE)?;
        // A cube must pass over a side within one launch.
        let most = Self::MAX_SIDE.min(limits.units * (limits.launch_budget as usize / 8));
        Error::at_most("rows or columns", rows.max(columns), most)?;
        Ok(Self::stored_as(CostStorage::Dense(stack)))
    }

    pub(super) fn stored_as(storage: CostStorage) -> Self {
        Self { storage, total: PhantomData }
    }
}

impl<D> fmt::Debug for CostMatrix<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shape, device) = (self.storage.shape(), self.storage.device().id());
        match &self.storage {
            CostStorage::Dense(stack) => {
                write!(f, "CostMatrix<{}>({shape:?} on {device})", stack.view.element())
            }
            CostStorage::Sparse(pairs) => write!(
                f,
                "CostMatrix<{}>({} pairs of {shape:?} on {device})",
                pairs.stored,
                pairs.values.len()
            ),
        }
    }
}
