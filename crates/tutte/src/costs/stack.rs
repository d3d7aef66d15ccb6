//! Dense costs as kernels see them.

use std::sync::Arc;

use cubecl::prelude::{Numeric, Size};
use tutte_kernels::costs::measures;
use tutte_kernels::costs::view::CostsLaunch;

use super::number::forbidding;
use crate::device::{Buffer, Portable, run};
use crate::tensor::View;
use crate::{Device, Result, Tensor};

/// A dense cost matrix with its types as values.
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

/// For costs of this shape, that of a tensor with a place for each row, and of one with a place for each column.
pub(crate) fn side_shapes(shape: &[usize]) -> [Vec<usize>; 2] {
    let (batch, sides) = shape.split_at(shape.len() - 2);
    [0, 1].map(|side| [batch, &[sides[side]]].concat())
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

    /// The mask with a flag for each pair.
    pub fn masked(&self) -> Result<Option<Tensor<u32>>> {
        let Some(words) = &self.mask else { return Ok(None) };
        let (device, shape) = (self.device(), &self.view.shape);
        let flags = Buffer::indices(device, shape.iter().product())?;
        run!(device, flags.tiles(), measures::unpack_bits(words.arg(), flags.arg(), device.shape()))?;
        Ok(Some(Tensor::new(flags, shape)))
    }

    pub fn is_ragged(&self) -> bool {
        self.sizes.is_some()
    }

    pub fn side_shapes(&self) -> [Vec<usize>; 2] {
        side_shapes(&self.view.shape)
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
