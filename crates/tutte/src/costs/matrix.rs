//! Cost matrices on a device.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use cubecl::prelude::{Numeric, Size};
use half::{bf16, f16};
use ndarray::ArrayD;
use tutte_kernels::costs::measures;
use tutte_kernels::costs::view::CostsLaunch;

use super::number::{Number, forbidding};
use crate::device::{Buffer, Portable, run};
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
/// It refers to its tensor, in whatever strides that has, and copies nothing. An infinite cost forbids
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
    pub(crate) stack: Stack,
    total: PhantomData<D>,
}

/// A cost matrix with its types as values.
#[derive(Clone)]
pub(crate) struct Stack {
    pub view: View,
    /// Each problem's rows and columns, on the host and on the device.
    sizes: Option<(Arc<[[u32; 2]]>, Buffer)>,
    pub mask: Option<Buffer>,
    /// Whether an infinity is an overflow, and not the caller's word.
    pub computed: bool,
}

/// How a launch sees the costs.
#[derive(Clone, Copy, Default)]
pub(crate) struct CostView {
    pub negated: bool,
    /// Whether some cost may forbid its pair by its value.
    pub gated: bool,
    pub flips_squares: bool,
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
    pub fn sizes(mut self, sizes: &[[usize; 2]]) -> Result<Self> {
        let [problems, rows, columns] = self.stack.shape();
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
        self.stack = self.stack.ragged(sizes)?;
        Ok(self)
    }

    /// Forbids each pair whose flag is not zero, as well as any forbidden before. The flags have the
    /// costs' shape, and are kept as one bit each.
    pub fn forbid<I: Index>(mut self, flags: &Tensor<I>) -> Result<Self> {
        let device = &self.device().clone();
        device.require_same(flags.device())?;
        if flags.shape() != self.shape() {
            return Err(flags.wrong_shape("the tensor of flags", format!("{:?}", self.shape())));
        }
        let (view, words) = (flags.view(), Buffer::indices(device, flags.len().div_ceil(32))?);
        let earlier = self.stack.mask.as_ref().map_or_else(|| view.buffer.empty_arg(), Buffer::arg);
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
        self.stack.mask = Some(words);
        Ok(self)
    }

    /// `[rows, columns]`, or `[problems, rows, columns]`.
    pub fn shape(&self) -> &[usize] {
        &self.stack.view.shape
    }

    /// The device that holds it.
    pub fn device(&self) -> &Device {
        self.stack.device()
    }

    /// A copy of the costs. A [`forbidden`](Self::forbidden) pair costs infinity or the greatest i64, and padding stays as
    /// it is stored. Arithmetic keeps an infinity but not a greatest i64, so blend whole costs by [`to_floats`](Self::to_floats).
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
        self.stored()?.mask_where(&self.forbidden()?, Number::Real(f64::INFINITY).nearest::<D>())
    }

    /// The costs rounded to `f32` or `f64`, in which a [`forbidden`](Self::forbidden) pair costs infinity.
    pub fn to_floats<F: Total + From<f32>>(&self) -> Result<Tensor<F>> {
        let is_forbidden = self.forbidden()?;
        self.stored()?
            .mask_where(&is_forbidden, D::zeroed())?
            .cast_rounded::<F>()?
            .mask_where(&is_forbidden, F::from(f32::INFINITY))
    }

    /// The mask of the pairs that [`forbid`](Self::forbid) was given, or whose cost is infinity or its type's greatest value.
    pub fn forbidden(&self) -> Result<Tensor<u32>> {
        let (device, element) = (self.device(), self.stack.view.element());
        let is_greatest = self.stored()?.greater_equal(forbidding(element).nearest::<D>())?;
        if self.stack.computed
            && let Some(index) = find(is_greatest.buffer(), 1)?
        {
            return Err(Error::Overflow { what: "cost", position: position(self.shape(), index), element });
        }
        let Some(words) = &self.stack.mask else {
            return Ok(is_greatest);
        };
        let flags = Buffer::indices(device, is_greatest.len())?;
        run!(device, flags.tiles(), measures::unpack_bits(words.arg(), flags.arg(), device.shape()))?;
        is_greatest.maximum(&Tensor::new(flags, self.shape()))
    }

    fn stored(&self) -> Result<Tensor<D>> {
        cast_exactly(&self.stack.view, D::TYPE).map(Tensor::of)
    }

    /// Downloads the costs as they are stored, whatever the sizes and the mask.
    pub fn to_ndarray(&self) -> Result<ArrayD<D>> {
        Tensor::new(self.stack.view.pack_as(D::TYPE)?, self.shape()).to_ndarray()
    }

    fn of_unsigned<W: Element>(costs: &Tensor<W>) -> Result<Self> {
        let greatest: W = bytemuck::pod_read_unaligned(&[u8::MAX; 8][..size_of::<W>()]);
        let is_unreached = costs.equal(greatest)?;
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
        Ok(Self { stack, total: PhantomData })
    }
}

impl Stack {
    pub fn new(view: View, computed: bool) -> Self {
        Self { view, sizes: None, mask: None, computed }
    }

    /// With these sizes, which are within its own.
    pub fn ragged(self, sizes: &[[usize; 2]]) -> Result<Self> {
        let sizes: Arc<[[u32; 2]]> = sizes.iter().map(|size| size.map(|side| side as u32)).collect();
        let buffer = Buffer::from_slice(self.device(), sizes.as_flattened())?;
        Ok(Self { sizes: Some((sizes, buffer)), ..self })
    }

    pub fn device(&self) -> &Device {
        self.view.buffer.device()
    }

    /// The problems, and the rows and the columns that each is stored with.
    pub fn shape(&self) -> [usize; 3] {
        self.view.stacked().0
    }

    /// A problem's own rows and columns.
    pub fn size(&self, problem: usize) -> [usize; 2] {
        let [_, rows, columns] = self.shape();
        self.sizes.as_ref().map_or([rows, columns], |(sizes, _)| sizes[problem].map(|side| side as usize))
    }

    pub fn is_ragged(&self) -> bool {
        self.sizes.is_some()
    }

    /// Of a tensor with a place for each row, and of one with a place for each column.
    pub fn side_shapes(&self) -> [Vec<usize>; 2] {
        let (batch, sides) = self.view.shape.split_at(self.view.shape.len() - 2);
        [0, 1].map(|side| [batch, &[sides[side]]].concat())
    }

    /// Whether neighbours in memory are in one column, and not one row.
    pub fn lies_by_columns(&self) -> bool {
        let [_, row, column] = self.view.stacked().1;
        row < column
    }

    pub fn arg<W: Numeric, N: Size>(&self, cost_view: CostView) -> CostsLaunch<W, N, Portable> {
        let (values, ([problems, rows, columns], strides)) = (&self.view.buffer, self.view.stacked());
        let or_empty = |buffer: Option<&Buffer>| buffer.map_or_else(|| values.empty_arg(), Buffer::arg);
        CostsLaunch::new(
            values.arg(),
            values.vector_arg(),
            or_empty(self.mask.as_ref()),
            or_empty(self.sizes.as_ref().map(|(_, sizes)| sizes)),
            problems,
            rows,
            columns,
            strides[0],
            strides[1],
            strides[2],
            cost_view.flips_squares.into(),
            forbidding(values.element()).negated_if(cost_view.negated).scalar(values.element().widened()),
            self.mask.is_some(),
            cost_view.gated,
            cost_view.negated,
        )
    }
}

impl<D> fmt::Debug for CostMatrix<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let View { buffer, shape, .. } = &self.stack.view;
        write!(f, "CostMatrix<{}>({shape:?} on {})", buffer.element(), buffer.device().id())
    }
}
