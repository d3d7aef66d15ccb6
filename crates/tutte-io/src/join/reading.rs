//! Keys in text as values of the other table's type: how Arrow must have them spelled, and which could be more than one.

use std::borrow::Cow;

use arrow_array::timezone::Tz;
use arrow_array::{Array, LargeStringArray};
use arrow_cast::parse::string_to_datetime;
use arrow_schema::DataType;
use chrono::{TimeZone, Utc};
use rayon::prelude::*;

use super::numbering::Numbering;
use crate::DecimalMark;
use crate::error::Result;
use crate::ids::{doubt_of_mark, has_zone, in_iso_notation, possible_marks};
use crate::number::{currency, undressed};
use crate::table::{MIXED_MARKS, Table};

/// How the keys of a table of text are read as one type.
pub(super) struct Reading<'a> {
    table: &'a Table,
    stored: &'a DataType,
    zone: Option<Tz>,
    /// The decimal mark, if it was stated or some key shows it.
    mark: Option<DecimalMark>,
}

impl<'a> Reading<'a> {
    pub fn new(
        table: &'a Table,
        keys: &LargeStringArray,
        stored: &'a DataType,
        numbering: &mut impl Numbering,
    ) -> Result<Self> {
        let mut mark = table.options.decimal_mark;
        for (proof, shown) in [([true, false], DecimalMark::Point), ([false, true], DecimalMark::Comma)] {
            let proves = |key| possible_marks(key) == proof && table.mark_of_number_cell(key).is_none();
            let is_lacking = || !(0..keys.len()).into_par_iter().any(|row| proves(keys.value(row)));
            if mark.is_none() && stored.is_numeric() && !numbering.holds_for_all(is_lacking())? {
                mark = Some(shown);
            }
        }
        let zone = if let DataType::Timestamp(_, Some(zone)) = stored { zone.parse().ok() } else { None };
        Ok(Self { table, stored, zone, mark })
    }

    /// A key as Arrow reads it. A sum of money stays as it is, since the other table has no currency.
    pub fn respelled<'k>(&self, key: &'k str) -> Cow<'k, str> {
        if !self.stored.is_numeric() {
            return in_iso_notation(key);
        }
        let plain = undressed(key, self.mark.unwrap_or(DecimalMark::Point));
        plain.filter(|_| currency(key).is_none()).unwrap_or(key.into())
    }

    /// What is in doubt about a key.
    pub fn doubt(&self, key: &str) -> Option<&'static str> {
        if self.stored.is_numeric() {
            let marks = self.mark.zip(self.table.mark_of_number_cell(key));
            let is_mixed = marks.is_some_and(|(mark, own)| mark != own);
            return is_mixed.then_some(MIXED_MARKS).or_else(|| doubt_of_mark(self.table, key, self.mark));
        }
        let key = in_iso_notation(key);
        let time = || string_to_datetime(&Utc, &key).ok().map(|time| time.naive_utc());
        match (self.stored, &self.zone) {
            (DataType::Date32 | DataType::Date64 | DataType::Timestamp(_, None), _) => (has_zone(&key)
                && time().is_some())
            .then_some("has a zone, but the other table's keys have none; give both a zone, or neither"),
            (_, Some(zone)) if !has_zone(&key) => {
                zone.from_local_datetime(&time()?).single().is_none().then_some(
                    "is skipped or repeated as the clocks change in the other table's zone; add its offset",
                )
            }
            _ => None,
        }
    }
}
