//! `--method`, for the problems that take either a cube each or the whole device.

use clap::ValueEnum;
use tutte::{AssignMethod, RouteMethod};

#[derive(Clone, Copy, ValueEnum)]
pub enum MethodFlag {
    Auto,
    Batched,
    WholeDevice,
}

/// The library's type for a problem's methods.
pub trait Method: Copy + PartialEq {
    const BATCHED: Self;
    const WHOLE_DEVICE: Self;

    /// As the flag spells it.
    fn name(self) -> &'static str {
        if self == Self::WHOLE_DEVICE { "whole-device" } else { "batched" }
    }
}

impl Method for RouteMethod {
    const BATCHED: Self = Self::Batched;
    const WHOLE_DEVICE: Self = Self::WholeDevice;
}

impl Method for AssignMethod {
    const BATCHED: Self = Self::Batched;
    const WHOLE_DEVICE: Self = Self::WholeDevice;
}

impl MethodFlag {
    pub fn chosen<M: Method>(self) -> Option<M> {
        match self {
            Self::Auto => None,
            Self::Batched => Some(M::BATCHED),
            Self::WholeDevice => Some(M::WHOLE_DEVICE),
        }
    }
}
