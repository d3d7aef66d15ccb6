//! What a cell is as an id. Numbers, truth values, instants and times compare by value, and text after Unicode normalisation.

use std::borrow::Cow;

use chrono::{DateTime, Utc};
use rayon::prelude::*;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::stamp::{Stamp, has_zone, in_iso_notation};
use crate::number::{Number, is_bare, is_missing_number, numeral};
use crate::table::{Cell, of_decimal};

/// An id, or the value by which one compares.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Id<'a> {
    Whole(i64),
    /// It is never a whole number as that prints, except in a data frame.
    Text(Cow<'a, str>),
}

impl<'a> Id<'a> {
    pub fn of_text(text: &'a str) -> Self {
        numeral(text).map_or_else(|| Self::Text(composed(text)), Self::Whole)
    }

    pub fn into_owned(self) -> Id<'static> {
        match self {
            Self::Whole(whole) => Id::Whole(whole),
            Self::Text(text) => Id::Text(text.into_owned().into()),
        }
    }

    pub fn into_text(self) -> Cow<'a, str> {
        match self {
            Self::Whole(whole) => whole.to_string().into(),
            Self::Text(text) => text,
        }
    }

    pub fn cell(&self) -> Cell<'_> {
        match self {
            Self::Whole(whole) => Cell::Whole(*whole),
            Self::Text(text) => Cell::Text(text),
        }
    }
}

/// Text with its accents encoded in the usual one of their two ways.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}

/// A cell without the `'` that keeps a spreadsheet from running it.
pub(super) fn unescaped(cell: Cell<'_>) -> Cell<'_> {
    let Cell::Text(text) = cell else { return cell };
    Cell::Text(
        text.strip_prefix('\'')
            .filter(|rest| rest.starts_with(['=', '@', '+', '-']) && !rest.ends_with('\''))
            .unwrap_or(text),
    )
}

/// What a column's ids all are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sort {
    Number,
    Truth,
    /// Dates and time stamps, which all have a zone or all have none.
    Instant {
        has_zone: bool,
    },
    /// Times of day with their seconds. Without them, `1:10` could be minutes and seconds.
    Time,
    Text,
}

impl Sort {
    /// Those but text, as they are tried.
    pub const BY_VALUE: [Self; 5] = [
        Self::Number,
        Self::Truth,
        Self::Instant { has_zone: false },
        Self::Instant { has_zone: true },
        Self::Time,
    ];

    /// The sort of all these cells that are not missing.
    pub fn of(cells: &[Cell<'_>]) -> Self {
        Self::BY_VALUE.into_iter().find(|sort| sort.fit(cells) == [true; 2]).unwrap_or(Self::Text)
    }

    /// Whether all the cells that are not missing are of this sort, and whether there are then any.
    pub fn fit(self, cells: &[Cell<'_>]) -> [bool; 2] {
        let is_own = |&cell: &Cell<'_>| self.value(cell).is_some();
        let all = cells.par_iter().all(|cell| is_own(cell) || self.is_missing(*cell));
        [all, all && cells.iter().any(is_own)]
    }

    /// Whether a cell stands for no value among ids of this sort. Among text, `NA` could be a name.
    pub fn is_missing(self, cell: Cell<'_>) -> bool {
        match cell {
            Cell::Missing => true,
            Cell::Single(real) => real.is_nan(),
            Cell::Double(real) => real.is_nan(),
            Cell::Text(text) => self != Self::Text && is_missing_number(text),
            _ => false,
        }
    }

    /// The value by which a cell compares, if it is of this sort.
    pub fn value(self, cell: Cell<'_>) -> Option<Id<'_>> {
        match (self, cell) {
            _ if Self::Text.is_missing(cell) => None,
            (Self::Text, Cell::Text(text)) => Some(Id::of_text(text)),
            (Self::Number, Cell::Text(text)) => number(text, false),
            (Self::Text | Self::Number, _) => whole(cell).map(Id::Whole).or_else(|| match self {
                Self::Number => number(&cell.text(), false),
                _ => Some(Id::Text(cell.text())),
            }),
            (Self::Truth, Cell::Text(text)) => {
                ["true", "false"].into_iter().find(|truth| text.eq_ignore_ascii_case(truth)).map(Id::of_text)
            }
            (Self::Instant { has_zone }, Cell::Text(text)) => instant(text, has_zone).map(|time| {
                Id::Text(format!("{}s{}", time.timestamp(), time.timestamp_subsec_nanos()).into())
            }),
            (Self::Time, Cell::Text(text)) => time_of_day(text),
            _ => None,
        }
    }
}

/// A binary number's value, if it is whole.
#[inline]
pub(super) fn whole(cell: Cell<'_>) -> Option<i64> {
    let of_real = |real: f64| (real.fract() == 0.0 && real.abs() < 9e18).then_some(real as i64);
    match cell {
        Cell::Whole(whole) => Some(whole),
        Cell::Single(real) => of_real(real.into()),
        Cell::Double(real) => of_real(real),
        Cell::Decimal(units, scale) => {
            if let Number::Whole(whole) = of_decimal(units, scale) {
                Some(whole)
            } else {
                None
            }
        }
        Cell::Missing | Cell::Text(_) => None,
    }
}

/// The exact value of a decimal number. Unless it `may_be_padded`, a zero or a plus in front makes it a code, as in
/// `01067` or `+4930`.
pub(super) fn number(text: &str, may_be_padded: bool) -> Option<Id<'static>> {
    if let Some(whole) = numeral(text) {
        return Some(Id::Whole(whole));
    } else if text.len() > 100 || !is_bare(text) || text.parse::<f64>().is_err() {
        return None;
    }
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let unsigned = whole.trim_start_matches(['+', '-']);
    if !may_be_padded && (whole.starts_with('+') || (unsigned.len() > 1 && unsigned.starts_with('0'))) {
        return None;
    }
    let (sign, digits) = (if whole.starts_with('-') { "-" } else { "" }, [unsigned, fraction].concat());
    let significant = digits.trim_end_matches('0');
    let power = i64::from(exponent.parse::<i32>().ok()?) + unsigned.len() as i64 - significant.len() as i64;
    Some(match (significant.trim_start_matches('0'), power) {
        ("", _) => Id::Whole(0),
        (digits, 0..=18)
            if let Ok(whole) = format!("{sign}{digits}{}", "0".repeat(power as usize)).parse() =>
        {
            Id::Whole(whole)
        }
        (digits, _) => Id::Text(format!("{sign}{digits}e{power}").into()),
    })
}

/// A date or a time stamp that starts with its year. One with no zone is taken as UTC.
pub(super) fn instant(text: &str, with_zone: bool) -> Option<DateTime<Utc>> {
    if !(8..64).contains(&text.len()) || !matches!(text.as_bytes()[4], b'-' | b'/') {
        return None;
    }
    let text = Some(in_iso_notation(text)).filter(|text| has_zone(text) == with_zone)?;
    arrow_cast::parse::string_to_datetime(&Utc, &text).ok()
}

fn time_of_day(text: &str) -> Option<Id<'static>> {
    let Stamp { date: None, time, rest: "" } = Stamp::of(text)? else { return None };
    (text.matches(':').count() == 2).then(|| Id::Text(time.to_string().into()))
}
