//! Merging ascending lists of i64, none of which is empty or holds `i64::MAX`.

use tutte_kernels::device::tile::CubeShape;
use tutte_kernels::ops::merge::{self, ListsLaunch};

use crate::Result;
use crate::device::{Buffer, Portable, run};
use crate::ops::merge_shape;

/// The list `first`, and the list `shift + second` or, if `mirrored`, `shift − second` from its end.
#[derive(Clone, Copy)]
pub(crate) struct Lists<'a> {
    pub first: &'a Buffer,
    pub second: &'a Buffer,
    pub shift: i64,
    pub mirrored: bool,
}

impl<'a> Lists<'a> {
    pub fn shifted(list: &'a Buffer, shift: i64) -> Self {
        Self { first: list, second: list, shift, mirrored: false }
    }

    /// Keys are equal where a value of each list add up to `sum`.
    pub fn mirrored(first: &'a Buffer, second: &'a Buffer, sum: i64) -> Self {
        Self { first, second, shift: sum, mirrored: true }
    }

    pub fn arg(self) -> ListsLaunch<Portable> {
        ListsLaunch::new(self.first.arg(), self.second.arg(), self.shift, i64::MAX, self.mirrored)
    }

    /// The cuts for tiles of this shape, of which there is one more than of tiles.
    pub fn cut(self, shape: CubeShape) -> Result<Buffer> {
        let device = self.first.device();
        let cuts = Buffer::indices(device, shape.tiles(self.first.len() + self.second.len()) + 1)?;
        let each = device.uneven_shape();
        run!(device, each.tiles(cuts.len()), merge::cut_lists(self.arg(), shape.tile(), cuts.arg(), each))?;
        Ok(cuts)
    }

    pub fn merge_into(self, merged: &Buffer) -> Result<()> {
        let device = merged.device();
        let shape = merge_shape(device, 1);
        let cuts = self.cut(shape)?;
        run!(device, cuts.len() - 1, merge::merge_lists(self.arg(), cuts.arg(), merged.arg(), shape))
    }
}
