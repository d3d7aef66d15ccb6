//! Cube-wide exchange, reduction and scan. Every unit of the cube must reach each call.
//!
//! Plane operations are the fast path; shared memory serves across planes and without them.

use cubecl::prelude::*;

use crate::device::tile::CubeShape;

/// A barrier that also orders the cube's accesses to global memory, which WGSL's plain one need not.
#[cube]
pub fn sync_memory() {
    sync_storage();
    sync_cube();
}

/// The `value` of the unit at `UNIT_POS ^ mask`. `slots` has a place for each unit.
#[cube]
pub(crate) fn exchange<T: Numeric>(
    slots: &mut SharedMemory<T>,
    value: T,
    #[comptime] mask: usize,
    #[comptime] shape: CubeShape,
) -> T {
    // Metal shuffles no 64-bit values, and Vulkan only 32-bit ones without a feature that wgpu does not ask for.
    let bytes = T::type_size();
    if comptime!(mask < shape.plane && bytes == 4) {
        plane_shuffle_xor(value, comptime!(mask as u32))
    } else if comptime!(mask < shape.plane && bytes == 8) {
        let bits = u64::reinterpret(value);
        let low = plane_shuffle_xor(u32::cast_from(bits), comptime!(mask as u32));
        let high = plane_shuffle_xor(u32::cast_from(bits >> 32), comptime!(mask as u32));
        T::reinterpret(u64::cast_from(high) << 32 | u64::cast_from(low))
    } else {
        slots[UNIT_POS as usize] = value;
        sync_cube();
        let other = slots[UNIT_POS as usize ^ mask];
        sync_cube();
        other
    }
}

/// The greatest `value` in the cube, for every unit.
#[cube]
pub fn cube_max<T: Numeric>(value: T, #[comptime] shape: CubeShape) -> T {
    let mut slots = SharedMemory::<T>::new(shape.units);
    let mut greatest = value;
    #[unroll]
    for step in 0..comptime!(shape.units.ilog2() as usize) {
        greatest = max(greatest, exchange::<T>(&mut slots, greatest, comptime!(1usize << step), shape));
    }
    greatest
}

/// The cube's sum of `value`, for every unit, added as a tree in a fixed order.
#[cube]
pub fn cube_sum<T: Numeric>(value: T, #[comptime] shape: CubeShape) -> T {
    let mut slots = SharedMemory::<T>::new(shape.units);
    let mut sum = value;
    #[unroll]
    for step in 0..comptime!(shape.units.ilog2() as usize) {
        sum += exchange::<T>(&mut slots, sum, comptime!(1usize << step), shape);
    }
    sum
}

/// Adds `amount` to `counters[which]` once for the cube, and gives every unit what it held before.
#[cube]
pub(crate) fn cube_claim(
    counters: &mut Array<Atomic<u32>>,
    which: usize,
    amount: u32,
    #[comptime] shape: CubeShape,
) -> u32 {
    let mut before = 0u32;
    if UNIT_POS == 0 {
        before = counters[which].fetch_add(amount);
    }
    cube_max::<u32>(before, shape)
}

/// Reserves `own` places for each unit at the end of a list whose length is `counters[which]`, and gives the first.
#[cube]
pub(crate) fn cube_reserve(
    counters: &mut Array<Atomic<u32>>,
    which: usize,
    own: u32,
    #[comptime] shape: CubeShape,
) -> usize {
    (cube_claim(counters, which, cube_sum::<u32>(own, shape), shape) + cube_exclusive_sum(own, shape))
        as usize
}

/// Adds to the 64-bit number whose low and high halves are at `at` and after it.
#[cube]
pub(crate) fn add_wide(halves: &mut Array<Atomic<u32>>, at: usize, low: u32, high: u32) {
    let carried = high + u32::cast_from(halves[at].fetch_add(low) > u32::MAX - low);
    if carried != 0 {
        halves[at + 1].fetch_add(carried);
    }
}

/// The sum of `value` over the units before this one.
#[cube]
pub fn cube_exclusive_sum(value: u32, #[comptime] shape: CubeShape) -> u32 {
    cube_sum_before::<u32>(value, shape)
}

/// As [`cube_exclusive_sum()`], for any type.
#[cube]
pub(crate) fn cube_sum_before<T: Numeric>(value: T, #[comptime] shape: CubeShape) -> T {
    // A butterfly: at each step a unit learns the total of the neighbouring block, and counts it
    // if that block comes first.
    let mut slots = SharedMemory::<T>::new(shape.units);
    let mut total = value;
    let mut before = T::from_int(0);
    #[unroll]
    for step in 0..comptime!(shape.units.ilog2() as usize) {
        let mask = comptime!(1usize << step);
        let other = exchange::<T>(&mut slots, total, mask, shape);
        total += other;
        before += select(UNIT_POS as usize & mask != 0, other, T::from_int(0));
    }
    before
}

/// A value, and a tag that settles ties.
#[derive(CubeType)]
pub struct Least<T: Numeric> {
    pub value: T,
    pub tag: i32,
}

#[cube]
impl<T: Numeric> Least<T> {
    pub fn new(value: T, tag: i32) -> Least<T> {
        Least::<T> { value, tag }
    }

    /// Becomes the other, if that is less.
    pub fn take(&mut self, value: T, tag: i32) {
        let is_less = value < self.value || (value == self.value && tag < self.tag);
        self.value = select(is_less, value, self.value);
        self.tag = select(is_less, tag, self.tag);
    }
}

/// The least in the cube, for every unit. A few planes are joined in one exchange, and not step by step.
#[cube]
pub(crate) fn cube_least<T: Numeric>(own: &Least<T>, #[comptime] shape: CubeShape) -> Least<T> {
    let mut values = SharedMemory::<T>::new(shape.units);
    let mut tags = SharedMemory::<i32>::new(shape.units);
    let group = comptime!(shape.plane.max(shape.units / 8));
    let mut least = Least::<T> { value: own.value, tag: own.tag };
    #[unroll]
    for step in 0..comptime!(group.ilog2() as usize) {
        let mask = comptime!(1usize << step);
        let value = exchange::<T>(&mut values, least.value, mask, shape);
        let tag = exchange::<i32>(&mut tags, least.tag, mask, shape);
        least.take(value, tag);
    }
    if comptime!(group < shape.units) {
        if UNIT_POS as usize & (group - 1) == 0 {
            values[UNIT_POS as usize / group] = least.value;
            tags[UNIT_POS as usize / group] = least.tag;
        }
        sync_cube();
        #[unroll]
        for other in 0..comptime!(shape.units / group) {
            least.take(values[other], tags[other]);
        }
        sync_cube();
    }
    least
}
