//! The host's part of [`tutte_kernels::ops::jump`].

use tutte_kernels::ops::jump;

use super::zeros;
use crate::device::{Buffer, run};
use crate::{ElementType, Result};

/// Makes each vertex's parent its root.
pub(crate) fn shortcut(parents: &Buffer) -> Result<()> {
    let device = parents.device();
    loop {
        let is_unfinished = zeros(device, ElementType::U32, 1)?;
        run!(device, parents.tiles(), jump::shortcut(parents.arg(), is_unfinished.arg(), device.shape()))?;
        if is_unfinished.to_vec::<u32>()? == [0] {
            return Ok(());
        }
    }
}
