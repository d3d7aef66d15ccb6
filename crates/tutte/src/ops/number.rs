//! The host's part of [`tutte_kernels::ops::number`]: elements as the bits that operators work on.

use cubecl::ir::StorageType;
use cubecl::prelude::{InputScalar, Numeric};
use tutte_kernels::ops::elementwise::ElementsLaunch;
use tutte_kernels::ops::number::{EncodingLaunch, NumberKind, Operation};

use crate::device::Portable;
use crate::tensor::View;
use crate::{ElementType, Result};

pub(crate) fn kind(element: ElementType) -> NumberKind {
    match element {
        ElementType::U32 | ElementType::U64 => NumberKind::Unsigned,
        ElementType::I32 | ElementType::I64 => NumberKind::Signed,
        _ => NumberKind::Float,
    }
}

fn sign_bit(element: ElementType) -> u64 {
    1 << (8 * element.bits().size() - 1)
}

/// The bits of infinity or of the greatest whole number, in the widened type.
pub(crate) fn greatest_bits(element: ElementType) -> u64 {
    match kind(element) {
        NumberKind::Unsigned => sign_bit(element) | (sign_bit(element) - 1),
        NumberKind::Signed => sign_bit(element) - 1,
        NumberKind::Float if element == ElementType::F64 => f64::INFINITY.to_bits(),
        NumberKind::Float => f32::INFINITY.to_bits().into(),
    }
}

/// The bits of the value that `Add`, `Min` or `Max` leaves every other as it is with.
pub(super) fn identity_bits(element: ElementType, operation: Operation) -> u64 {
    match (operation, kind(element)) {
        (Operation::Min, _) => greatest_bits(element),
        (Operation::Max, NumberKind::Signed) => sign_bit(element),
        (Operation::Max, NumberKind::Float) => sign_bit(element) | greatest_bits(element),
        _ => 0,
    }
}

pub(crate) fn bits_scalar(element: ElementType, bits: u64) -> InputScalar {
    InputScalar::new(bits, element.bits().storage())
}

pub(crate) fn encoding(element: ElementType) -> EncodingLaunch<Portable> {
    let one = match element.widened() {
        ElementType::F32 => 1f32.to_bits().into(),
        ElementType::F64 => 1f64.to_bits(),
        _ => 1,
    };
    let [sign, greatest, one] =
        [sign_bit(element), greatest_bits(element), one].map(|bits| bits_scalar(element, bits));
    EncodingLaunch::new(sign, greatest, one, kind(element))
}

/// A kernel's types `K` and `F`.
pub(crate) fn kernel_types(element: ElementType) -> [StorageType; 2] {
    [element.bits(), if element == ElementType::F64 { element } else { ElementType::F32 }]
        .map(ElementType::storage)
}

/// The view in a type of 32 or 64 bits, which for f16 and bf16 is a copy.
pub(crate) fn widened(view: &View) -> Result<View> {
    if view.element().size() == 2 { Ok(View::new(view.pack()?, &view.shape)) } else { Ok(view.clone()) }
}

/// A contiguous result in the caller's type. Narrowing is a copy, and `element` must hold each value exactly.
pub(super) fn narrowed(view: View, element: ElementType) -> Result<View> {
    if view.element() == element { Ok(view) } else { Ok(View::new(view.pack_as(element)?, &view.shape)) }
}

pub(super) fn elements_arg<T: Numeric>(view: &View) -> ElementsLaunch<T, Portable> {
    ElementsLaunch::new(view.buffer.arg(), view.layout())
}
