//! Cost matrices, from CSV, OR-Library and NumPy files.

mod csv;
mod layout;
pub(crate) mod npy;
mod orlib;

use std::path::Path;
use std::str::FromStr;

use crate::DecimalMark;
use crate::error::{Error, ErrorKind, Fault, Result, shown, try_push};
use crate::format::Formats;
use crate::number::{Number, overflowed};
use crate::text::Text;

/// The most costs that a file may hold.
pub const MAX_COSTS: usize = 4_000_000_000;

/// A format of cost files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CostFormat {
    /// A row on each line, with labels or without.
    Csv,
    /// NumPy's format: a matrix, or a batch of them.
    Npy,
    /// OR-Library's: n, and then n × n numbers over any number of lines.
    OrLibrary,
}

const FORMATS: Formats<CostFormat> = Formats(&[
    (CostFormat::Csv, "csv", &["csv", "tsv", "txt", "-"]),
    (CostFormat::Npy, "npy", &["npy"]),
    (CostFormat::OrLibrary, "orlib", &[]),
]);

impl FromStr for CostFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        FORMATS.named(name)
    }
}

/// Options for reading costs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CostOptions {
    /// Whether the costs are gains, for which −∞ forbids a pair too.
    pub maximize: bool,
    /// Whether a CSV's rows, and its columns, have labels. By default those that are not numbers do.
    pub labels: Option<[bool; 2]>,
    /// A CSV's decimal mark. By default the values decide.
    pub decimal_mark: Option<DecimalMark>,
}

/// Costs row by row, in the narrowest type that holds them exactly.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum CostValues {
    /// Whole numbers that all fit 32 bits.
    I32(Vec<i32>),
    /// Other whole numbers.
    I64(Vec<i64>),
    /// An array's float32.
    F32(Vec<f32>),
    /// An array's float64, or text in which some cost is not whole.
    F64(Vec<f64>),
}

impl CostValues {
    /// The costs as f64, which rounds whole numbers past 2⁵³.
    pub fn into_reals(self) -> Vec<f64> {
        match self {
            Self::I32(all) => all.into_iter().map(f64::from).collect(),
            Self::I64(all) => all.into_iter().map(|cost| cost as f64).collect(),
            Self::F32(all) => all.into_iter().map(f64::from).collect(),
            Self::F64(all) => all,
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::I32(all) => all.len(),
            Self::I64(all) => all.len(),
            Self::F32(all) => all.len(),
            Self::F64(all) => all.len(),
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, cost: Number) -> Result<(), Fault> {
        match (&mut *self, cost) {
            (Self::I32(all), Number::Whole(cost @ -0x8000_0000..=0x7fff_ffff)) => try_push(all, cost as i32),
            (Self::I64(all), Number::Whole(cost)) => try_push(all, cost),
            (Self::F64(all), cost) => try_push(all, cost.real()),
            _ => self.widen_for(cost),
        }
    }

    #[cold]
    fn widen_for(&mut self, cost: Number) -> Result<(), Fault> {
        *self = match (std::mem::replace(self, Self::I32(Vec::new())), cost) {
            (Self::I32(all), Number::Whole(_)) => Self::I64(all.into_iter().map(i64::from).collect()),
            (all, _) => Self::F64(all.into_reals()),
        };
        self.push(cost)
    }
}

/// A cost matrix, or a batch, as a file gave it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CostData {
    /// `[rows, columns]`, or `[problems, rows, columns]`.
    pub shape: Vec<usize>,
    /// All finite. A forbidden pair has zero.
    pub values: CostValues,
    /// The places in `values` of the pairs that are forbidden, ascending.
    pub forbidden: Vec<u32>,
    /// The labels of the rows, and of the columns.
    pub labels: [Option<Vec<String>>; 2],
    /// What the user should hear about the reading.
    pub notes: Vec<String>,
}

impl CostData {
    fn new(values: CostValues) -> Self {
        Self { shape: Vec::new(), values, forbidden: Vec::new(), labels: [None, None], notes: Vec::new() }
    }

    /// Keeps the first `count` columns of a matrix this wide.
    fn keep_columns(&mut self, count: usize, width: usize) {
        let mut columns = (0..width).cycle();
        let mut kept = || columns.next() < Some(count);
        match &mut self.values {
            CostValues::I32(all) => all.retain(|_| kept()),
            CostValues::I64(all) => all.retain(|_| kept()),
            CostValues::F32(all) => all.retain(|_| kept()),
            CostValues::F64(all) => all.retain(|_| kept()),
        }
        self.forbidden.retain(|&place| place as usize % width < count);
        self.forbidden
            .iter_mut()
            .for_each(|place| *place -= (*place as usize / width * (width - count)) as u32);
    }

    /// Adds what `word` was read as.
    fn push(&mut self, number: Option<Number>, word: &[u8], options: &CostOptions) -> Result<(), Fault> {
        let place = self.values.len();
        if place == MAX_COSTS {
            return Err(Fault(ErrorKind::Limit, format!("there are more than {MAX_COSTS} costs")));
        }
        let refused = |problem: &str| Fault(ErrorKind::Weight, format!("the cost {} {problem}", shown(word)));
        let number = match number {
            Some(number) => number,
            None if word.is_empty() || word == "∞".as_bytes() => Number::Real(f64::INFINITY),
            None => {
                return Err(Fault::malformed(format!(
                    "the cost {} is not a number; `inf` forbids a pair",
                    shown(word)
                )));
            }
        };
        if overflowed(number, word) {
            return Err(refused("is too large"));
        }
        let forbids = forbids(number.real(), options).map_err(refused)?;
        if forbids {
            try_push(&mut self.forbidden, place as u32)?;
        }
        self.values.push(if forbids { Number::Whole(0) } else { number })
    }
}

/// Whether a cost forbids its pair, or else what is wrong with it.
fn forbids(cost: f64, options: &CostOptions) -> Result<bool, &'static str> {
    match cost {
        _ if cost.is_nan() => Err("is NaN"),
        f64::NEG_INFINITY if !options.maximize => {
            Err("would be an endless gain; it forbids a pair only with --maximize")
        }
        _ => Ok(cost.is_infinite()),
    }
}

/// Reads a file of costs. Without a `format` its extension decides, and standard input, `-`, is CSV.
pub fn read_costs(path: &Path, format: Option<CostFormat>, options: &CostOptions) -> Result<CostData> {
    let (input, name, format) = FORMATS.open(path, format)?;
    parse_costs(input, &name, format, options)
}

/// Reads costs from the bytes of a file. Errors call it `name`.
pub fn parse_costs(
    input: impl std::io::Read,
    name: &str,
    format: CostFormat,
    options: &CostOptions,
) -> Result<CostData> {
    if format != CostFormat::Csv && (options.labels.is_some() || options.decimal_mark.is_some()) {
        return Err(Fault(
            ErrorKind::Format,
            "options about labels and cells apply only to `csv`".to_owned(),
        )
        .at(name, None));
    }
    match format {
        CostFormat::Csv => csv::read(&mut Text::new(input, name), options),
        CostFormat::OrLibrary => orlib::read(&mut Text::new(input, name), options),
        CostFormat::Npy => npy::read(input, options).map_err(|fault| fault.at(name, None)),
    }
}
