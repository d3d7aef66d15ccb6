//! `--method`, for the problems that take either a cube each or the whole device.

use clap::ValueEnum;
use tutte::{AssignMethod, RouteMethod};

#[derive(Clone, Copy, ValueEnum)]
pub enum MethodFlag {
    Auto,
    CubeEach,
    WholeDevice,
}

/// The library's type for a problem's methods.
pub trait Method: Copy + PartialEq {
    const CUBE_EACH: Self;
    const WHOLE_DEVICE: Self;

    /// As the flag spells it.
    fn name(self) -> &'static str {
        if self == Self::WHOLE_DEVICE { "whole-device" } else { "cube-each" }
    }
}

impl Method for RouteMethod {
    const CUBE_EACH: Self = Self::CubeEach;
    const WHOLE_DEVICE: Self = Self::WholeDevice;
}

impl Method for AssignMethod {
    const CUBE_EACH: Self = Self::CubeEach;
    const WHOLE_DEVICE: Self = Self::WholeDevice;
}

impl MethodFlag {
    pub fn chosen<M: Method>(self) -> Option<M> {
        match self {
            Self::Auto => None,
            Self::CubeEach => Some(M::CUBE_EACH),
            Self::WholeDevice => Some(M::WHOLE_DEVICE),
        }
    }
}
