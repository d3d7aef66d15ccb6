//! How large the workloads' inputs are.

use std::num::NonZeroU32;

use serde::Serialize;
use tutte::{Backend, Device};

/// How large the inputs are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Size {
    #[serde(rename = "size")]
    class: Class,
    shrink: NonZeroU32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Class {
    Tiny,
    Small,
    Full,
}

impl Size {
    /// For a quick check that everything runs.
    pub const TINY: Self = Self { class: Class::Tiny, shrink: NonZeroU32::MIN };
    /// For a CPU.
    pub const SMALL: Self = Self { class: Class::Small, ..Self::TINY };
    /// For a large GPU. The workloads are named for this size.
    pub const FULL: Self = Self { class: Class::Full, ..Self::TINY };

    /// Each of those with its name.
    pub const NAMED: &[(&str, Self)] = &[("tiny", Self::TINY), ("small", Self::SMALL), ("full", Self::FULL)];

    /// The size with one of those names.
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.iter().find_map(|&(known, size)| (known == name).then_some(size))
    }

    /// Full for a GPU, and small for the CPU or a GPU that it emulates.
    pub fn suiting(device: &Device) -> Self {
        if device.info().backend == Backend::Cpu || device.info().software { Self::SMALL } else { Self::FULL }
    }

    /// Inputs with this many times less work, but no smaller than the tiny ones. Where an input has a power
    /// of two of something, the nearest power is taken.
    #[must_use]
    pub fn shrunk(self, shrink: NonZeroU32) -> Self {
        Self { shrink, ..self }
    }

    pub(crate) fn pick<T>(self, tiny: T, small: T, full: T) -> T {
        match self.class {
            Class::Tiny => tiny,
            Class::Small => small,
            Class::Full => full,
        }
    }

    /// A number to whose `power` the work is proportional.
    pub(crate) fn root(self, power: u32, [tiny, small, full]: [usize; 3]) -> usize {
        let divisor = libm::pow(self.shrink.get().into(), f64::from(power).recip());
        ((self.pick(tiny, small, full) as f64 / divisor).round() as usize).max(tiny)
    }

    /// The base 2 logarithm of a number to which the work is proportional.
    pub(crate) fn bits(self, [tiny, small, full]: [u32; 3]) -> u32 {
        let halvings = f64::from(self.shrink.get()).log2().round() as u32;
        self.pick(tiny, small, full).saturating_sub(halvings).max(tiny)
    }
}

#[test]
fn shrinking_divides_the_work_down_to_the_tiny_size() {
    let sizes = [1, 10, 100, u32::MAX].map(|shrink| Size::FULL.shrunk(NonZeroU32::new(shrink).unwrap()));
    assert_eq!(sizes.map(|size| size.root(2, [8, 50, 1000])), [1000, 316, 100, 8]);
    assert_eq!(sizes.map(|size| size.bits([10, 18, 22])), [22, 19, 15, 10]);
}
