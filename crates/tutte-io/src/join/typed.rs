//! Key columns of which one at least has a type of its own, as in Parquet. They compare by exact value.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal256Type, Float64Type, Int64Type, UInt64Type};
use arrow_array::{Array, ArrayRef, LargeStringArray};
use arrow_cast::cast;
use arrow_schema::{DECIMAL256_MAX_PRECISION, DataType, Field, TimeUnit};
use rayon::prelude::*;

use super::Keyed;
use super::numbering::Numbering;
use super::reading::Reading;
use crate::columnar::{Period, is_uuid, nanoseconds_in, textual, type_name};
use crate::error::{Error, ErrorKind, Fault, Result, shown};
use crate::number::is_missing_number;
use crate::table::{Cell, Table, View, trimmed};

/// The decimals that text may have when it is read as an exact number.
const TEXT_DECIMALS: i8 = 38;

/// Values of one class can be compared.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Text,
    Bytes,
    Whole,
    Decimal(i8),
    Float,
    Truth,
    /// A date or a time stamp, with a zone or without.
    Instant(bool),
    TimeOfDay,
    Span,
}

fn class_of(stored: &DataType) -> Option<Class> {
    use DataType::*;
    Some(match *stored {
        LargeUtf8 => Class::Text,
        LargeBinary | FixedSizeBinary(_) => Class::Bytes,
        Int8 | Int16 | Int32 | Int64 | UInt8 | UInt16 | UInt32 => Class::Whole,
        UInt64 => Class::Decimal(0),
        Decimal32(_, scale) | Decimal64(_, scale) | Decimal128(_, scale) | Decimal256(_, scale) => {
            Class::Decimal(scale)
        }
        Float16 | Float32 | Float64 => Class::Float,
        Boolean => Class::Truth,
        Date32 | Date64 | Timestamp(_, None) => Class::Instant(false),
        Timestamp(..) => Class::Instant(true),
        Time32(_) | Time64(_) => Class::TimeOfDay,
        Duration(_) => Class::Span,
        _ => return None,
    })
}

/// The types to try for text that is compared with `stored`. But for floats they are wider, so that
/// 1.005 is not rounded to match 1.01.
fn readings(stored: &DataType) -> Vec<DataType> {
    let exact = DataType::Decimal256(DECIMAL256_MAX_PRECISION, TEXT_DECIMALS);
    let stamps = |zone: &Option<Arc<str>>| {
        [TimeUnit::Nanosecond, TimeUnit::Microsecond].map(|unit| DataType::Timestamp(unit, zone.clone()))
    };
    match (class_of(stored), stored) {
        (Some(Class::Whole), _) => vec![DataType::Int64, exact],
        (Some(Class::Decimal(_)), _) => vec![exact],
        (_, DataType::Timestamp(_, zone)) => stamps(zone).into(),
        (Some(Class::Instant(_)), _) => stamps(&None).into(),
        (Some(Class::TimeOfDay), _) => vec![DataType::Time64(TimeUnit::Nanosecond)],
        (Some(Class::Float | Class::Truth), _) => vec![stored.clone()],
        _ => Vec::new(),
    }
}

struct Column<'a> {
    table: &'a Table,
    place: usize,
    field: Field,
    values: ArrayRef,
}

impl Column<'_> {
    fn name(&self) -> String {
        shown(&*self.table.name(self.place))
    }

    fn described(&self) -> String {
        let stored =
            Period::of(&self.field).map_or_else(|| type_name(self.field.data_type()), |_| "a period".into());
        format!("{} of {}, which is {stored}", self.name(), self.table.file)
    }

    /// A data frame's library has only guessed the type of a column with no value.
    fn has_no_type(&self) -> bool {
        *self.values.data_type() == DataType::Null
            || (self.table.is_frame && self.values.null_count() == self.values.len())
    }

    /// Beside text, UUIDs and bytes become text too.
    fn spell_for(&mut self, other: &mut Self) {
        let field = &self.field;
        if let Some(texts) = other.values.as_string_opt::<i64>() {
            self.values = textual(field, &self.values);
            if is_uuid(field) {
                other.values =
                    Arc::new(texts.iter().map(|id| id.map(str::to_lowercase)).collect::<LargeStringArray>());
            }
        }
    }

    /// Reads a CSV's text as the other column's kind of value, where there is a way to.
    fn parse_as(&mut self, other: &Self, numbering: &mut impl Numbering) -> Result<()> {
        let readings = readings(other.values.data_type());
        let Some(texts) =
            self.values.as_string_opt::<i64>().filter(|_| self.table.is_delimited() && !readings.is_empty())
        else {
            return Ok(());
        };
        let null = self.table.options.null.as_deref();
        let is_value = |cell: &&str| !cell.is_empty() && !is_missing_number(cell) && Some(*cell) != null;
        let texts =
            &texts.iter().map(|cell| cell.map(trimmed).filter(is_value)).collect::<LargeStringArray>();
        let reading = Reading::new(self.table, texts, other.values.data_type(), numbering)?;
        let doubt = |row: usize| Some((row, reading.doubt(texts.value(row))?));
        if let Some((row, doubt)) = (0..texts.len()).into_par_iter().find_map_first(doubt) {
            let cause = format!("the key {} {doubt}", shown(texts.value(row)));
            return Err(self.table.fault_at(row, Fault::ambiguous(cause)));
        }
        let plain: LargeStringArray = texts.iter().map(|key| Some(reading.respelled(key?))).collect();
        let mut bad = None;
        for parsed in readings.iter().flat_map(|to| cast(&plain, to)) {
            let is_bad =
                |row: usize| parsed.is_null(row) || !texts.value(row).contains(char::is_alphanumeric);
            bad = (0..texts.len()).find(|&row| texts.is_valid(row) && is_bad(row));
            if numbering.holds_for_all(bad.is_none())? {
                self.values = parsed;
                return Ok(());
            }
        }
        // A reader that has no bad key hears of another's here.
        let Some(row) = bad else { return numbering.holds_for_all(true).map(drop) };
        let cause = format!(
            "the key {} cannot be compared with {}",
            shown(texts.value(row).as_bytes()),
            other.described()
        );
        Err(self
            .table
            .fault_at(row, Fault::malformed(cause).advising("if it means a missing key, say so with --null")))
    }

    fn cast(&self, to: &DataType) -> Result<ArrayRef> {
        let whole = cast(&self.values, to).ok().filter(|cast| cast.null_count() == self.values.null_count());
        let cause = || format!("the keys of {} have too many digits to compare", self.name());
        whole.ok_or_else(|| Fault(ErrorKind::Limit, cause()).at(&self.table.file, None))
    }

    /// Each value as a whole number or, with `true`, as the bits of a float that is none.
    fn numbers(&self) -> Result<Vec<(bool, i128)>> {
        let stored = self.values.data_type();
        if stored.is_floating() {
            let number = |&value: &f64| match value {
                _ if value.fract() == 0.0 && value.abs() < 1e38 => (false, value as i128),
                _ => (true, if value.is_nan() { -1 } else { value.to_bits().into() }),
            };
            return Ok(self
                .cast(&DataType::Float64)?
                .as_primitive::<Float64Type>()
                .values()
                .iter()
                .map(number)
                .collect());
        } else if let Some(values) = self.values.as_primitive_opt::<UInt64Type>() {
            return Ok(values.values().iter().map(|&value| (false, value.into())).collect());
        }
        let values = self.cast(&DataType::Int64)?;
        Ok(values
            .as_primitive::<Int64Type>()
            .values()
            .iter()
            .map(|&value| (false, i128::from(value) * nanoseconds_in(stored)))
            .collect())
    }
}

fn words([left, right]: &[Column<'_>; 2], numbering: &mut impl Numbering) -> Result<[Vec<Vec<u32>>; 2]> {
    use Class::*;
    let both = |to: DataType| Ok::<_, Error>([left.cast(&to)?, right.cast(&to)?]);
    let types = [left, right].map(|column| column.values.data_type());
    let scale = |class| if let Decimal(scale) = class { scale } else { 0 };
    let is_plain_number = |stored: &&DataType| stored.is_integer() || stored.is_floating();
    Ok(match types.map(class_of) {
        _ if left.has_no_type() || right.has_no_type() => {
            [left, right].map(|column| vec![vec![0; column.values.len()]])
        }
        [Some(Text), Some(Text)] | [Some(Bytes), Some(Bytes)] => {
            let sides = both(DataType::LargeBinary)?;
            let [left, right] = sides.each_ref().map(|side| side.as_binary::<i64>());
            numbering.of_values([left.iter(), right.iter()])?
        }
        [Some(Whole), Some(Whole)] => both(DataType::Int64)?.map(|side| {
            let values = side.as_primitive::<Int64Type>().values();
            [32, 0].map(|shift| values.iter().map(|value| (value >> shift) as u32).collect()).into()
        }),
        [Some(a @ (Whole | Decimal(_))), Some(b @ (Whole | Decimal(_)))] => {
            let sides = both(DataType::Decimal256(DECIMAL256_MAX_PRECISION, scale(a).max(scale(b))))?;
            numbering.of_values(sides.each_ref().map(|side| side.as_primitive::<Decimal256Type>().iter()))?
        }
        [Some(a), Some(b)] if a == b || types.iter().all(is_plain_number) => {
            numbering.of_values([left.numbers()?, right.numbers()?].map(Vec::into_iter))?
        }
        classes => {
            let reason =
                matches!(classes, [Some(Instant(_)), Some(Instant(_))]).then_some(", as only one has a zone");
            let [one, other] = [left, right].map(Column::described);
            let cause =
                format!("the key {one}, cannot be compared with {other}{}", reason.unwrap_or_default());
            return Err(Fault(ErrorKind::Format, cause).at(&left.table.file, None));
        }
    })
}

/// The keys of two columns of which one at least has a type of its own.
pub(super) fn keys(tables: [&Table; 2], pair: [usize; 2], numbering: &mut impl Numbering) -> Result<Keyed> {
    let column = |side: usize| {
        let (table, place) = (tables[side], pair[side]);
        table.whole_column(place).map(|(field, values)| {
            let values = if Period::of(&field).is_some() { textual(&field, &values) } else { values };
            Column { table, place, field, values }
        })
    };
    let mut columns = [column(0)?, column(1)?];
    if let Some(nested) = columns.iter().find(|column| column.values.data_type().is_nested()) {
        let cause = format!("{} is a list or a structure, which cannot be a key", nested.name());
        return Err(nested.table.fault(Fault::format(cause)));
    }
    let [left, right] = &mut columns;
    left.spell_for(right);
    right.spell_for(left);
    left.parse_as(right, numbering)?;
    right.parse_as(left, numbering)?;
    let mut words = words(&columns, numbering)?;
    Ok([0, 1].map(|side| {
        let Column { table, place, values, .. } = &columns[side];
        let mut valid: Option<Vec<bool>> =
            values.logical_nulls().filter(|nulls| nulls.null_count() > 0).map(|nulls| nulls.iter().collect());
        if table.options.null.is_some() {
            let (views, valid) =
                (table.views(&[*place]), valid.get_or_insert_with(|| vec![true; values.len()]));
            valid
                .iter_mut()
                .zip(views.iter().flat_map(View::cells))
                .for_each(|(valid, cell)| *valid &= cell != Cell::Missing);
        }
        (std::mem::take(&mut words[side]), valid)
    }))
}

/// Periods that are not spelled as pandas prints them can only equal periods of their frequency.
pub(super) fn require_like_periods(tables: [&Table; 2], periods: [Option<Period>; 2]) -> Result<()> {
    for (table, own) in tables.iter().zip(&periods).filter(|_| periods[0] != periods[1]) {
        if let Some(Period::Other(own)) = own {
            let cause = format!(
                "periods of the frequency {} compare only with their like; store them as text",
                shown(own)
            );
            return Err(table.fault(Fault::format(cause)));
        }
    }
    Ok(())
}
