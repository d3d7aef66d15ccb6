//! Numbers as files spell them.

use std::borrow::Cow;

use crate::DecimalMark;
use crate::error::{ErrorKind, Fault, Result, shown};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Whole(i64),
    Real(f64),
}

impl Number {
    pub fn real(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
        }
    }
}

/// The value of up to 18 digits and nothing else.
#[inline]
pub(crate) fn digits(word: &[u8]) -> Option<u64> {
    if !(1..=18).contains(&word.len()) {
        return None;
    }
    word.iter().try_fold(0, |value, byte| byte.is_ascii_digit().then(|| 10 * value + u64::from(byte - b'0')))
}

pub(crate) fn parse(word: &[u8]) -> Option<Number> {
    let text = str::from_utf8(word).ok()?.trim();
    text.parse().map(Number::Whole).ok().or_else(|| text.parse().map(Number::Real).ok())
}

/// Whether `word` was too long for its type, and so was rounded or became an infinity.
pub(crate) fn overflowed(number: Number, word: &[u8]) -> bool {
    let is_whole = || word.iter().all(|byte| b"+-0123456789".contains(byte));
    matches!(number, Number::Real(value) if value.is_infinite() || is_whole())
        && word.iter().any(u8::is_ascii_digit)
}

/// Whether a cell is a number in any spelling, valid as a weight or not.
pub(crate) fn looks_numeric(word: &[u8]) -> bool {
    let plain: Vec<u8> = word.iter().copied().filter(|byte| !b",.".contains(byte)).collect();
    parse(&plain).is_some()
}

/// An edge's weight with a decimal point: finite and not negative.
#[inline]
pub(crate) fn weight(word: &[u8]) -> Result<Number, Fault> {
    digits(word).map_or_else(
        || checked(parse(word), word).map_err(of_an_edge),
        |whole| Ok(Number::Whole(whole as i64)),
    )
}

fn of_an_edge(Fault(kind, cause): Fault) -> Fault {
    Fault(kind, cause + "; --unweighted ignores weights")
}

fn checked(number: Option<Number>, word: &[u8]) -> Result<Number, Fault> {
    let (kind, problem) = match number.map(|number| (number, number.real())) {
        None if word.is_empty() => (ErrorKind::Malformed, "is missing"),
        None => (ErrorKind::Malformed, "is not a number"),
        Some((_, value)) if value.is_nan() => (ErrorKind::Weight, "is NaN"),
        Some((_, value)) if value < 0.0 => (ErrorKind::Weight, "is negative"),
        Some((_, value)) if value.is_infinite() => (ErrorKind::Weight, "is infinite"),
        Some((number, _)) => return Ok(number),
    };
    let word = if word.is_empty() { String::new() } else { shown(word) + " " };
    Err(Fault(kind, format!("the weight {word}{problem}")))
}

/// A value that bears on what a mark means, and its line.
type Witness = Option<(u64, String)>;

/// Reads numbers in which a point or a comma may be the decimal mark.
///
/// Either is read as one. `1,234` could also be a thousand and more, so at the end
/// [`verdict`](Self::verdict) says whether the rest of the column settled that.
#[derive(Clone, Debug, Default)]
pub(crate) struct Decimals {
    stated: Option<DecimalMark>,
    /// For the point and then the comma: a value that has it, and one in which it must be decimal.
    seen: [Witness; 2],
    proved: [bool; 2],
}

impl Decimals {
    pub fn new(stated: Option<DecimalMark>) -> Self {
        Self { stated, ..Self::default() }
    }

    /// An edge's weight.
    #[inline]
    pub fn weight(&mut self, word: &[u8], line: u64) -> Result<Number, Fault> {
        match digits(word) {
            Some(whole) => Ok(Number::Whole(whole as i64)),
            None => checked(self.number(word, line)?, word).map_err(of_an_edge),
        }
    }

    pub fn seed_weight(&mut self, word: &[u8], line: u64) -> Result<Number, Fault> {
        checked(self.number(word, line)?, word)
    }

    /// The number, of any sign, if it is one.
    pub fn number(&mut self, word: &[u8], line: u64) -> Result<Option<Number>, Fault> {
        Ok(self.with_point(word, line)?.and_then(|plain| parse(&plain)))
    }

    /// The word with a decimal point and no grouping, unless it cannot be a number.
    pub fn with_point<'a>(&mut self, word: &'a [u8], line: u64) -> Result<Option<Cow<'a, [u8]>>, Fault> {
        if let Some(mark) = self.stated {
            return Ok(ungrouped(word, mark).map(Cow::Owned));
        }
        let mut marks = word.iter().enumerate().filter(|(_, byte)| b".,".contains(byte));
        let Some((at, &mark)) = marks.next() else {
            return Ok(Some(word.into()));
        };
        if marks.next().is_some() && looks_numeric(word) {
            let cause = format!(
                "the value {} seems to group thousands; say --decimal point or --decimal comma",
                shown(word)
            );
            return Err(Fault(ErrorKind::Ambiguous, cause));
        }
        let comma = usize::from(mark == b',');
        self.proved[comma] |=
            !is_grouped(&word[usize::from(b"+-".contains(&word[0]))..at], [&word[at + 1..]]);
        self.seen[comma].get_or_insert_with(|| (line, shown(word)));
        if mark == b'.' {
            return Ok(Some(word.into()));
        }
        Ok(Some([&word[..at], b".", &word[at + 1..]].concat().into()))
    }

    /// The mark that was stated, or else one that a value had.
    pub fn mark(&self) -> Option<DecimalMark> {
        let mut marks = [DecimalMark::Point, DecimalMark::Comma].into_iter().zip(&self.seen);
        self.stated.or_else(|| marks.find_map(|(mark, seen)| seen.as_ref().map(|_| mark)))
    }

    /// Adds what a later part of the column showed. Its lines count from `first_line`.
    pub fn merge(&mut self, later: Self, first_line: u64) {
        for (mark, witness) in later.seen.into_iter().enumerate() {
            self.proved[mark] |= later.proved[mark];
            self.seen[mark] =
                self.seen[mark].take().or(witness.map(|(line, word)| (first_line + line, word)));
        }
    }

    /// Refuses an ambiguity. `usual` is the mark that the file's delimiter suggests.
    pub fn verdict(self, usual: DecimalMark, file: &str) -> Result<()> {
        let unusual = usize::from(usual == DecimalMark::Point);
        let (line, problem) = match &self.seen {
            [Some((_, point)), Some((line, comma))] => {
                (line, format!("the values {point} and {comma} have different marks"))
            }
            seen => match &seen[unusual] {
                Some((line, word)) if !self.proved[unusual] => {
                    (line, format!("the value {word} may have decimals or group thousands"))
                }
                _ => return Ok(()),
            },
        };
        Err(Fault(ErrorKind::Ambiguous, format!("{problem}; say --decimal point or --decimal comma"))
            .at(file, *line))
    }
}

/// Whether these are the groups of a number in thousands: 1 to 999, then three digits each.
pub(crate) fn is_grouped<'a>(first: &[u8], rest: impl IntoIterator<Item = &'a [u8]>) -> bool {
    let leads = first.len() <= 3 && digits(first).is_some() && first[0] != b'0';
    leads && rest.into_iter().all(|group| group.len() == 3 && digits(group).is_some())
}

/// The number with a decimal point and no grouping, unless its groups are not thousands.
fn ungrouped(word: &[u8], mark: DecimalMark) -> Option<Vec<u8>> {
    let (decimal, grouping) = if mark == DecimalMark::Point { (b'.', b',') } else { (b',', b'.') };
    let (whole, fraction) =
        word.split_at(word.iter().position(|&byte| byte == decimal).unwrap_or(word.len()));
    let groups: Vec<&[u8]> = whole.split(|&byte| byte == grouping).collect();
    if groups.len() > 1
        && !is_grouped(groups[0].strip_prefix(b"-").unwrap_or(groups[0]), groups[1..].iter().copied())
    {
        return None;
    }
    let point: &[u8] = if fraction.is_empty() { b"" } else { b"." };
    Some([&groups.concat(), point, fraction.get(1..).unwrap_or_default()].concat())
}
