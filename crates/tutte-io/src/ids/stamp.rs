//! Dates and times as people and spreadsheets write them, such as `2021/6/1 9:30` and `01.06.2021`.

use std::borrow::Cow;

use chrono::{Datelike, NaiveDate, NaiveTime};

use crate::number::digits;

/// How a date is written. Dates in two notations cannot be compared, since the day or the month may come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DateNotation {
    /// `2021-06-01` or `2021/6/1`
    Iso,
    /// `2021.6.1`, which could as well be a version
    Dotted,
    /// `2021-06`
    Month,
    /// `6/1/2021` or `1.6.21`
    YearLast { mark: char, has_century: bool },
    /// `1-Jun-21` or `June 1, 2021`
    NamedMonth { has_century: bool },
}

/// A notation and a date's numbers. Unless the month has a name, they are in the order of the text.
pub(super) type Date = (DateNotation, [u32; 3]);

/// A date, a time of day, or both.
#[derive(Debug)]
pub(super) struct Stamp<'a> {
    pub date: Option<Date>,
    pub time: NaiveTime,
    /// What follows the time, such as its zone.
    pub rest: &'a str,
}

impl<'a> Stamp<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        let (date, later) = leading_date(text).map_or((None, text), |(date, later)| (Some(date), later));
        let (time, rest) =
            if date.is_some() && later.is_empty() { (NaiveTime::MIN, "") } else { time(later)? };
        Some(Self { date, time, rest })
    }
}

/// The date that text starts with, and what follows where a time would.
pub(crate) fn leading_date(text: &str) -> Option<(Date, &str)> {
    if !(6..64).contains(&text.len()) {
        return None;
    }
    let end = text.bytes().position(|byte| !matches!(byte, b'-'..=b'9')).unwrap_or(text.len());
    let (date, later) =
        in_figures(&text[..end]).map(|date| (date, &text[end..])).or_else(|| with_named_month(text))?;
    let time = [" ", "T", ", "].into_iter().find_map(|gap| later.strip_prefix(gap));
    Some((date, time.or(later.is_empty().then_some(later))?))
}

fn in_figures(text: &str) -> Option<Date> {
    let mark = text.chars().find(|c| !c.is_ascii_digit())?;
    let (first, later) = text.split_once(mark)?;
    let (second, third) =
        later.split_once(mark).map_or((later, None), |(second, third)| (second, Some(third)));
    let notation = match (first.len(), second.len(), third.map(str::len), mark) {
        (4, 1 | 2, None, '-' | '/') => DateNotation::Month,
        (4, 1 | 2, Some(1 | 2), '.') => DateNotation::Dotted,
        (4, 1 | 2, Some(1 | 2), _) => DateNotation::Iso,
        (1 | 2, 1 | 2, Some(year @ (2 | 4)), _) => DateNotation::YearLast { mark, has_century: year == 4 },
        _ => return None,
    };
    let number = |part: &str| digits(part.as_bytes())?.try_into().ok();
    let numbers = [number(first)?, number(second)?, number(third.unwrap_or("1"))?];
    let is_date = match numbers {
        [1..=31, 1..=12, _] | [1..=12, 1..=31, _] if first.len() < 4 => true,
        [_, 1..=12, 1..=31] => first.len() == 4,
        _ => false,
    };
    is_date.then_some((notation, numbers))
}

fn with_named_month(text: &str) -> Option<(Date, &str)> {
    let format = match text.as_bytes() {
        [b'0'..=b'9', b'-', b'A'..=b'z', ..] | [b'0'..=b'3', _, b'-', b'A'..=b'z', ..] => "%d-%B-%Y",
        [b'0'..=b'9', b' ', b'A'..=b'z', ..] | [b'0'..=b'3', _, b' ', b'A'..=b'z', ..] => "%d %B %Y",
        [b'A'..=b'S', ..] if text.contains(", ") => "%B %d, %Y",
        _ => return None,
    };
    let (date, later) = NaiveDate::parse_and_remainder(text, format).ok()?;
    let numbers = [date.year().try_into().ok()?, date.month(), date.day()];
    Some(((DateNotation::NamedMonth { has_century: date.year() > 99 }, numbers), later))
}

fn time(text: &str) -> Option<(NaiveTime, &str)> {
    let formats = match text.as_bytes() {
        [_, b':', .., b'm' | b'M'] | [_, _, b':', .., b'm' | b'M'] => ["%I:%M:%S%.f %p", "%I:%M %p"],
        [_, b':', ..] | [_, _, b':', ..] => ["%H:%M:%S%.f", "%H:%M"],
        _ => return None,
    };
    let read = formats.into_iter().find_map(|format| NaiveTime::parse_and_remainder(text, format).ok());
    read.filter(|(_, rest)| !rest.starts_with(|c: char| c.is_ascii_digit() || c == '.'))
}

/// A stamp that starts with its year as ISO 8601 has it. Any other text stays as it is.
pub(crate) fn in_iso_notation(text: &str) -> Cow<'_, str> {
    let is_iso = match text.as_bytes() {
        [_, _, _, _, b'-', _, _, b'-', _, _] => true,
        [_, _, _, _, b'-', _, _, b'-', _, _, _, _, _, b':', _, _, b':', .., last] => !b"mM".contains(last),
        _ => false,
    };
    match (!is_iso).then(|| Stamp::of(text)).flatten() {
        Some(Stamp { date: Some((DateNotation::Iso, [year, month, day])), time, rest }) => {
            format!("{year:04}-{month:02}-{day:02}T{time}{rest}").into()
        }
        _ => text.into(),
    }
}

/// Whether an offset or a zone follows the date and time of a stamp in ISO notation.
pub(crate) fn has_zone(stamp: &str) -> bool {
    stamp.get(11..).is_some_and(|time| time.contains(|c: char| c.is_alphabetic() || "+-".contains(c)))
}
