//! Dense or sparse costs on the host, as checkers read them.

use super::{CostStorage, Number, decode, forbidding};
use crate::ops::run_offsets;
use crate::{ElementType, Result};

/// Costs to be minimised.
pub(crate) struct HostCosts {
    bytes: Vec<u8>,
    element: ElementType,
    /// The least cost that forbids its pair.
    gate: Number,
    negated: bool,
    shape: [usize; 3],
    layout: Layout,
}

enum Layout {
    Dense {
        strides: [usize; 3],
        mask: Option<Vec<u32>>,
    },
    /// Rows and columns are counted through the batch.
    Sparse {
        offsets: Vec<u32>,
        columns: Vec<u32>,
    },
}

impl HostCosts {
    pub fn new(storage: &CostStorage, negated: bool) -> Result<Self> {
        let shape = storage.stacked();
        let (buffer, stored, layout) = match storage {
            CostStorage::Dense(stack) => {
                let mask = stack.mask.as_ref().map(|mask| mask.to_vec()).transpose()?;
                (
                    &stack.view.buffer,
                    stack.view.element(),
                    Layout::Dense { strides: stack.view.stacked().1, mask },
                )
            }
            CostStorage::Sparse(pairs) => {
                let offsets = run_offsets(&pairs.rows, shape[0] * shape[1])?.to_vec()?;
                (&pairs.values, pairs.stored, Layout::Sparse { offsets, columns: pairs.columns.to_vec()? })
            }
        };
        Ok(Self {
            bytes: buffer.to_bytes()?,
            element: buffer.element(),
            gate: forbidding(stored),
            negated,
            shape,
            layout,
        })
    }

    #[inline]
    fn stored_at(&self, place: usize) -> Option<Number> {
        let size = self.element.size();
        Some(decode(self.element, &self.bytes[size * place..][..size]).negated_if(self.negated))
            .filter(|&cost| cost < self.gate)
    }

    /// The cost of a pair, or `None` if it is forbidden.
    #[inline]
    pub fn get(&self, problem: usize, row: usize, column: usize) -> Option<Number> {
        let line = problem * self.shape[1] + row;
        match &self.layout {
            Layout::Dense { strides, mask } => {
                let bit = line * self.shape[2] + column;
                let is_masked = mask.as_ref().is_some_and(|mask| mask[bit / 32] >> (bit % 32) & 1 == 1);
                self.stored_at(problem * strides[0] + row * strides[1] + column * strides[2])
                    .filter(|_| !is_masked)
            }
            Layout::Sparse { offsets, columns } => {
                let (first, wanted) = (offsets[line] as usize, (problem * self.shape[2] + column) as u32);
                self.stored_at(
                    first + columns[first..offsets[line + 1] as usize].binary_search(&wanted).ok()?,
                )
            }
        }
    }

    /// Whether `holds` is true of the column and the cost of each pair that a row is allowed, in a problem of `width` columns.
    #[inline]
    pub fn all_of_row(
        &self,
        problem: usize,
        row: usize,
        width: usize,
        mut holds: impl FnMut(usize, Number) -> bool,
    ) -> bool {
        let Layout::Sparse { offsets, columns } = &self.layout else {
            return (0..width)
                .all(|column| self.get(problem, row, column).is_none_or(|cost| holds(column, cost)));
        };
        let line = problem * self.shape[1] + row;
        (offsets[line] as usize..offsets[line + 1] as usize).all(|pair| {
            self.stored_at(pair)
                .is_none_or(|cost| holds(columns[pair] as usize - problem * self.shape[2], cost))
        })
    }
}
