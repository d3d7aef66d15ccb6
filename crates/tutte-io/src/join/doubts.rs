//! Keys in text that could be read as more than one value of the other table's type.

use arrow_array::timezone::Tz;
use arrow_cast::parse::string_to_datetime;
use arrow_schema::DataType;
use chrono::{TimeZone, Utc};

use crate::ids::{GROUPED, has_zone, may_be_grouped};
use crate::table::Table;

/// What is in doubt about a key of this `table`, if it is to be read as `stored`.
pub(super) fn doubts<'a>(
    table: &'a Table,
    stored: &'a DataType,
) -> impl Fn(&str) -> Option<&'static str> + Sync + 'a {
    let zone = if let DataType::Timestamp(_, Some(zone)) = stored { zone.parse::<Tz>().ok() } else { None };
    let time = |key: &str| string_to_datetime(&Utc, key).ok().map(|time| time.naive_utc());
    move |key| match (stored, &zone) {
        (DataType::Date32 | DataType::Date64 | DataType::Timestamp(_, None), _) => (has_zone(key)
            && time(key).is_some())
        .then_some("has a zone, but the other table's keys have none; give both a zone, or neither"),
        (_, Some(zone)) if !has_zone(key) => {
            zone.from_local_datetime(&time(key)?).single().is_none().then_some(
                "is skipped or repeated as the clocks change in the other table's zone; add its offset",
            )
        }
        _ => (stored.is_numeric() && may_be_grouped(table, key)).then_some(GROUPED),
    }
}
