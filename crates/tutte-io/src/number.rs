//! Numbers as files spell them.

use std::borrow::Cow;

use crate::DecimalMark;
use crate::error::{ErrorKind, Fault, shown};

/// No number is spelled longer, so longer text need not be looked at.
const LONGEST: usize = 400;
const CURRENCIES: [char; 14] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₴', '₪', '₫', '₱', '฿', '￥'];
/// What groups thousands, beside a point or a comma.
const GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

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

/// The value of a whole number that is spelled as it prints, so that the value stands for the text.
#[inline]
pub(crate) fn numeral(text: &str) -> Option<i64> {
    match text.as_bytes() {
        b"0" => Some(0),
        [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => text.parse().ok(),
        _ => None,
    }
}

/// A number as programs spell it: with a decimal point, and nothing around or between its digits.
pub(crate) fn parse(text: &str) -> Option<Number> {
    text.parse().map(Number::Whole).ok().or_else(|| text.parse().map(Number::Real).ok())
}

/// The same from a word of a line.
pub(crate) fn parse_word(word: &[u8]) -> Option<Number> {
    parse(str::from_utf8(word).ok()?)
}

/// Whether `word` was too long for its type, and so was rounded or became an infinity.
pub(crate) fn overflowed(number: Number, word: &[u8]) -> bool {
    let is_whole = || word.iter().all(|byte| b"+-0123456789".contains(byte));
    matches!(number, Number::Real(value) if value.is_infinite() || is_whole())
        && word.iter().any(u8::is_ascii_digit)
}

/// Whether text has only what [`parse`] takes of a finite number.
#[inline]
pub(crate) fn is_bare(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E'))
}

pub(crate) fn currency(text: &str) -> Option<char> {
    text.chars().find(|sign| CURRENCIES.contains(sign))
}

/// A number as people spell it, for [`parse`]: without its currency sign and the marks between its thousands, and
/// with a point for `mark`. It is none if the marks cannot be a number's.
#[inline]
pub(crate) fn undressed(text: &str, mark: DecimalMark) -> Option<Cow<'_, str>> {
    if mark == DecimalMark::Point && is_bare(text) {
        Some(text.into())
    } else {
        respelled(text, mark).map(Cow::from)
    }
}

fn respelled(text: &str, mark: DecimalMark) -> Option<String> {
    if text.len() > LONGEST {
        return None;
    }
    fn signed(text: &str) -> (&str, &str) {
        let negative = text.strip_prefix(['-', '−']).map(|rest| ("-", rest));
        negative.unwrap_or(("", text.strip_prefix('+').unwrap_or(text)))
    }
    let (outer, rest) = signed(text);
    let rest = rest.strip_prefix(CURRENCIES).or(rest.strip_suffix(CURRENCIES)).map_or(rest, str::trim);
    let (inner, rest) = signed(rest);
    let (decimal, grouping) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) =
        rest.split_once(decimal).map_or((rest, None), |(whole, part)| (whole, Some(part)));
    let groups: Vec<&str> = whole.split(|c| c == grouping || GAPS.contains(&c)).collect();
    if (groups.len() > 1 && !is_grouped(&groups)) || rest.starts_with(',') {
        return None;
    }
    let whole = groups.concat().replace('∞', "inf");
    Some(format!("{outer}{inner}{whole}{}{}", fraction.map_or("", |_| "."), fraction.unwrap_or_default()))
}

/// Whether these are the groups of a number in thousands: 1 to 999, then three digits each.
fn is_grouped(groups: &[&str]) -> bool {
    let is_digits = |group: &str| digits(group.as_bytes()).is_some();
    let leads = groups[0].len() <= 3 && is_digits(groups[0]) && !groups[0].starts_with('0');
    leads && groups[1..].iter().all(|group| group.len() == 3 && is_digits(group))
}

/// The number that text is if its decimal mark is a point, and if it is a comma.
pub(crate) fn readings(text: &str) -> [Option<Number>; 2] {
    [DecimalMark::Point, DecimalMark::Comma].map(|mark| parse(&undressed(text, mark)?))
}

/// Whether text is a number in any spelling.
pub(crate) fn is_numeric(text: &str) -> bool {
    text.len() <= LONGEST && (parse(text).is_some() || readings(text).iter().any(Option::is_some))
}

/// Whether text is what R, SQL or a database's dump writes for a missing number.
pub(crate) fn is_missing_number(text: &str) -> bool {
    matches!(text, "NA" | "NULL" | "null" | "\\N")
}

/// Whether text is what any program writes in place of a value.
pub(crate) fn is_placeholder(text: &str) -> bool {
    is_missing_number(text)
        || matches!(text, "N/A" | "n/a" | "NaN" | "nan" | "<NA>" | "None" | "NaT")
        || matches!(text, "#N/A" | "#REF!" | "#VALUE!" | "#DIV/0!" | "#NAME?" | "#NUM!" | "#NULL!")
}

/// The weights that are allowed beside those that are finite and not negative.
#[derive(Clone, Copy, Default)]
pub(crate) struct WeightRule {
    pub may_be_infinite: bool,
    pub may_be_negative: bool,
}

impl WeightRule {
    /// A weight that is allowed. `spelled` gives its text.
    #[inline]
    pub fn check(self, number: Number, spelled: impl Fn() -> String) -> Result<Number, Fault> {
        let problem = match number.real() {
            0.0..f64::INFINITY => return Ok(number),
            f64::INFINITY if overflowed(number, spelled().as_bytes()) => "is too large",
            f64::INFINITY if self.may_be_infinite => return Ok(number),
            f64::INFINITY => "is infinite",
            value if value.is_nan() => "is NaN",
            f64::NEG_INFINITY => "is negative and infinite",
            _ if self.may_be_negative => return Ok(number),
            _ => "is negative",
        };
        Err(Fault(ErrorKind::Weight, format!("the weight {} {problem}", shown(spelled()))))
    }

    /// The same for an edge's weight, with advice on one that is refused.
    #[inline]
    pub fn check_edge(
        self,
        read: Result<Number, Fault>,
        spelled: impl Fn() -> String,
    ) -> Result<Number, Fault> {
        let number = read.map_err(|fault| fault.advising(UNWEIGHTED))?;
        self.check(number, spelled).map_err(|fault| match number.real() {
            f64::MIN..0.0 => {
                fault.advising(&format!("{UNWEIGHTED}, and distances takes it with --negative-weights"))
            }
            _ => fault.advising(UNWEIGHTED),
        })
    }
}

/// What is said of a number such as `1,200`.
pub(crate) const EITHER_MARK: &str =
    "may have decimals or group thousands; say --decimal point or --decimal comma";

/// The advice on any weight that is refused.
pub(crate) const UNWEIGHTED: &str = "--unweighted ignores weights";
