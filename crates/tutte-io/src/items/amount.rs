//! Decimal numbers, held exactly.

use std::fmt;

use crate::DecimalMark;
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::number::{Decimals, parse};

/// The most digits that an amount may have after its point.
const MOST_DECIMALS: i64 = 38;

/// A decimal number: so many units of 10 to the power of minus `decimals`.
#[derive(Clone, Copy, Debug)]
pub struct Amount {
    units: i128,
    decimals: u32,
}

impl Amount {
    /// Reads a number that is not negative. Without a `mark`, its decimal mark is a point and it has no
    /// commas. Errors call it `name`.
    pub fn parse(text: &str, mark: Option<DecimalMark>, name: &str) -> Result<Self> {
        let read = || match mark {
            None if text.contains(',') => Err(Fault(
                ErrorKind::Ambiguous,
                format!("{} has a comma; say --decimal point or --decimal comma", shown(text.as_bytes())),
            )),
            _ => Self::read("number", text.as_bytes(), 0, &mut Decimals::new(mark), false),
        };
        read().map_err(|fault| fault.at(name, None))
    }

    /// Its whole units of 10 to the power of minus `decimals`, up to `u64::MAX`, and whether those are all of it.
    pub fn in_units(self, decimals: u32) -> (u64, bool) {
        let (units, is_exact) = match decimals.checked_sub(self.decimals) {
            Some(more) => (self.units.saturating_mul(10i128.saturating_pow(more)), true),
            None => {
                let unit = 10i128.pow(self.decimals - decimals);
                (self.units / unit, self.units % unit == 0)
            }
        };
        u64::try_from(units).map_or((u64::MAX, false), |units| (units, is_exact))
    }

    pub(super) fn read(
        what: &str,
        word: &[u8],
        line: u64,
        marks: &mut Decimals,
        is_signed: bool,
    ) -> Result<Self, Fault> {
        let plain = marks.with_point(word, line)?;
        let (kind, problem) = match plain.as_deref().and_then(|plain| Some((parse(plain)?.real(), plain))) {
            None if word.is_empty() => return Err(Fault::malformed(format!("the {what} is missing"))),
            None => (ErrorKind::Malformed, "is not a number"),
            Some((value, _)) if value.is_nan() => (ErrorKind::Weight, "is NaN"),
            Some((value, _)) if value < 0.0 && !is_signed => (ErrorKind::Weight, "is negative"),
            Some((_, plain)) if !plain.iter().any(u8::is_ascii_digit) => (ErrorKind::Weight, "is infinite"),
            Some((_, plain)) => match Self::exact(String::from_utf8_lossy(plain).trim()) {
                Some(amount) => return Ok(amount),
                None => (ErrorKind::Limit, "has too many digits, and would overflow"),
            },
        };
        Err(Fault(kind, format!("the {what} {} {problem}", shown(word))))
    }

    /// `text` is a float's.
    fn exact(text: &str) -> Option<Self> {
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let digits = [whole, fraction].concat();
        let significant = digits.trim_end_matches('0');
        if significant.trim_start_matches(['+', '-']).is_empty() {
            return Some(Self { units: 0, decimals: 0 });
        }
        let decimals =
            significant.len() as i64 - whole.len() as i64 - i64::from(exponent.parse::<i32>().ok()?);
        let scale = 10i128.checked_pow(u32::try_from(-decimals.min(0)).ok()?)?;
        let units = significant.parse::<i128>().ok()?.checked_mul(scale)?;
        (decimals <= MOST_DECIMALS).then_some(Self { units, decimals: decimals.max(0) as u32 })
    }
}

/// With a point and no exponent, so it is also JSON.
impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = self.decimals as usize;
        let digits = format!("{:01$}", self.units.unsigned_abs(), decimals + 1);
        let (whole, fraction) = digits.split_at(digits.len() - decimals);
        let (sign, point) = (if self.units < 0 { "-" } else { "" }, if decimals > 0 { "." } else { "" });
        write!(f, "{sign}{whole}{point}{fraction}")
    }
}

/// A column of numbers, scaled by one power of ten so that all are whole. Nothing is rounded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scaled {
    /// The numbers, times 10 to the power of `decimals`.
    pub units: Vec<i64>,
    /// The most digits that any needs after its point.
    pub decimals: u32,
}

impl Scaled {
    /// What so many of its units are.
    pub fn amount(&self, units: i128) -> Amount {
        Amount { units, decimals: self.decimals }
    }

    /// A fault comes with its line.
    pub(super) fn new(what: &str, amounts: &[Amount], lines: &[u64]) -> Result<Self, (u64, Fault)> {
        let finest = amounts.iter().zip(lines).rev().max_by_key(|(amount, _)| amount.decimals);
        let (decimals, finest_line) = finest.map_or((0, 0), |(amount, &line)| (amount.decimals, line));
        let scale = |(amount, &line): (&Amount, &u64)| {
            let units = amount.units.checked_mul(10i128.pow(decimals - amount.decimals));
            units.and_then(|units| i64::try_from(units).ok()).ok_or_else(|| {
                let scaled = format!(" once it has the {decimals} decimals that line {finest_line} needs");
                let cause = format!(
                    "the {what} {amount} would overflow 63 bits{}",
                    if decimals > 0 { &scaled } else { "" }
                );
                (line, Fault(ErrorKind::Limit, cause))
            })
        };
        Ok(Self { units: amounts.iter().zip(lines).map(scale).collect::<Result<_, _>>()?, decimals })
    }
}
