//! What the searches have in common: the type that they count in, and their limit and status.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::Args;
use ndarray_npy::WritableElement;
use serde::Serialize;
use tutte::{Control, Device, Distance, ElementType, Error};
use tutte_io::{Places, Weights};

use crate::flags::{number, seconds};
use crate::output::{Seconds, timed};
use crate::terminal::Terminal;

/// A type of distances that the command can give.
pub trait Cost: Distance + Display + FromStr + Serialize + WritableElement {
    /// The cost, if there is a way.
    fn reached(self) -> Option<Self> {
        (self != Self::UNREACHED).then_some(self)
    }

    /// For a table.
    fn shown(self) -> String {
        self.reached().map_or_else(|| "none".to_owned(), |cost| cost.to_string())
    }
}

impl<D: Distance + Display + FromStr + Serialize + WritableElement> Cost for D {}

#[derive(Args)]
pub struct Limits {
    /// Count what is further than this as out of reach
    #[arg(long = "max-distance", value_name = "DISTANCE", value_parser = |text: &str| number(|limit| limit >= 0.0, "0 or more")(text).map(|_| text.to_owned()))]
    limit: Option<String>,
    /// Stop searching after this long, with what has been found
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    time_limit: Option<Duration>,
}

impl Limits {
    /// A whole limit is taken as it is written, since f64 would round a large one.
    pub fn distance<D: Cost>(&self) -> D {
        let parse = |limit: &str| {
            limit.parse().unwrap_or_else(|_| D::saturating_from(limit.parse().unwrap_or_default()))
        };
        self.limit.as_deref().map_or(D::UNREACHED, parse)
    }

    /// Runs a search with what an attempt in a narrower type has left of the time.
    pub fn search<T>(
        &self,
        terminal: &Terminal,
        seconds: &mut Seconds,
        search: impl FnOnce(Control) -> T,
    ) -> T {
        let left = self.time_limit.map(|limit| limit.saturating_sub(Duration::from_secs_f64(seconds.solve)));
        timed(&mut seconds.solve, || terminal.solve("searching", left, search))
    }
}

/// A search that can count in any type.
pub trait Search {
    /// Searches in `D` and, if that works, gives the answer; the inner result is that of writing it.
    fn answer<D: Cost>(&mut self) -> tutte::Result<Result<()>>;
}

/// What the weights call for.
#[derive(Clone, Copy, PartialEq)]
pub enum Counting {
    Narrow,
    Wide,
    Real,
}

impl Counting {
    pub fn of(weights: Option<&Weights>) -> Self {
        match weights {
            None | Some(Weights::U32(_)) => Self::Narrow,
            Some(Weights::I64(_)) => Self::Wide,
            Some(_) => Self::Real,
        }
    }

    /// Searches in the narrowest whole type that holds the answer, or the widest float of the device.
    pub fn run(self, search: &mut impl Search, device: &Device, places: Places<'_>) -> Result<Result<()>> {
        let has_f64 = device.supports(ElementType::F64);
        let outcome = match self {
            Self::Real if has_f64 => search.answer::<f64>(),
            Self::Real => search.answer::<f32>(),
            Self::Wide => search.answer::<u64>(),
            Self::Narrow => match search.answer::<u32>() {
                Err(Error::TooFar { .. }) => search.answer::<u64>(),
                narrow => narrow,
            },
        };
        outcome.map_err(|error| match error {
            Error::TooFar { vertex, element, .. } => {
                anyhow!(
                    "the distance of vertex `{}` is more than {element} can hold",
                    places.name(vertex as u32)
                )
            }
            other => other.into(),
        })
    }
}
