//! A table's cells, whatever arrays hold them.

use std::borrow::Cow;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef, LargeStringArray, StringArray};
use arrow_buffer::{NullBuffer, ScalarBuffer};
use arrow_cast::cast;
use arrow_schema::{DECIMAL128_MAX_PRECISION, DataType};

use super::{Batch, Cells, Origin, Table};
use crate::columnar::{as_text, nanoseconds_in};
use crate::number::{is_numeric, is_placeholder, numeral};

/// One value of a table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell<'a> {
    /// An empty cell, a null, or the text that was stated to be one.
    Missing,
    Whole(i64),
    Single(f32),
    Double(f64),
    /// So many units of 10 to the power of minus the scale.
    Decimal(i128, i8),
    /// Without the spaces around it and never empty, unless its view says otherwise. Truth values and instants are their text.
    Text(&'a str),
}

impl<'a> Cell<'a> {
    /// Its text, which is empty if it is missing.
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Missing => "".into(),
            Self::Text(text) => text.into(),
            Self::Whole(whole) => whole.to_string().into(),
            Self::Single(real) => real.to_string().into(),
            Self::Double(real) => real.to_string().into(),
            Self::Decimal(units, scale) => {
                use arrow_array::types::DecimalType;
                Decimal128Type::format_decimal(units, u8::MAX, scale).into()
            }
        }
    }

    /// Whether it is a number in any spelling. It is none for a missing value and a placeholder for one.
    pub fn is_numeric(self) -> Option<bool> {
        match self {
            Self::Missing => None,
            Self::Text(text) => (!is_placeholder(text)).then(|| is_numeric(text)),
            _ => Some(true),
        }
    }
}

/// An array, as one of the few types that cells are read from.
enum Values {
    I32(ScalarBuffer<i32>),
    I64(ScalarBuffer<i64>),
    F32(ScalarBuffer<f32>),
    F64(ScalarBuffer<f64>),
    Decimal(ScalarBuffer<i128>, i8),
    Text(StringArray),
    LargeText(LargeStringArray),
}

impl Values {
    fn of(array: &ArrayRef) -> Self {
        use DataType::*;
        let widened =
            |to: DataType| cast(array, &to).ok().filter(|wide| wide.null_count() == array.null_count());
        let wider = match *array.data_type() {
            Int32 => return Self::I32(array.as_primitive::<Int32Type>().values().clone()),
            Int64 => return Self::I64(array.as_primitive::<Int64Type>().values().clone()),
            Float32 => return Self::F32(array.as_primitive::<Float32Type>().values().clone()),
            Float64 => return Self::F64(array.as_primitive::<Float64Type>().values().clone()),
            Decimal128(_, scale) => {
                return Self::Decimal(array.as_primitive::<Decimal128Type>().values().clone(), scale);
            }
            Utf8 => return Self::Text(array.as_string().clone()),
            LargeUtf8 => return Self::LargeText(array.as_string().clone()),
            // Every cell is null, so no value is read.
            Null => return Self::I32(Vec::new().into()),
            Int8 | Int16 | UInt8 | UInt16 => widened(Int32),
            UInt32 => widened(Int32).or_else(|| widened(Int64)),
            UInt64 => widened(Int64).or_else(|| widened(Decimal128(DECIMAL128_MAX_PRECISION, 0))),
            Float16 => widened(Float32),
            Decimal32(_, scale) | Decimal64(_, scale) | Decimal256(_, scale) => {
                widened(Decimal128(DECIMAL128_MAX_PRECISION, scale))
            }
            // A span of time counts as its seconds.
            Duration(_) => widened(Int64).map(|ticks| {
                let unit = nanoseconds_in(array.data_type()) as f64;
                let ticks = ticks.as_primitive::<Int64Type>();
                std::sync::Arc::new(ticks.unary::<_, Float64Type>(|ticks| ticks as f64 * unit / 1e9))
                    as ArrayRef
            }),
            _ => None,
        };
        wider.map_or_else(|| Self::LargeText(as_text(array)), |wider| Self::of(&wider))
    }
}

/// Some columns of a batch, numbered from 0 in the order in which they were asked for.
pub(crate) struct View<'t> {
    /// The table's rows before it.
    pub start: usize,
    pub rows: usize,
    pub width: usize,
    arrays: Vec<(Values, Option<NullBuffer>)>,
    /// Where one array holds row after row: the cells in a row, and each column's place among them.
    by_row: Option<(usize, Vec<usize>)>,
    /// The stated text of a missing value, and the whole number that it spells.
    null: Option<(&'t str, Option<i64>)>,
    pub spaces: Spaces,
}

/// What becomes of the spaces around text.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spaces {
    Trimmed,
    Kept,
    /// They are kept, and empty text is a value too.
    Exact,
}

impl<'t> View<'t> {
    pub fn new(table: &'t Table, batch: &Batch, columns: &[usize]) -> Self {
        Self::of_rows(table, batch, 0..batch.rows, columns)
    }

    pub fn of_rows(table: &'t Table, batch: &Batch, rows: Range<usize>, columns: &[usize]) -> Self {
        let read = |array: ArrayRef| {
            (Values::of(&array), array.logical_nulls().filter(|nulls| nulls.null_count() > 0))
        };
        let column = |arrays: &[ArrayRef], column: usize| {
            let array = arrays[column].slice(rows.start, rows.len());
            match &table.origin {
                Origin::Typed(schema) => read(crate::columnar::textual(schema.field(column), &array)),
                _ => read(array),
            }
        };
        let (arrays, by_row) = match &batch.cells {
            Cells::ByColumn(arrays) => (columns.iter().map(|&at| column(arrays, at)).collect(), None),
            Cells::ByRow(array, width) => (
                vec![read(array.slice(rows.start * width, rows.len() * width))],
                Some((*width, columns.to_vec())),
            ),
        };
        let null = table.options.null.as_deref().map(str::trim).filter(|null| !null.is_empty());
        let null = null.map(|null| (null, numeral(null)));
        let start = batch.start + rows.start;
        Self { start, rows: rows.len(), width: columns.len(), arrays, by_row, null, spaces: Spaces::Trimmed }
    }

    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        let ((values, nulls), at) = match &self.by_row {
            None => (&self.arrays[column], row),
            Some((width, places)) => (&self.arrays[0], row * width + places[column]),
        };
        if nulls.as_ref().is_some_and(|nulls| nulls.is_null(at)) {
            return Cell::Missing;
        }
        let cell = match values {
            Values::I32(all) => Cell::Whole(all[at].into()),
            Values::I64(all) => Cell::Whole(all[at]),
            Values::F32(all) => Cell::Single(all[at]),
            Values::F64(all) => Cell::Double(all[at]),
            Values::Decimal(all, scale) => Cell::Decimal(all[at], *scale),
            Values::Text(all) => self.text(all.value(at)),
            Values::LargeText(all) => self.text(all.value(at)),
        };
        match (self.null, cell) {
            (Some((null, _)), Cell::Text(text)) if text == null => Cell::Missing,
            (Some((_, Some(null))), Cell::Whole(whole)) if whole == null => Cell::Missing,
            (Some((_, Some(null))), Cell::Single(real)) if real == null as f32 => Cell::Missing,
            (Some((_, Some(null))), Cell::Double(real)) if real == null as f64 => Cell::Missing,
            _ => cell,
        }
    }

    #[inline(always)]
    fn text<'a>(&self, text: &'a str) -> Cell<'a> {
        let bytes = text.as_bytes();
        let is_tight = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
        if is_tight(bytes.first()) && is_tight(bytes.last()) {
            return Cell::Text(text);
        }
        match if self.spaces == Spaces::Trimmed { trimmed(text) } else { text } {
            "" if self.spaces != Spaces::Exact => Cell::Missing,
            text => Cell::Text(text),
        }
    }

    /// Gives `take` each cell of a column, with its row. The usual arrays each get a loop of their own.
    #[inline(always)]
    pub fn each_in<'a>(&'a self, column: usize, mut take: impl FnMut(usize, Cell<'a>)) {
        macro_rules! each {
            (|$row:ident| $cell:expr) => {
                for $row in 0..self.rows {
                    take($row, $cell);
                }
            };
        }
        match self.arrays.get(column).filter(|_| self.by_row.is_none() && self.null.is_none()) {
            Some((Values::I32(all), None)) => each!(|row| Cell::Whole(all[row].into())),
            Some((Values::I64(all), None)) => each!(|row| Cell::Whole(all[row])),
            Some((Values::Text(all), None)) => each!(|row| self.text(all.value(row))),
            Some((Values::LargeText(all), None)) => each!(|row| self.text(all.value(row))),
            _ => each!(|row| self.cell(row, column)),
        }
    }

    /// A column as it is stored, if that is 32-bit whole numbers of which none is missing.
    pub fn narrow_wholes(&self, column: usize) -> Option<&[i32]> {
        match self.arrays.get(column) {
            Some((Values::I32(all), None)) if self.by_row.is_none() && self.null.is_none() => Some(all),
            _ => None,
        }
    }

    /// Whether any cell can be text.
    pub fn has_text(&self) -> bool {
        self.arrays.iter().any(|(values, _)| matches!(values, Values::Text(_) | Values::LargeText(_)))
    }

    /// Each cell, row after row.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.rows).flat_map(move |row| (0..self.width).map(move |column| self.cell(row, column)))
    }
}

/// Text without the spaces around it, or the byte-order mark of a file that was appended to another.
pub(crate) fn trimmed(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}
