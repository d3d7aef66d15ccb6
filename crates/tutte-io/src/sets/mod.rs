//! Several sets of items for a multidimensional assignment: their pairwise costs, or their points.

mod columns;
mod pairwise;
mod points;

use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use crate::costs::npy;
use crate::error::{Error, ErrorKind, Fault, Result};
use crate::format::Formats;
use crate::text::Text;
use crate::{CostValues, DecimalMark};

/// The most coordinates that a table of points may hold, once its sets are padded to one size.
pub const MAX_COORDINATES: usize = 1 << 28;

/// A format of files of sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SetFormat {
    /// The number of sets, the items in each, and a matrix for each pair of sets, over any number of lines.
    Pairwise,
    /// NumPy's format: `[pairs, items, items]` costs, or `[sets, items, dimensions]` points.
    Npy,
    /// A point on each line: its set, and its coordinates.
    Csv,
}

const FORMATS: Formats<SetFormat> = Formats(&[
    (SetFormat::Pairwise, "pairwise", &[]),
    (SetFormat::Npy, "npy", &["npy"]),
    (SetFormat::Csv, "csv", &["csv", "tsv"]),
]);

impl FromStr for SetFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        FORMATS.named(name)
    }
}

/// Options for reading sets.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SetOptions {
    /// Whether an array holds points, and not costs.
    pub points: bool,
    /// A CSV's decimal mark. By default the values decide.
    pub decimal_mark: Option<DecimalMark>,
}

/// Sets as a file gave them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SetData {
    /// Whether the values are points, and not costs.
    pub are_points: bool,
    /// `[sets, items, dimensions]`, or `[pairs, items, items]`.
    pub shape: [usize; 3],
    /// From text they are all finite. An array's are as it has them, since its padding may hold anything.
    pub values: CostValues,
    /// A table's sets: each one's name and number of items. Smaller sets are padded with zeros.
    pub sets: Option<Vec<(String, usize)>>,
    /// The labels of each set's items, if a table has a column of them.
    pub labels: Option<Vec<Vec<String>>>,
    /// What the user should hear about the reading.
    pub notes: Vec<String>,
}

impl SetData {
    fn new(are_points: bool, shape: [usize; 3], values: CostValues) -> Self {
        Self { are_points, shape, values, sets: None, labels: None, notes: Vec::new() }
    }
}

/// Reads a file of sets. Without a `format` its extension decides.
pub fn read_sets(path: &Path, format: Option<SetFormat>, options: &SetOptions) -> Result<SetData> {
    let (input, name, format) = FORMATS.open(path, format)?;
    parse_sets(input, &name, format, options)
}

/// Reads sets from the bytes of a file. Errors call it `name`.
pub fn parse_sets(input: impl Read, name: &str, format: SetFormat, options: &SetOptions) -> Result<SetData> {
    let refused = |cause: &str| Err(Fault(ErrorKind::Format, cause.to_owned()).at(name, None));
    match format {
        SetFormat::Csv => points::read(&mut Text::new(input, name), options),
        _ if options.decimal_mark.is_some() => refused("a decimal mark applies only to `csv`"),
        SetFormat::Pairwise if options.points => refused("`pairwise` holds costs, and not points"),
        SetFormat::Pairwise => pairwise::read(&mut Text::new(input, name)),
        SetFormat::Npy => array(input, options).map_err(|fault| fault.at(name, None)),
    }
}

fn array(input: impl Read, options: &SetOptions) -> Result<SetData, Fault> {
    let (shape, values) = npy::array(input)?;
    let pairs = if shape.len() == 3 { shape[0] } else { 1 };
    let others = pairs.saturating_mul(2).isqrt();
    let is_of_sets = pairs > 0 && others.checked_mul(others + 1) == pairs.checked_mul(2);
    let expected = match shape[..] {
        [sets, items, dimensions] if options.points => {
            return Ok(SetData::new(true, [sets, items, dimensions], values));
        }
        _ if options.points => "[sets, items, dimensions]",
        [.., rows, columns] if rows == columns && is_of_sets => {
            return Ok(SetData::new(false, [pairs, rows, columns], values));
        }
        _ => "[pairs, items, items] for 1, 3, 6, 10, … pairs, or with --points [sets, items, dimensions]",
    };
    Err(Fault(ErrorKind::Format, format!("the array has the shape {shape:?}, but must be {expected}")))
}
