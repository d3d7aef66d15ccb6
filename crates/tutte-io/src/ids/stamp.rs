//! Dates and times as people and spreadsheets write them, such as `2021/6/1 9:30` and `01.06.2021`.

use std::borrow::Cow;

use chrono::NaiveTime;

use crate::number::digits;

/// How a date is written. Dates in two notations cannot be compared, since the day or the month may come first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DateNotation {
    mark: char,
    /// The digits of the year, if that comes last.
    last_year: Option<usize>,
}

const ISO: DateNotation = DateNotation { mark: '-', last_year: None };

/// A date, a time of day, or both.
#[derive(Debug)]
pub(super) struct Stamp<'a> {
    /// Its numbers are in the order of the text.
    pub date: Option<(DateNotation, [u64; 3])>,
    pub time: NaiveTime,
    /// What follows the time, such as its zone.
    pub rest: &'a str,
}

impl<'a> Stamp<'a> {
    pub fn of(text: &'a str) -> Option<Self> {
        if text.len() >= 64 || !text.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let (first, later) = text.split_once([' ', 'T']).unwrap_or((text, ""));
        let date = date(first.trim_end_matches(','));
        let (time, rest) = match date {
            Some(_) if later.is_empty() => (NaiveTime::MIN, ""),
            Some(_) => time(later)?,
            None => time(text)?,
        };
        Some(Self { date, time, rest })
    }
}

fn date(text: &str) -> Option<(DateNotation, [u64; 3])> {
    let mark = text.chars().find(|c| !c.is_ascii_digit()).filter(|&mark| "-/.".contains(mark))?;
    let (first, later) = text.split_once(mark)?;
    let (second, third) = later.split_once(mark)?;
    let numbers = [digits(first.as_bytes())?, digits(second.as_bytes())?, digits(third.as_bytes())?];
    let (notation, day_and_month) = match (first.len(), second.len(), third.len()) {
        // With points it could as well be a version.
        (4, 1 | 2, 1 | 2) if mark == '.' => (DateNotation { mark, ..ISO }, &numbers[1..]),
        (4, 1 | 2, 1 | 2) => (ISO, &numbers[1..]),
        (1 | 2, 1 | 2, year @ (2 | 4)) => (DateNotation { mark, last_year: Some(year) }, &numbers[..2]),
        _ => return None,
    };
    day_and_month.iter().all(|number| (1..=31).contains(number)).then_some((notation, numbers))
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
        Some(Stamp { date: Some((ISO, [year, month, day])), time, rest }) => {
            format!("{year:04}-{month:02}-{day:02}T{time}{rest}").into()
        }
        _ => text.into(),
    }
}

/// Whether an offset or a zone follows the date and time of a stamp in ISO notation.
pub(crate) fn has_zone(stamp: &str) -> bool {
    stamp.get(11..).is_some_and(|time| time.contains(|c: char| c.is_alphabetic() || "+-".contains(c)))
}
