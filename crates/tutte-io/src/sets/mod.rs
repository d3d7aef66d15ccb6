//! Several sets of items for a multidimensional assignment: their pairwise costs, or their points.

mod pairwise;
mod points;

use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, ErrorKind, Fault, Result};
use crate::format::Formats;
use crate::options::deref_to_table;
use crate::source::Input;
use crate::table::npy::{Array, size_bound};
use crate::text::Text;
use crate::{CostValues, MAX_COSTS, TableFormat, TableOptions};

/// The most coordinates that a table of points may hold, once its sets are padded to one size.
pub const MAX_COORDINATES: usize = 1 << 28;

/// A format of files of sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SetFormat {
    /// The number of sets, the items in each, and a matrix for each pair of sets, over any number of lines.
    Pairwise,
    /// A table in any [`TableFormat`] with a point on each row: its set, and its coordinates. An array may also be
    /// `[pairs, items, items]` costs, or `[sets, items, dimensions]` points.
    Table,
}

const FORMATS: Formats<SetFormat> = Formats(&[(SetFormat::Pairwise, "pairwise", &[])]);

impl FromStr for SetFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        FORMATS.named(name)
    }
}

/// Options for reading sets. It dereferences to the [`TableOptions`] of a table.
///
/// A column is given by its name, or by its position from 1.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SetOptions {
    /// Whether an array holds points, and not costs.
    pub points: bool,
    /// A table's column that says which set each point is in.
    pub set_column: Option<String>,
    /// Its column of the points' labels.
    pub label_column: Option<String>,
    /// Its columns of coordinates. `rest` alone stands for all that have no other role.
    pub coordinate_columns: Vec<String>,
    /// How to read a table.
    pub table: TableOptions,
}

deref_to_table!(SetOptions);

/// Sets as a file gave them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SetData {
    /// Whether the values are points, and not costs.
    pub are_points: bool,
    /// `[sets, items, dimensions]`, or `[pairs, items, items]`.
    pub shape: [usize; 3],
    /// From text they are finite, but for a cost of +∞, which forbids its pair. An array's are as it has them, since its padding may hold anything.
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

/// Reads a file of sets. Without a `format` it is a table.
pub fn read_sets(path: &Path, format: Option<SetFormat>, options: &SetOptions) -> Result<SetData> {
    let input = Input::open(path)?;
    let format = FORMATS.choose(format, SetFormat::Table, &input, options)?;
    read(input, format, options)
}

/// Reads sets from the bytes of a file. Errors call it `name`, whose extension says a table's format unless the
/// options do.
pub fn parse_sets(input: impl Read, name: &str, format: SetFormat, options: &SetOptions) -> Result<SetData> {
    read(Input::new(input, name), format, options)
}

fn read(input: Input<'_>, format: SetFormat, options: &SetOptions) -> Result<SetData> {
    let (name, stored) = (input.name.clone(), TableFormat::of_table(&input, options));
    let in_file = |fault: Fault| fault.at(&name, None);
    match (format, stored) {
        (SetFormat::Pairwise, _) if options.points => {
            Err(in_file(Fault::format("`pairwise` holds costs, and not points")))
        }
        (SetFormat::Pairwise, _) => pairwise::read(&mut Text::new(input, options)),
        (_, TableFormat::Npy | TableFormat::Npz) => {
            match Array::read(input, stored, options).map_err(in_file)? {
                rows if matches!(rows.shape[..], [count, width] if options.points || count != width) => {
                    points::of_table(rows.into_table(&name, options).map_err(in_file)?, options)
                }
                block => array(block, options).map_err(in_file),
            }
        }
        _ => points::read(input, options),
    }
}

fn array(Array { shape, elements }: Array, options: &SetOptions) -> Result<SetData, Fault> {
    if size_bound(&shape) > MAX_COSTS {
        return Err(Fault::limit(format!(
            "the array has the shape {shape:?}, which is past the limit of {MAX_COSTS} values"
        )));
    }
    let values = CostValues::of_array(elements)?;
    let pairs = if shape.len() == 3 { shape[0] } else { 1 };
    let others = pairs.saturating_mul(2).isqrt();
    let is_of_sets = pairs > 0 && others.checked_mul(others + 1) == pairs.checked_mul(2);
    let expected = match shape[..] {
        [sets, items, dimensions] if options.points => {
            return Ok(SetData::new(true, [sets, items, dimensions], values));
        }
        _ if options.points => "[sets, items, dimensions]",
        [.., rows, columns] if rows == columns && is_of_sets && shape.len() <= 3 => {
            return Ok(SetData::new(false, [pairs, rows, columns], values));
        }
        _ => "[pairs, items, items] for 1, 3, 6, 10, … pairs, or with --points [sets, items, dimensions]",
    };
    Err(Fault(ErrorKind::Format, format!("the array has the shape {shape:?}, but must be {expected}")))
}
