//! The Arrow types that a file's columns are read as, and those of them that are text in effect.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, LargeStringArray};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{DataType, Field, FieldRef, Schema, TimeUnit};
use parquet::basic::{LogicalType, Type};
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::ColumnDescPtr;

use super::Period;

const UUID_MARK: (&str, &str) = ("ARROW:extension:name", "arrow.uuid");

/// One type for each kind of value, with room for a column of any size.
pub(super) fn plain_schema(stored: &Schema) -> Schema {
    let plain = |field: &FieldRef| {
        let values = match field.data_type() {
            DataType::Dictionary(_, values) => values,
            other => other,
        };
        let values = match values {
            DataType::Utf8 | DataType::Utf8View => DataType::LargeUtf8,
            DataType::Binary | DataType::BinaryView => DataType::LargeBinary,
            other => other.clone(),
        };
        Field::clone(field).with_data_type(values)
    };
    Schema::new_with_metadata(
        stored.fields().iter().map(plain).collect::<Vec<_>>(),
        stored.metadata().clone(),
    )
}

/// The same for a Parquet file.
pub(super) fn parquet_schema(stored: &Schema, file: &FileMetaData) -> Schema {
    let mut leaves = file.schema_descr().columns().iter();
    let fields: Vec<_> = stored.fields().iter().map(|field| from_leaves(field, &mut leaves)).collect();
    plain_schema(&Schema::new_with_metadata(fields, stored.metadata().clone()))
}

/// Mends what Arrow's choice of a type would lose, from how the field's leaves are stored.
fn from_leaves<'a>(field: &Field, leaves: &mut impl Iterator<Item = &'a ColumnDescPtr>) -> Field {
    let (mut field, mut inner) = (field.clone(), |child: &FieldRef| Arc::new(from_leaves(child, leaves)));
    let values = match field.data_type().clone() {
        DataType::List(item) => DataType::List(inner(&item)),
        DataType::LargeList(item) => DataType::LargeList(inner(&item)),
        DataType::ListView(item) => DataType::ListView(inner(&item)),
        DataType::LargeListView(item) => DataType::LargeListView(inner(&item)),
        DataType::FixedSizeList(item, len) => DataType::FixedSizeList(inner(&item), len),
        DataType::Map(entries, is_sorted) => DataType::Map(inner(&entries), is_sorted),
        DataType::Struct(parts) => DataType::Struct(parts.iter().map(inner).collect()),
        single => match (single, leaves.next().map(|leaf| (leaf.physical_type(), leaf.logical_type_ref()))) {
            // In nanoseconds, a date after 2262 would wrap.
            (DataType::Timestamp(_, zone), Some((Type::INT96, _))) => {
                DataType::Timestamp(TimeUnit::Microsecond, zone)
            }
            (DataType::Date64, Some((Type::INT32, _))) => DataType::Date32,
            (single, Some((_, Some(LogicalType::Uuid)))) => {
                field.metadata_mut().insert(UUID_MARK.0.to_owned(), UUID_MARK.1.to_owned());
                single
            }
            (single, _) => single,
        },
    };
    field.with_data_type(values)
}

pub(crate) fn is_uuid(field: &Field) -> bool {
    field.metadata().get(UUID_MARK.0).is_some_and(|name| name == UUID_MARK.1)
}

/// UUIDs, periods, and bytes that are all UTF-8, as text. Any other column stays as it is.
pub(crate) fn textual(field: &Field, values: &ArrayRef) -> ArrayRef {
    if let Some((period, numbers)) = Period::of(field).zip(values.as_primitive_opt::<Int64Type>()) {
        let texts = numbers.iter().map(|number| Some(period.text(number?)));
        return Arc::new(texts.collect::<LargeStringArray>());
    }
    if let Some(ids) = values.as_fixed_size_binary_opt().filter(|_| is_uuid(field)) {
        let spelled = |id: &[u8]| {
            let hex = format!("{:032x}", u128::from_be_bytes(id.try_into().ok()?));
            Some([&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"))
        };
        return Arc::new(ids.iter().map(|id| spelled(id?)).collect::<LargeStringArray>());
    }
    let texts =
        values.as_binary_opt::<i64>().and_then(|bytes| LargeStringArray::try_from_binary(bytes.clone()).ok());
    texts.map_or_else(|| values.clone(), |texts| Arc::new(texts))
}

/// A column's type as a message names it.
pub(crate) fn type_name(stored: &DataType) -> String {
    match stored {
        DataType::LargeUtf8 => "text".to_owned(),
        DataType::LargeBinary | DataType::FixedSizeBinary(_) => "binary".to_owned(),
        nested if nested.is_nested() => "a list or a structure".to_owned(),
        other => other.to_string(),
    }
}

/// Any values as they print. Bytes are hexadecimal, and a value that cannot be printed is null.
pub(crate) fn as_text(values: &ArrayRef) -> LargeStringArray {
    let cells = ArrayFormatter::try_new(values, &FormatOptions::default()).ok();
    (0..values.len()).map(|row| cells.as_ref()?.value(row).try_to_string().ok()).collect()
}

/// The nanoseconds in a unit of a type of dates or times, or 1.
pub(crate) fn nanoseconds_in(stored: &DataType) -> i128 {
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
