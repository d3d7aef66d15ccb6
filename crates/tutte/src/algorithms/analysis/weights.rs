//! Weights for the analyses whose answers do not depend on their unit.

use tutte_kernels::algorithms::analysis;
use tutte_kernels::ops::number::Operation;

use crate::device::{Buffer, run};
use crate::ops::reduce_all;
use crate::{Device, ElementType, Result};

pub(crate) fn widest_float(device: &Device) -> ElementType {
    if device.supports(ElementType::F64) { ElementType::F64 } else { ElementType::F32 }
}

/// The weights in the widest float, times the power of two that takes the greatest to between 1 and 2. No sum of them then
/// overflows. It also gives the unit that they are in.
pub(crate) fn scaled_weights(weights: &Buffer) -> Result<(Buffer, f64)> {
    let (device, float) = (weights.device(), widest_float(weights.device()));
    let greatest = if weights.len() == 0 { 0.0 } else { reduce_all(weights, Operation::Max)? };
    let exponent = 1 - libm::frexp(greatest).1;
    let [first, second] =
        [exponent / 2, exponent - exponent / 2].map(|half| float.scalar(libm::ldexp(1.0, half)));
    let scaled = Buffer::new(device, float, weights.len())?;
    let types = [weights.storage(), scaled.storage()];
    run!(
        device,
        scaled.tiles(),
        analysis::scale_weights(weights.arg(), first, second, scaled.arg(), device.shape(), types)
    )?;
    Ok((scaled, libm::ldexp(1.0, -exponent)))
}
