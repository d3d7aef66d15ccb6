//! Checked casts.

use tutte_kernels::ops::cast::{self, Format, Refusal};

use super::number::{elements_arg, kind, narrowed, widened};
use super::validate::first_bad_if;
use crate::device::run;
use crate::tensor::{View, position};
use crate::{Element, ElementType, Error, Result, Tensor};

impl<T: Element> Tensor<T> {
    /// The same values in another type. One that it cannot hold exactly is [`Error::Cast`].
    ///
    /// ```
    /// use tutte::{Device, Tensor};
    ///
    /// let values = Tensor::from_slice(&Device::auto()?, &[2.0f32, 2.5])?;
    /// assert!(values.cast::<u32>().is_err());
    /// assert_eq!(values.cast_rounded::<u32>()?.to_vec()?, [2, 2]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    #[doc(alias = "astype")]
    pub fn cast<U: Element>(&self) -> Result<Tensor<U>> {
        cast_exactly(&self.view(), U::TYPE).map(Tensor::of)
    }

    /// The nearest values of another type, and of two the even one. A value past its range is [`Error::Cast`], as is an
    /// infinity or a NaN for a whole type.
    pub fn cast_rounded<U: Element>(&self) -> Result<Tensor<U>> {
        cast_rounded(&self.view(), U::TYPE).map(Tensor::of)
    }
}

pub(crate) fn cast_exactly(view: &View, to: ElementType) -> Result<View> {
    convert(view, to, Refusal::Inexact)
}

pub(crate) fn cast_rounded(view: &View, to: ElementType) -> Result<View> {
    convert(view, to, Refusal::OutOfRange)
}

/// A contiguous result of arithmetic in the caller's type, rounded if that is f16 or bf16.
pub(crate) fn rounded(view: View, element: ElementType) -> Result<View> {
    if view.element() == element { Ok(view) } else { convert(&view, element, Refusal::Nothing) }
}

fn format(element: ElementType) -> Format {
    let fraction_bits = match element {
        ElementType::F16 => 10,
        ElementType::Bf16 => 7,
        ElementType::F32 => 23,
        ElementType::F64 => 52,
        _ => 0,
    };
    Format { kind: kind(element), bits: 8 * element.size() as i64, fraction_bits }
}

fn convert(view: &View, to: ElementType, refusal: Refusal) -> Result<View> {
    let device = view.device();
    device.require(to)?;
    if to == view.element() || to == view.element().widened() {
        return Ok(View::new(view.pack_as(to)?, &view.shape));
    }
    let (input, output) = (widened(view)?, View::allocate(device, to.widened(), &view.shape)?);
    let from = input.element();
    let types =
        [from, std::cmp::max_by_key(from, to, |element| element.size()), to].map(|own| own.bits().storage());
    let lost = first_bad_if(refusal != Refusal::Nothing, &output.buffer, |findings| {
        run!(
            device,
            output.buffer.tiles(),
            cast::cast_elements(
                elements_arg(&input),
                output.buffer.arg(),
                findings,
                format(from),
                format(to),
                refusal,
                device.shape(),
                types
            )
        )
    })?;
    let Some(index) = lost else {
        return narrowed(output, to);
    };
    let lost = input.element_at(index);
    let is_in_range = refusal == Refusal::Inexact && convert(&lost, to, Refusal::OutOfRange).is_ok();
    let value = from.format(&lost.pack()?.to_bytes()?);
    Err(Error::Cast { what: "the element", position: position(&view.shape, index), value, to, is_in_range })
}
