//! Turns the key columns of two tables into 32-bit words that are equal just where the keys are.
//!
//! Integers keep their bits, and so do plain numerals. Any other value gets its number in a dictionary that both tables share.

use std::hash::Hash;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal256Type, Float64Type, Int64Type, UInt64Type};
use arrow_array::{Array, ArrayRef, LargeBinaryArray, LargeStringArray};
use arrow_cast::cast;
use arrow_schema::{DECIMAL256_MAX_PRECISION, DataType, TimeUnit};
use foldhash::HashMap;

use super::{Table, lookalikes};
use crate::columnar::{is_uuid, textual, type_name};
use crate::error::{Error, ErrorKind, Fault, Result, shown};
use crate::ids::Id;

/// The decimals that text may have when it is read as an exact number.
const TEXT_DECIMALS: i8 = 38;

/// One table's keys.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KeyWords {
    /// One or two columns of words for each key column.
    pub columns: Vec<Vec<u32>>,
    /// Zero for each row with a null in its key, if there is such a row.
    pub valid: Option<Vec<u32>>,
}

/// The keys of two tables.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableKeys {
    /// The left table's, and the right's.
    pub sides: [KeyWords; 2],
    /// What the user should hear about them.
    pub notes: Vec<String>,
}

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

/// The nanoseconds in a unit of the type, or 1.
fn unit_of(stored: &DataType) -> i128 {
    use DataType::*;
    match stored {
        Date32 => 86_400_000_000_000,
        Date64 => 1_000_000,
        Timestamp(unit, _) | Time32(unit) | Time64(unit) | Duration(unit) => match unit {
            TimeUnit::Second => 1_000_000_000,
            TimeUnit::Millisecond => 1_000_000,
            TimeUnit::Microsecond => 1000,
            TimeUnit::Nanosecond => 1,
        },
        _ => 1,
    }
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
    values: ArrayRef,
}

impl Column<'_> {
    fn name(&self) -> String {
        shown(self.table.names[self.place].as_bytes())
    }

    fn described(&self) -> String {
        format!(
            "{} of {}, which is {}",
            self.name(),
            self.table.file,
            type_name(self.table.cells.column(self.place).data_type())
        )
    }

    /// Beside text, UUIDs and bytes become text too.
    fn spell_for(&mut self, other: &mut Self) {
        let field = self.table.cells.schema_ref().field(self.place);
        if let Some(texts) = other.values.as_string_opt::<i64>() {
            self.values = textual(field, &self.values);
            if is_uuid(field) {
                other.values =
                    Arc::new(texts.iter().map(|id| id.map(str::to_lowercase)).collect::<LargeStringArray>());
            }
        }
    }

    /// Takes the spaces from around text. Returns a note.
    fn trim(&mut self) -> Option<String> {
        let texts = self.values.as_string_opt::<i64>()?;
        let padded = texts.iter().flatten().find(|cell| cell.trim() != *cell)?;
        let note = format!(
            "{}: spaces around keys, as in {}, were ignored; --keep-spaces would compare them",
            self.table.file,
            shown(padded.as_bytes())
        );
        let null = self.table.text.as_ref().map(|(null, _)| null.as_str());
        let trimmed = texts.iter().map(|cell| Some(cell?.trim()).filter(|&bare| Some(bare) != null));
        self.values = Arc::new(trimmed.collect::<LargeStringArray>());
        Some(note)
    }

    /// Reads a CSV's text as the other column's kind of value, where there is a way to.
    fn parse_as(&mut self, other: &Self) -> Result<()> {
        let (Some((_, lines)), Some(texts)) = (&self.table.text, self.values.as_string_opt::<i64>()) else {
            return Ok(());
        };
        let mut bad = None;
        for parsed in readings(other.values.data_type()).iter().flat_map(|reading| cast(texts, reading)) {
            let is_bad =
                |row: usize| parsed.is_null(row) || !texts.value(row).contains(char::is_alphanumeric);
            bad = (0..texts.len()).find(|&row| texts.is_valid(row) && is_bad(row));
            if bad.is_none() {
                self.values = parsed;
                return Ok(());
            }
        }
        bad.map_or(Ok(()), |row| {
            let cause = format!(
                "the key {} cannot be compared with {}",
                shown(texts.value(row).as_bytes()),
                other.described()
            );
            Err(Fault::malformed(cause).at(&self.table.file, lines.of(row)))
        })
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
            .map(|&value| (false, i128::from(value) * unit_of(stored)))
            .collect())
    }
}

/// Each value's number in a dictionary of the shorter side's. The other's strangers get one number between them.
fn numbered<Value: Hash + Eq>(sides: [impl ExactSizeIterator<Item = Value>; 2]) -> [Vec<Vec<u32>>; 2] {
    let [left, right] = sides;
    let is_swapped = right.len() < left.len();
    let (shorter, longer) = if is_swapped { (right, left) } else { (left, right) };
    let mut known = HashMap::default();
    let number = |value| {
        let next = known.len() as u32 + 1;
        *known.entry(value).or_insert(next)
    };
    let shorter = shorter.map(number).collect();
    let mut words =
        [vec![shorter], vec![longer.map(|value| known.get(&value).copied().unwrap_or(0)).collect()]];
    words.rotate_left(is_swapped.into());
    words
}

/// The cells' numbers, if each fits a word and is spelled in the one plain way, so that no dictionary is needed.
fn numerals(cells: &LargeBinaryArray) -> Option<Vec<u32>> {
    cells.iter().map(|cell| cell.map_or(Some(0), |cell| Id::number(cell)?.try_into().ok())).collect()
}

fn words([left, right]: &[Column<'_>; 2]) -> Result<[Vec<Vec<u32>>; 2]> {
    use Class::*;
    let both = |to: DataType| Ok::<_, Error>([left.cast(&to)?, right.cast(&to)?]);
    let types = [left, right].map(|column| column.values.data_type());
    let scale = |class| if let Decimal(scale) = class { scale } else { 0 };
    let is_plain_number = |stored: &&DataType| stored.is_integer() || stored.is_floating();
    Ok(match types.map(class_of) {
        // A column that has only nulls has no type to speak of.
        _ if types.contains(&&DataType::Null) => {
            [left, right].map(|column| vec![vec![0; column.values.len()]])
        }
        [Some(Text), Some(Text)] | [Some(Bytes), Some(Bytes)] => {
            let sides = both(DataType::LargeBinary)?;
            let [left, right] = sides.each_ref().map(|side| side.as_binary::<i64>());
            let plain = numerals(left).and_then(|left| Some([vec![left], vec![numerals(right)?]]));
            plain.unwrap_or_else(|| numbered([left.iter(), right.iter()]))
        }
        [Some(Whole), Some(Whole)] => both(DataType::Int64)?.map(|side| {
            let values = side.as_primitive::<Int64Type>().values();
            [32, 0].map(|shift| values.iter().map(|value| (value >> shift) as u32).collect()).into()
        }),
        [Some(a @ (Whole | Decimal(_))), Some(b @ (Whole | Decimal(_)))] => {
            let sides = both(DataType::Decimal256(DECIMAL256_MAX_PRECISION, scale(a).max(scale(b))))?;
            numbered(sides.each_ref().map(|side| side.as_primitive::<Decimal256Type>().iter()))
        }
        [Some(a), Some(b)] if a == b || types.iter().all(is_plain_number) => {
            numbered([left.numbers()?, right.numbers()?].map(Vec::into_iter))
        }
        _ => {
            let cause =
                format!("the key {}, cannot be compared with {}", left.described(), right.described());
            return Err(Fault(ErrorKind::Format, cause).at(&left.table.file, None));
        }
    })
}

/// The keys of two tables, given the places of each pair of columns to compare.
///
/// Numbers compare by value whatever their types, and NaN equals NaN. A CSV's cells compare as text, or are read
/// as the other column's type. Spaces around them count only with `keep_spaces`.
pub fn key_words(tables: [&Table; 2], pairs: &[[usize; 2]], keep_spaces: bool) -> Result<TableKeys> {
    let mut sides = [(); 2].map(|()| KeyWords { columns: Vec::new(), valid: None });
    let mut notes = Vec::new();
    for pair in pairs {
        let column = |side: usize| {
            let (table, place) = (tables[side], pair[side]);
            table.require_column(place).map(|()| Column {
                table,
                place,
                values: table.cells.column(place).clone(),
            })
        };
        let mut columns = [column(0)?, column(1)?];
        if let Some(nested) = columns.iter().find(|column| column.values.data_type().is_nested()) {
            let cause = format!("{} is a list or a structure, which cannot be a key", nested.name());
            return Err(Fault(ErrorKind::Format, cause).at(&nested.table.file, None));
        }
        let [left, right] = &mut columns;
        left.spell_for(right);
        right.spell_for(left);
        if !keep_spaces && tables.iter().any(|table| table.text.is_some()) {
            notes.extend(columns.iter_mut().filter_map(Column::trim));
        }
        let [left, right] = &mut columns;
        if let Some((left, right)) = left.values.as_string_opt().zip(right.values.as_string_opt()) {
            notes.extend(lookalikes::note(left, right));
        }
        left.parse_as(right)?;
        right.parse_as(left)?;
        for ((side, words), column) in sides.iter_mut().zip(words(&columns)?).zip(&columns) {
            side.columns.extend(words);
            if let Some(nulls) = column.values.logical_nulls().filter(|nulls| nulls.null_count() > 0) {
                let valid = side.valid.get_or_insert_with(|| vec![1; nulls.len()]);
                valid.iter_mut().zip(&nulls).for_each(|(valid, is_valid)| *valid &= u32::from(is_valid));
            }
        }
    }
    notes.dedup();
    Ok(TableKeys { sides, notes })
}
