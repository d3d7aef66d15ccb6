//! The tensor operators, against ndarray.

mod along_axis;
mod by_element;
mod by_index;
mod chains;
pub mod sample;
mod views;
