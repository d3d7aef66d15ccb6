//! Strided views of a buffer, and the copy from one to another.

use cubecl::prelude::*;

use crate::device::tile::{CubeShape, unit_items};

/// Where a view's elements lie in its buffer. The axes run from the innermost, and the outermost needs no size.
/// Their number is known at compile time. The host merges what axes it can, and pads them to three with endless ones.
#[derive(CubeLaunch, CubeType)]
pub struct Strided {
    pub start: usize,
    pub sizes: Sequence<usize>,
    pub strides: Sequence<usize>,
}

#[cube]
impl Strided {
    /// The place of element `index`, counted row by row. Products wrap, so a stride may stand for a negative one.
    pub fn place(&self, index: usize) -> usize {
        let mut place = self.start + index * self.strides[0usize];
        // Vectors, which are most views, need no more.
        if index >= self.sizes[0usize] {
            let mut rest = index;
            let inner = self.sizes.len();
            place = self.start;
            #[unroll]
            for axis in 0..inner {
                let mut outer = 0usize;
                if rest >= self.sizes[axis] {
                    outer = rest / self.sizes[axis];
                }
                place += (rest - outer * self.sizes[axis]) * self.strides[axis];
                rest = outer;
            }
            place += rest * self.strides[inner];
        }
        place
    }
}

/// Copies `len` elements from one view to another, with the device's own cast.
#[cube(launch_unchecked)]
pub fn copy_view<From: Numeric, To: Numeric>(
    input: &Array<From>,
    from: &Strided,
    output: &mut Array<To>,
    to: &Strided,
    len: usize,
    #[comptime] shape: CubeShape,
    #[define(From, To)] _types: [StorageType; 2],
) {
    for i in unit_items(len, shape) {
        let place = to.place(i);
        output[place] = To::cast_from(input[from.place(i)]);
    }
}
