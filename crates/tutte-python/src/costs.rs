//! A cost matrix, from the description that `tutte.Costs` gives of it.

use pyo3::prelude::*;
use tutte::{BoxLayout, Cost, CostMatrix, Device};

use crate::array::{Array, FromNumber, Number};
use crate::error::{Failure, Result};
use crate::names::choose;

#[derive(FromPyObject)]
pub struct Costs {
    /// The constructor of `CostMatrix`.
    form: String,
    /// The costs, or the rows' points or boxes.
    pub values: Array,
    /// The indices of sparse costs, or the columns' points or boxes.
    others: Vec<Array>,
    shape: Vec<usize>,
    radius: Number,
    layout: String,
    sizes: Option<Vec<[usize; 2]>>,
    forbidden: Option<Array>,
}

impl Costs {
    /// Whether the values are a dense array of the costs.
    pub fn is_plain(&self) -> bool {
        self.form == "dense"
    }

    /// `W` is the type of the values.
    pub fn upload<W: Cost<Total: FromNumber>>(&self, device: &Device) -> Result<CostMatrix<W::Total>> {
        let values = &self.values.upload::<W>(device)?;
        let layouts = [BoxLayout::Corners, BoxLayout::CornerAndSize, BoxLayout::CentreAndSize];
        let layout = || choose("layout", &self.layout, &layouts);
        let mut matrix = match (&*self.form, &self.others[..]) {
            ("dense", []) => CostMatrix::new(values),
            ("pairs", [pairs]) => CostMatrix::from_pairs(&pairs.cast::<i32>(device)?, values, &self.shape),
            (measure, [columns]) => {
                let columns = &columns.cast::<W>(device)?;
                match measure {
                    "euclidean" => CostMatrix::euclidean(values, columns),
                    "squared_euclidean" => CostMatrix::squared_euclidean(values, columns),
                    "manhattan" => CostMatrix::manhattan(values, columns),
                    "cosine" => CostMatrix::cosine(values, columns),
                    "iou" => CostMatrix::iou_with_layout(values, columns, layout()?),
                    "giou" => CostMatrix::giou_with_layout(values, columns, layout()?),
                    "iou_overlapping" => CostMatrix::iou_overlapping(values, columns, layout()?),
                    "euclidean_within" => {
                        CostMatrix::euclidean_within(values, columns, FromNumber::from_number(self.radius))
                    }
                    _ => return Err(Failure::value(format!("`{measure}` is no measure"))),
                }
            }
            ("csr", [offsets, columns]) => CostMatrix::from_csr(
                &offsets.cast::<i32>(device)?,
                &columns.cast(device)?,
                values,
                &self.shape,
            ),
            (form, _) => return Err(Failure::value(format!("`{form}` is no form of costs"))),
        }?;
        if let Some(sizes) = &self.sizes {
            matrix = matrix.sizes(sizes)?;
        }
        if let Some(mask) = &self.forbidden {
            matrix = matrix.forbid(&mask.cast::<i32>(device)?)?;
        }
        Ok(matrix)
    }
}
