//! The key columns of a table.

use std::fmt;

use crate::tensor::View;
use crate::{Device, Error, Index, Result, Tensor};

/// The most rows of a table in a join.
const MOST_ROWS: usize = 2_000_000_000;
const MOST_COLUMNS: usize = 32;

/// The keys of a table's rows: one or more columns of integers, and which rows are null.
///
/// Columns are paired with the other table's in order, and compare by value whatever their types.
#[derive(Clone)]
pub struct JoinKeys {
    pub(super) columns: Vec<View>,
    pub(super) masks: Vec<View>,
}

impl JoinKeys {
    /// Keys of one column, a vector of up to 2,000,000,000 rows.
    pub fn new<I: Index>(column: &Tensor<I>) -> Result<Self> {
        if column.shape().len() != 1 {
            return Err(column.wrong_shape("a key column", "a vector".to_owned()));
        }
        Self::require_rows(column.len())?;
        Ok(Self { columns: vec![column.view()], masks: Vec::new() })
    }

    /// Adds a column, up to 32 in all.
    pub fn and<I: Index>(mut self, column: &Tensor<I>) -> Result<Self> {
        column.view().require_vector("a key column", self.device(), self.rows())?;
        self.columns.push(column.view());
        Error::at_most("key columns", self.columns.len(), MOST_COLUMNS).map(|()| self)
    }

    /// Makes the keys null where `mask` is zero. A null matches nothing, not even a null. Call it for each column
    /// that has a mask.
    pub fn valid(mut self, mask: &Tensor<u32>) -> Result<Self> {
        mask.view().require_vector("a mask", self.device(), self.rows())?;
        self.masks.push(mask.view());
        Ok(self)
    }

    /// The rows of the table.
    pub fn rows(&self) -> usize {
        self.columns[0].shape[0]
    }

    /// The device that holds the columns.
    pub fn device(&self) -> &Device {
        self.columns[0].buffer.device()
    }

    pub(super) fn require_rows(rows: usize) -> Result<()> {
        Error::at_most("rows", rows, MOST_ROWS)
    }

    pub(super) fn require_partner(&self, right: &Self) -> Result<()> {
        self.device().require_same(right.device())?;
        let (left, right) = (self.columns.len(), right.columns.len());
        if left == right { Ok(()) } else { Err(Error::KeyColumns { left, right }) }
    }
}

impl fmt::Debug for JoinKeys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "JoinKeys({} rows of {} columns on {})",
            self.rows(),
            self.columns.len(),
            self.device().id()
        )
    }
}
