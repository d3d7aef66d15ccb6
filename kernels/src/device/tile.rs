//! How a launch cuts an array into tiles, one for each cube.

use cubecl::prelude::*;

/// A device's shape, which a kernel takes as a `#[comptime]` argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CubeShape {
    /// The units of a cube: a power of two, and 1 on the CPU.
    pub units: usize,
    /// How many neighbouring units are sure to share a plane; 1 without plane operations.
    pub plane: usize,
    /// The items of a tile that each unit handles.
    pub items: usize,
}

impl CubeShape {
    /// A shape with these fields.
    pub const fn new(units: usize, plane: usize, items: usize) -> Self {
        Self { units, plane, items }
    }

    /// The items that a cube handles.
    pub const fn tile(self) -> usize {
        self.units * self.items
    }

    /// The cubes that cover `len` items.
    pub const fn tiles(self, len: usize) -> usize {
        len.div_ceil(self.tile())
    }
}

/// The positions `start..end`.
#[derive(CubeType, Clone, Copy)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// This unit's part of an array of `len` items, as one run. Use it where order matters.
#[cube]
pub(crate) fn unit_run(len: usize, #[comptime] shape: CubeShape) -> Span {
    let start = CUBE_POS * comptime!(shape.tile()) + UNIT_POS as usize * shape.items;
    Span { start, end: min(start + shape.items, len) }
}

#[cube]
fn unit_stride(len: usize, #[comptime] shape: CubeShape) -> Span {
    let tile = comptime!(shape.tile());
    Span { start: CUBE_POS * tile + UNIT_POS as usize, end: min(CUBE_POS * tile + tile, len) }
}

/// This unit's positions in an array of `len` items, interleaved with its neighbours' so that a
/// plane's accesses coalesce: `for i in unit_items(len, shape) { … }`.
pub fn unit_items(_len: usize, _shape: CubeShape) -> std::ops::Range<usize> {
    cubecl::unexpanded!()
}

/// What `#[cube]` expands a call of [`unit_items()`] to.
pub mod unit_items {
    use super::*;

    pub fn expand(
        scope: &mut Scope,
        len: NativeExpand<usize>,
        shape: CubeShape,
    ) -> SteppedRangeExpand<usize> {
        let span = unit_stride::expand(scope, len, shape);
        range_stepped::expand(scope, span.start, span.end, shape.units.into())
    }
}

#[cube]
fn share_stride(len: usize) -> Span {
    let share = len.div_ceil(CUBE_COUNT);
    Span { start: CUBE_POS * share + UNIT_POS as usize, end: min(CUBE_POS * share + share, len) }
}

/// As [`unit_items()`] for a length that only the device knows: the cubes of the launch, however many,
/// take equal parts.
pub fn unit_share(_len: usize) -> std::ops::Range<usize> {
    cubecl::unexpanded!()
}

/// What `#[cube]` expands a call of [`unit_share()`] to.
pub mod unit_share {
    use super::*;

    #[cube]
    fn units() -> usize {
        CUBE_DIM as usize
    }

    pub fn expand(scope: &mut Scope, len: NativeExpand<usize>) -> SteppedRangeExpand<usize> {
        let (span, units) = (share_stride::expand(scope, len), units::expand(scope));
        range_stepped::expand(scope, span.start, span.end, units)
    }
}

pub(crate) const BANKS: usize = 32;

/// A place in shared memory, with gaps so that neighbouring units' runs start in different banks.
#[cube]
pub(crate) fn spaced(place: usize) -> usize {
    place + place / BANKS
}
