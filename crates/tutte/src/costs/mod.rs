//! Cost matrices: tensors whose entries price the pairs of a row and a column.

mod host;
mod matrix;
mod measures;
mod near;
mod number;
mod pairs;
mod sparse;
mod stack;

pub(crate) use self::host::HostCosts;
pub(crate) use self::matrix::CostStorage;
pub use self::matrix::{Cost, CostMatrix, Total};
pub use self::measures::BoxLayout;
pub(crate) use self::number::{
    Number, decode, download, epsilon, far, forbidding, greatest, is_whole, upload, upload_each,
};
pub(crate) use self::pairs::Pairs;
pub use self::sparse::ListedCosts;
pub(crate) use self::stack::{CostView, Stack, side_shapes};
