//! The weights that PageRank's floats can work with.

use tutte_kernels::ops::{elements, validate};

use crate::device::{Buffer, run};
use crate::ops::first_bad;
use crate::{ElementType, Error, Result};

/// The totals of weights that a float type can divide probabilities by without losing them.
#[derive(Clone, Copy)]
pub(super) struct WeightRange {
    float: ElementType,
    least: f64,
    most: f64,
}

impl WeightRange {
    pub fn of(float: ElementType) -> Self {
        let (least, most) = if float == ElementType::F64 { (1e-250, 1e250) } else { (1e-20, 1e20) };
        Self { float, least, most }
    }

    /// Casts validated weights, with clamping. A weight too small for the type is raised to a value far below the least
    /// total. One too large is lowered to a value whose total is still refused but cannot overflow.
    pub fn cast(self, weights: &Buffer) -> Result<Buffer> {
        let device = weights.device();
        let output = Buffer::new(device, self.float, weights.len())?;
        let tiny = if self.float == ElementType::F64 { 1e-300 } else { 1e-37 };
        let (least, most) = (self.float.scalar(tiny), self.float.scalar(2.0 * self.most));
        let types = [weights.storage(), output.storage()];
        run!(
            device,
            output.tiles(),
            elements::to_float(weights.arg(), output.arg(), least, most, device.shape(), types)
        )?;
        Ok(output)
    }

    /// Refuses a total outside the range.
    pub fn check_total(self, what: &'static str, total: f64) -> Result<f64> {
        if !(self.least..=self.most).contains(&total) {
            return Err(Error::WeightTotal { what, least: self.least, most: self.most, element: self.float });
        }
        Ok(total)
    }

    /// Refuses a vertex whose total is neither zero nor within the range.
    pub fn check_out_weights(self, totals: &Buffer) -> Result<()> {
        let device = totals.device();
        let (least, most) = (self.float.scalar(self.least), self.float.scalar(self.most));
        let found = first_bad(device, |findings| {
            run!(
                device,
                totals.tiles(),
                validate::check_range(
                    totals.arg(),
                    least,
                    most,
                    findings.arg(),
                    device.shape(),
                    totals.storage()
                )
            )
        })?;
        let Self { float: element, least, most } = self;
        found.map_or(Ok(()), |vertex| Err(Error::OutWeight { vertex, least, most, element }))
    }
}
