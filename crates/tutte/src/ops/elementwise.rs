//! Element-wise operators, with broadcasting.

use tutte_kernels::ops::elementwise;
use tutte_kernels::ops::number::Operation;

use super::cast::rounded;
use super::number::{elements_arg, encoding, kernel_types, kind, widened};
use super::validate::first_bad_if;
use crate::device::{Buffer, run};
use crate::tensor::{View, common_shape, position};
use crate::{Device, Element, ElementType, Error, Index, Result, Tensor};

pub(crate) trait AsView {
    fn view_on(self, device: &Device) -> Result<View>;
}

/// The other side of an operator: a number, or a `&Tensor` whose shape broadcasts with the first's.
#[allow(private_bounds, reason = "it is sealed")]
pub trait Operand<T>: AsView {}

impl<T: Element> Operand<T> for T {}
impl<T: Element> Operand<T> for &Tensor<T> {}

impl<T: Element> AsView for T {
    fn view_on(self, device: &Device) -> Result<View> {
        Ok(View::new(Buffer::from_slice(device, &[self])?, &[]))
    }
}

impl<T: Element> AsView for &Tensor<T> {
    fn view_on(self, device: &Device) -> Result<View> {
        device.require_same(self.device()).map(|()| self.view())
    }
}

impl<T: Element> Tensor<T> {
    /// The sums, which `&a + b` gives too. A whole number that overflows is [`Error::Overflow`]; it never wraps.
    ///
    /// ```
    /// use tutte::{Device, Tensor};
    ///
    /// let device = Device::auto()?;
    /// let column = Tensor::from_shape(&device, &[2, 1], &[10u32, 20])?;
    /// let table = column.add(&Tensor::from_slice(&device, &[1, 2])?)?;
    /// assert_eq!(table.mul(2)?.to_vec()?, [22, 24, 42, 44]);
    /// assert!(table.sub(12).is_err());
    /// # Ok::<(), tutte::Error>(())
    /// ```
    pub fn add(&self, other: impl Operand<T>) -> Result<Self> {
        combine(&self.view(), &other.view_on(self.device())?, Operation::Add).map(Tensor::of)
    }

    /// The differences, which `&a - b` gives too. A whole number that overflows is [`Error::Overflow`].
    pub fn sub(&self, other: impl Operand<T>) -> Result<Self> {
        combine(&self.view(), &other.view_on(self.device())?, Operation::Subtract).map(Tensor::of)
    }

    /// The products, which `&a * b` gives too. A whole number that overflows is [`Error::Overflow`].
    pub fn mul(&self, other: impl Operand<T>) -> Result<Self> {
        combine(&self.view(), &other.view_on(self.device())?, Operation::Multiply).map(Tensor::of)
    }

    /// The quotients, which `&a / b` gives too. Whole numbers round toward zero, and for them a divisor of zero is
    /// [`Error::DivisionByZero`].
    pub fn div(&self, other: impl Operand<T>) -> Result<Self> {
        combine(&self.view(), &other.view_on(self.device())?, Operation::Divide).map(Tensor::of)
    }

    /// The absolute values. That of the least signed whole number is [`Error::Overflow`].
    pub fn abs(&self) -> Result<Self> {
        let zero = Self::zeros(self.device(), &[])?;
        self.maximum(&zero)?.sub(&self.minimum(&zero)?)
    }

    /// The lesser of each pair, or NaN if either is.
    pub fn minimum(&self, other: impl Operand<T>) -> Result<Self> {
        combine(&self.view(), &other.view_on(self.device())?, Operation::Min).map(Tensor::of)
    }

    /// The greater of each pair, or NaN if either is.
    pub fn maximum(&self, other: impl Operand<T>) -> Result<Self> {
        combine(&self.view(), &other.view_on(self.device())?, Operation::Max).map(Tensor::of)
    }

    /// A mask: 1 where this tensor equals the other, and 0 elsewhere. A NaN equals nothing.
    pub fn equal(&self, other: impl Operand<T>) -> Result<Tensor<u32>> {
        combine(&self.view(), &other.view_on(self.device())?, Operation::Equal).map(Tensor::of)
    }

    /// A mask: 1 where this tensor differs from the other, and 0 elsewhere.
    pub fn not_equal(&self, other: impl Operand<T>) -> Result<Tensor<u32>> {
        combine(&self.view(), &other.view_on(self.device())?, Operation::NotEqual).map(Tensor::of)
    }

    /// A mask: 1 where this tensor is less than the other, and 0 elsewhere.
    pub fn less(&self, other: impl Operand<T>) -> Result<Tensor<u32>> {
        combine(&self.view(), &other.view_on(self.device())?, Operation::Less).map(Tensor::of)
    }

    /// A mask: 1 where this tensor is at most the other, and 0 elsewhere.
    pub fn less_equal(&self, other: impl Operand<T>) -> Result<Tensor<u32>> {
        combine(&self.view(), &other.view_on(self.device())?, Operation::LessEqual).map(Tensor::of)
    }

    /// A mask: 1 where this tensor is greater than the other, and 0 elsewhere.
    pub fn greater(&self, other: impl Operand<T>) -> Result<Tensor<u32>> {
        combine(&other.view_on(self.device())?, &self.view(), Operation::Less).map(Tensor::of)
    }

    /// A mask: 1 where this tensor is at least the other, and 0 elsewhere.
    pub fn greater_equal(&self, other: impl Operand<T>) -> Result<Tensor<u32>> {
        combine(&other.view_on(self.device())?, &self.view(), Operation::LessEqual).map(Tensor::of)
    }

    /// Takes `other` where `mask` is not zero, and this tensor elsewhere. All three broadcast.
    ///
    /// ```
    /// use tutte::{Device, Tensor};
    ///
    /// let costs = Tensor::from_slice(&Device::auto()?, &[0.25f32, 0.75])?;
    /// assert_eq!(costs.mask_where(&costs.greater(0.5)?, f32::INFINITY)?.to_vec()?, [0.25, f32::INFINITY]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    #[doc(alias = "where", alias = "mask_fill")]
    pub fn mask_where<M: Index>(&self, mask: &Tensor<M>, other: impl Operand<T>) -> Result<Self> {
        let device = self.device();
        select(&mask.view_on(device)?, &self.view(), &other.view_on(device)?).map(Self::of)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<T: Element, O: Operand<T>> std::ops::$operator<O> for &Tensor<T> {
            type Output = Result<Tensor<T>>;

            fn $method(self, other: O) -> Self::Output {
                Tensor::$method(self, other)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

/// Applies an operation to two views of one type.
pub(crate) fn combine(left: &View, right: &View, operation: Operation) -> Result<View> {
    let (device, element, shape) = (left.device(), left.element(), common_shape(&left.shape, &right.shape)?);
    let (left, right) = (widened(left)?.broadcast(&shape)?, widened(right)?.broadcast(&shape)?);
    let result = if operation.is_comparison() { ElementType::U32 } else { element };
    let (output, [bits, float]) = (View::allocate(device, result.widened(), &shape)?, kernel_types(element));
    let failure = first_bad_if(operation.can_fail(kind(element)), &output.buffer, |findings| {
        run!(
            device,
            output.buffer.tiles(),
            elementwise::combine_elements(
                elements_arg(&left),
                elements_arg(&right),
                encoding(element),
                output.buffer.arg(),
                findings,
                operation,
                device.shape(),
                [bits, float, result.bits().storage()]
            )
        )
    })?;
    let Some(index) = failure else {
        return rounded(output, result);
    };
    let position = position(&shape, index);
    let what = match operation {
        Operation::Divide if right.element_at(index).pack()?.to_f64()? == [0.0] => {
            return Err(Error::DivisionByZero { position });
        }
        Operation::Divide => "quotient",
        Operation::Multiply => "product",
        Operation::Subtract => "difference",
        _ => "sum",
    };
    Err(Error::Overflow { what, position, element })
}

fn select(mask: &View, kept: &View, replacements: &View) -> Result<View> {
    let shape = common_shape(&common_shape(&kept.shape, &mask.shape)?, &replacements.shape)?;
    let (device, types) = (kept.device(), [mask.buffer.storage(), kept.buffer.storage()]);
    let output = View::allocate(device, kept.element(), &shape)?;
    let (mask, kept, replacements) =
        (mask.broadcast(&shape)?, kept.broadcast(&shape)?, replacements.broadcast(&shape)?);
    run!(
        device,
        output.buffer.tiles(),
        elementwise::select_by_mask(
            elements_arg(&mask),
            elements_arg(&kept),
            elements_arg(&replacements),
            output.buffer.arg(),
            device.shape(),
            types
        )
    )?;
    Ok(output)
}
