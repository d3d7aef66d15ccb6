//! Cost matrices: tensors whose entries price the pairs of a row and a column.

mod matrix;
mod measures;
mod number;

pub use self::matrix::{Cost, CostMatrix, Total};
pub(crate) use self::matrix::{CostView, Stack};
pub use self::measures::BoxLayout;
pub(crate) use self::number::{Number, decode, download, far, forbidding, greatest, is_whole, upload};
