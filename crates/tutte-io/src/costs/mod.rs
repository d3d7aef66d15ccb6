//! Cost matrices, from tables, arrays, lists of pairs, and Matrix Market's and OR-Library's files.

mod amounts;
mod array;
mod listed;
mod matrix_market;
mod orlib;
mod pairs;
mod table;

use std::borrow::Cow;
use std::path::Path;
use std::str::FromStr;

pub use self::amounts::{read_demand, read_supply};
use crate::error::{Error, ErrorKind, Fault, Result, shown, try_push};
use crate::format::Formats;
use crate::memory::concat;
use crate::number::{Number, overflowed, parse_word};
use crate::options::deref_to_table;
use crate::source::Input;
use crate::table::npy::Elements;
use crate::text::Text;
use crate::{TableFormat, TableOptions};

/// The most costs that a file may hold.
pub const MAX_COSTS: usize = 4_000_000_000;

/// A format of cost files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CostFormat {
    /// A matrix in any [`TableFormat`], with labels or without. An array may also be a batch of them. A table may
    /// also list a pair and its cost on each row, and an `.npz` file may be a sparse matrix of SciPy's.
    Table,
    /// OR-Library's: n, and then n × n numbers over any number of lines.
    OrLibrary,
    /// Matrix Market's, in coordinate or in array layout.
    MatrixMarket,
}

const FORMATS: Formats<CostFormat> =
    Formats(&[(CostFormat::OrLibrary, "orlib", &[]), (CostFormat::MatrixMarket, "mtx", &["mtx"])]);

impl FromStr for CostFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        FORMATS.named(name)
    }
}

/// Options for reading costs. It dereferences to the [`TableOptions`] of a table.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CostOptions {
    /// Whether the costs are gains, for which −∞ forbids a pair too.
    pub maximize: bool,
    /// Whether a table's rows, and its columns, have labels. By default text and a data frame's index are labels.
    pub labels: Option<[bool; 2]>,
    /// For a table with a pair on each row: its column of rows, by name or by position from 1. Any of these three says that it is such a list.
    pub row_column: Option<String>,
    /// Its column of columns.
    pub column_column: Option<String>,
    /// Its column of costs.
    pub cost_column: Option<String>,
    /// How to read a table.
    pub table: TableOptions,
}

deref_to_table!(CostOptions);

impl CostOptions {
    fn list_columns(&self) -> [&Option<String>; 3] {
        [&self.row_column, &self.column_column, &self.cost_column]
    }

    /// Whether they say that a table lists a pair on each row.
    fn says_list(&self) -> bool {
        self.list_columns().iter().any(|column| column.is_some()) || !self.columns.is_empty()
    }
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

    /// An array's numbers, in the narrowest type that holds them.
    pub(crate) fn of_array(elements: Elements) -> Result<Self, Fault> {
        let too_large = |cost: u64| {
            Fault(ErrorKind::Weight, format!("the value {cost} is too large, as whole numbers have 63 bits"))
        };
        Ok(match elements {
            Elements::I32(all) => Self::I32(all),
            Elements::U32(all) => Self::I64(all.into_iter().map(i64::from).collect()),
            Elements::I64(all) => Self::I64(all),
            Elements::U64(all) => Self::I64(
                all.into_iter()
                    .map(|cost| cost.try_into().map_err(|_| too_large(cost)))
                    .collect::<Result<_, _>>()?,
            ),
            Elements::F32(all) => Self::F32(all),
            Elements::F64(all) => Self::F64(all),
        })
    }

    #[inline]
    fn get(&self, place: usize) -> Number {
        match self {
            Self::I32(all) => Number::Whole(all[place].into()),
            Self::I64(all) => Number::Whole(all[place]),
            Self::F32(all) => Number::Real(all[place].into()),
            Self::F64(all) => Number::Real(all[place]),
        }
    }

    /// The costs at these places.
    fn taken(&self, places: &[u32]) -> Self {
        fn of<T: Copy>(all: &[T], places: &[u32]) -> Vec<T> {
            places.iter().map(|&place| all[place as usize]).collect()
        }
        match self {
            Self::I32(all) => Self::I32(of(all, places)),
            Self::I64(all) => Self::I64(of(all, places)),
            Self::F32(all) => Self::F32(of(all, places)),
            Self::F64(all) => Self::F64(of(all, places)),
        }
    }

    /// Joins parts end to end, in the widest of their types.
    fn concat(parts: &[&Self]) -> Self {
        fn joined<T: bytemuck::Pod + Send>(
            parts: &[&CostValues],
            convert: impl Fn(Number) -> T + Sync,
        ) -> Vec<T> {
            concat(
                parts,
                |part| part.len(),
                |part, costs| {
                    costs.iter_mut().enumerate().for_each(|(place, cost)| *cost = convert(part.get(place)))
                },
            )
        }
        let whole = |cost: Number| if let Number::Whole(whole) = cost { whole } else { 0 };
        match () {
            () if parts.iter().all(|part| matches!(part, Self::I32(_))) => {
                Self::I32(joined(parts, |cost| whole(cost) as i32))
            }
            () if parts.iter().all(|part| matches!(part, Self::I32(_) | Self::I64(_))) => {
                Self::I64(joined(parts, whole))
            }
            () => Self::F64(joined(parts, Number::real)),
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
    /// For sparse costs, the row and the column of each of the `values`. They ascend, and all other pairs are forbidden.
    pub pairs: Option<Vec<[u32; 2]>>,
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
        Self {
            shape: Vec::new(),
            pairs: None,
            values,
            forbidden: Vec::new(),
            labels: [None, None],
            notes: Vec::new(),
        }
    }

    /// The place in `values` of a problem's pair, unless sparse costs lack it.
    pub fn place(&self, problem: usize, [row, column]: [usize; 2]) -> Option<usize> {
        match (&self.pairs, &self.shape[..]) {
            (Some(pairs), _) => pairs.binary_search(&[row.try_into().ok()?, column.try_into().ok()?]).ok(),
            (None, [.., rows, columns]) => Some((problem * rows + row) * columns + column),
            (None, _) => None,
        }
    }

    /// Adds the cost that a word of text spells.
    fn push_word(&mut self, word: &[u8], options: &CostOptions) -> Result<(), Fault> {
        let cost = parse_word(word)
            .ok_or_else(|| Fault::malformed(format!("the cost {} is not a number", shown(word))))?;
        self.push(Some(cost), || String::from_utf8_lossy(word), options)
    }

    /// Adds a cost, whose text `spelled` gives. One that is missing forbids its pair.
    #[inline]
    fn push<'a>(
        &mut self,
        cost: Option<Number>,
        spelled: impl Fn() -> Cow<'a, str>,
        options: &CostOptions,
    ) -> Result<(), Fault> {
        let refused =
            |problem: &str| Fault(ErrorKind::Weight, format!("the cost {} {problem}", shown(&*spelled())));
        let cost = cost.unwrap_or(Number::Real(f64::INFINITY));
        if cost.real().abs() < 9e18 {
            return self.values.push(cost);
        } else if overflowed(cost, spelled().as_bytes()) {
            return Err(refused("is too large"));
        } else if !forbids(cost.real(), options).map_err(refused)? {
            return self.values.push(cost);
        }
        try_push(&mut self.forbidden, self.values.len() as u32)?;
        self.values.push(Number::Whole(0))
    }
}

/// Whether a cost forbids its pair, or else what is wrong with it.
fn forbids(cost: f64, options: &CostOptions) -> Result<bool, &'static str> {
    match cost {
        _ if cost.is_nan() => Err("is NaN; `inf` forbids a pair"),
        f64::NEG_INFINITY if !options.maximize => {
            Err("would be an endless gain; it forbids a pair only with --maximize")
        }
        _ => Ok(cost.is_infinite()),
    }
}

/// Reads a file of costs. Without a `format` it is a table, and standard input, `-`, is one of text.
pub fn read_costs(path: &Path, format: Option<CostFormat>, options: &CostOptions) -> Result<CostData> {
    let input = Input::open(path)?;
    let format = FORMATS.choose(format, CostFormat::Table, &input, options)?;
    read(input, format, options)
}

/// Reads costs from the bytes of a file. Errors call it `name`, whose extension says a table's format unless the
/// options do.
pub fn parse_costs(
    input: impl std::io::Read,
    name: &str,
    format: CostFormat,
    options: &CostOptions,
) -> Result<CostData> {
    read(Input::new(input, name), format, options)
}

fn read(input: Input<'_>, format: CostFormat, options: &CostOptions) -> Result<CostData> {
    let (name, stored) = (input.name.clone(), TableFormat::of_table(&input, options));
    let has_layout = options.labels.is_some()
        || options.says_list()
        || options.header.is_some()
        || options.totals.is_some()
        || !options.ignored_columns.is_empty();
    match (format, stored) {
        (CostFormat::OrLibrary | CostFormat::MatrixMarket, _) if has_layout => {
            Err(Fault::format("options about labels and columns do not apply to `orlib` or `mtx`")
                .at(&name, None))
        }
        (CostFormat::OrLibrary, _) => orlib::read(&mut Text::new(input, options), options),
        (CostFormat::MatrixMarket, _) => matrix_market::read(&mut Text::new(input, options), options),
        _ if options.says_list() => listed::read(input, options),
        // An array is its costs as they lie, unless some of them are said to be something else.
        (_, TableFormat::Npy | TableFormat::Npz) if !has_layout && options.null.is_none() => {
            array::read(input, stored, options).map_err(|fault| fault.at(&name, None))
        }
        _ => table::read(input, options),
    }
}
