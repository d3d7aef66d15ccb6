//! Numbers with an exponent of their own. A grid of 600 × 600 has more shortest paths than even f64 can count.

use cubecl::prelude::*;

use crate::device::cube::exchange;
use crate::device::tile::CubeShape;

const NO_EXPONENT: i32 = -(1 << 30);

/// `mantissa` × 2^`exponent`, which is not negative.
#[derive(CubeType)]
pub(super) struct Scaled {
    pub mantissa: f32,
    pub exponent: i32,
}

/// 2^`exponent`, or zero if f32 cannot hold that. The exponent is at most 127.
#[cube]
pub(super) fn power_of_two(exponent: i32) -> f32 {
    f32::reinterpret(max(exponent + 127, 0i32) << 23)
}

#[cube]
impl Scaled {
    pub fn zero() -> Scaled {
        Scaled { mantissa: 0.0f32, exponent: NO_EXPONENT.runtime() }
    }

    pub fn add(&mut self, mantissa: f32, exponent: i32) {
        let greater = max(self.exponent, exponent);
        self.mantissa = self.mantissa * power_of_two(self.exponent - greater)
            + mantissa * power_of_two(exponent - greater);
        self.exponent = greater;
    }

    /// Gives each unit the sum over its aligned group of `lanes` units.
    pub fn join(&mut self, #[comptime] lanes: usize, #[comptime] shape: CubeShape) {
        let mut mantissas = SharedMemory::<f32>::new(shape.units);
        let mut exponents = SharedMemory::<i32>::new(shape.units);
        #[unroll]
        for step in 0..comptime!(lanes.ilog2() as usize) {
            let mantissa = exchange::<f32>(&mut mantissas, self.mantissa, comptime!(1usize << step), shape);
            let exponent = exchange::<i32>(&mut exponents, self.exponent, comptime!(1usize << step), shape);
            self.add(mantissa, exponent);
        }
    }

    /// Stores a number that is not zero as two words, with a mantissa from 1 to 2.
    pub fn store(&self, words: &mut Array<i32>, place: usize) {
        let bits = i32::reinterpret(self.mantissa);
        words[2 * place] = (bits & 0x007f_ffff) | 0x3f80_0000;
        words[2 * place + 1] = self.exponent + (bits >> 23) - 127;
    }
}
