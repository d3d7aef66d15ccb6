//! The values that text may stand for, however it is spelled. Such text could also be a code, as `1,50` and `3:16` are. So it compares
//! by these values only where that is asked for, and otherwise they show which ids may be meant as one.

use std::borrow::Cow;

use chrono::{DateTime, NaiveTime, Utc};
use unicode_normalization::UnicodeNormalization;

use super::stamp::{Date, DateNotation, Stamp};
use super::value::{Id, Sort, instant, number};
use crate::number::undressed;
use crate::table::Cell;
use crate::{Compare, DecimalMark, TableOptions};

/// The number that text is if its decimal mark is a point, and if it is a comma. A `stated` mark settles which the comma of `1,200` is.
pub(super) fn numbers(text: &str, stated: Option<DecimalMark>) -> [Option<Id<'static>>; 2] {
    if text.len() > 100 || text.contains(|c: char| c.is_ascii_alphabetic() && !matches!(c, 'e' | 'E')) {
        return [None, None];
    }
    let text = if text.is_ascii() { Cow::from(text) } else { text.nfkc().collect::<String>().into() };
    let read = |mark| number(&undressed(&text, mark)?, true);
    match stated.filter(|_| text.contains(',')).and_then(read) {
        Some(number) => [Some(number), None],
        None => [DecimalMark::Point, DecimalMark::Comma].map(read),
    }
}

/// What keys must share to be equal, among those that are neither names nor numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Notation {
    Truth,
    Instant { has_zone: bool },
    Date(DateNotation),
    Time,
}

impl Notation {
    pub fn of(text: &str) -> Option<Self> {
        let truth = || Sort::Truth.value(Cell::Text(text)).map(|_| Self::Truth);
        moment(text).map(|(notation, _)| notation).or_else(truth)
    }
}

/// The value of a date or a time, whether it has a zone or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Moment {
    Instant(DateTime<Utc>),
    Written(Option<Date>, NaiveTime),
}

/// The notation of a date or a time, and its value in that.
pub(super) fn moment(text: &str) -> Option<(Notation, Moment)> {
    let instant =
        |has_zone| Some((Notation::Instant { has_zone }, Moment::Instant(instant(text, has_zone)?)));
    instant(false).or_else(|| instant(true)).or_else(|| {
        let Stamp { date, time, .. } = Stamp::of(text).filter(|stamp| stamp.rest.is_empty())?;
        Some((
            date.map_or(Notation::Time, |(notation, _)| Notation::Date(notation)),
            Moment::Written(date, time),
        ))
    })
}

/// What the options say of how ids compare.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Comparison {
    pub compare: Option<Compare>,
    pub mark: Option<DecimalMark>,
}

impl Comparison {
    pub fn of(options: &TableOptions) -> Self {
        Self { compare: options.compare, mark: options.decimal_mark }
    }

    /// The value by which a cell compares among ids of this `sort`, or none if it is missing.
    pub fn value<'c>(self, sort: Sort, cell: Cell<'c>) -> Option<Id<'c>> {
        match cell {
            Cell::Text(text)
                if self.compare == Some(Compare::Value)
                    && let Some(value) = value(text, self.mark) =>
            {
                Some(value)
            }
            _ => sort.value(cell),
        }
    }
}

/// The value of a number, a date or a time.
fn value(text: &str, stated: Option<DecimalMark>) -> Option<Id<'static>> {
    let [point, comma] = numbers(text, stated);
    // No name is spelled with a zero byte.
    point.or(comma).or_else(|| Some(Id::Text(format!("\0{:?}", moment(text)?).into())))
}
