//! Decimal numbers, held exactly.

use std::fmt;

use arrow_buffer::i256;

use crate::DecimalMark;
use crate::error::{ErrorKind, Fault, Result, shown};
use crate::table::{Cell, Numbers};

/// The most digits that an amount may have after its point, and before it. It then fits 256 bits at any scale.
const MOST_DECIMALS: i64 = 38;
const MOST_DIGITS: i64 = 38;

fn power_of_ten(exponent: u32) -> i256 {
    i256::from(10).wrapping_pow(exponent)
}

/// A decimal number: so many units of 10 to the power of minus `decimals`.
#[derive(Clone, Copy, Debug)]
pub struct Amount {
    units: i256,
    decimals: u32,
}

impl Amount {
    /// Reads a number that is not negative. Without a `mark`, a comma in it must be plain from the number itself,
    /// as in `1,200.50`. Errors call it `name`.
    pub fn parse(text: &str, mark: Option<DecimalMark>, name: &str) -> Result<Self> {
        Self::parse_with_sign(text, mark, name, false)
    }

    pub(super) fn parse_with_sign(
        text: &str,
        mark: Option<DecimalMark>,
        name: &str,
        is_signed: bool,
    ) -> Result<Self> {
        let read = || match mark {
            None if text.contains(',') && !text.contains('.') => Err(Fault::ambiguous(format!(
                "{} has a comma; say --decimal point or --decimal comma",
                shown(text)
            ))),
            _ => {
                let usual =
                    if text.rfind(',') > text.rfind('.') { DecimalMark::Comma } else { DecimalMark::Point };
                Self::read(
                    "number",
                    Cell::Text(text.trim()),
                    Numbers { mark: mark.unwrap_or(usual) },
                    is_signed,
                )
            }
        };
        read().map_err(|fault| fault.at(name, None))
    }

    /// Its whole units of 10 to the power of minus `decimals`, up to `u64::MAX`, and whether those are all of it.
    pub fn in_units(self, decimals: u32) -> (u64, bool) {
        let [floor, ceiling] = self.rounded(decimals.min(MOST_DECIMALS as u32));
        floor
            .to_i128()
            .and_then(|units| u64::try_from(units).ok())
            .map_or((u64::MAX, false), |units| (units, floor == ceiling))
    }

    /// Its units of 10 to the power of minus `decimals`, if they are whole and fit.
    pub fn exact_units(self, decimals: u32) -> Option<i64> {
        let [floor, ceiling] = self.rounded(decimals.min(MOST_DECIMALS as u32));
        i64::try_from(floor.to_i128()?).ok().filter(|_| floor == ceiling)
    }

    /// How often `part` fits in it, up to `u64::MAX`, or `None` if that is zero.
    pub(super) fn times(self, part: Self) -> Option<u64> {
        let decimals = self.decimals.max(part.decimals);
        let times = self.rounded(decimals)[0].checked_div(part.rounded(decimals)[0])?;
        Some(Self { units: times, decimals: 0 }.in_units(0).0)
    }

    /// Its units at a scale, rounded down and up.
    fn rounded(self, decimals: u32) -> [i256; 2] {
        if let Some(more) = decimals.checked_sub(self.decimals) {
            return [self.units.wrapping_mul(power_of_ten(more)); 2];
        }
        let unit = power_of_ten(self.decimals - decimals);
        let (whole, rest) = (self.units.wrapping_div(unit), self.units.wrapping_rem(unit));
        [rest.signum().min(i256::ZERO), rest.signum().max(i256::ZERO)].map(|step| whole.wrapping_add(step))
    }

    pub(super) fn read(what: &str, cell: Cell<'_>, numbers: Numbers, is_signed: bool) -> Result<Self, Fault> {
        let amount = match cell {
            Cell::Whole(whole) => Some(Self { units: whole.into(), decimals: 0 }),
            _ => Self::exact(&numbers.spelled(cell, what)?),
        };
        let (kind, problem) = match amount {
            Some(amount) if is_signed || !amount.units.is_negative() => return Ok(amount),
            Some(_) => (ErrorKind::Weight, "is negative"),
            None => (ErrorKind::Limit, "has too many digits, and would overflow"),
        };
        Err(Fault(kind, format!("the {what} {} {problem}", shown(&*cell.text()))))
    }

    /// `text` is a float's.
    fn exact(text: &str) -> Option<Self> {
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = digits
            .trim_start_matches(['+', '-'])
            .split_once('.')
            .unwrap_or((digits.trim_start_matches(['+', '-']), ""));
        let digits = [whole, fraction].concat();
        let significant = digits.trim_end_matches('0');
        let decimals =
            significant.len() as i64 - whole.len() as i64 - i64::from(exponent.parse::<i32>().ok()?);
        let significant = significant.trim_start_matches('0');
        if significant.is_empty() {
            return Some(Self { units: i256::ZERO, decimals: 0 });
        } else if decimals > MOST_DECIMALS || significant.len() as i64 - decimals > MOST_DIGITS {
            return None;
        }
        let units = i256::from_string(significant)?.wrapping_mul(power_of_ten(-decimals.min(0) as u32));
        Some(Self {
            units: if text.starts_with('-') { units.wrapping_neg() } else { units },
            decimals: decimals.max(0) as u32,
        })
    }
}

impl PartialEq for Amount {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other).is_some_and(std::cmp::Ordering::is_eq)
    }
}

impl PartialOrd for Amount {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        let decimals = self.decimals.max(other.decimals);
        Some(self.rounded(decimals).cmp(&other.rounded(decimals)))
    }
}

/// With a point and no exponent, so it is also JSON.
impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = self.decimals as usize;
        let digits = format!("{:0>1$}", self.units.wrapping_abs().to_string(), decimals + 1);
        let (whole, fraction) = digits.split_at(digits.len() - decimals);
        let (sign, point) =
            (if self.units.is_negative() { "-" } else { "" }, if decimals > 0 { "." } else { "" });
        write!(f, "{sign}{whole}{point}{fraction}")
    }
}

/// A column of numbers, scaled by one power of ten so that all are whole.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scaled {
    /// The numbers, times 10 to the power of `decimals`. They are exact unless [`is_rounded`](Self::is_rounded) says
    /// that they are rounded up.
    pub units: Vec<i64>,
    /// The most digits that any needs after its point or, where they are rounded, the most at which they fit.
    pub decimals: u32,
    /// The numbers as they were written, if they are rounded.
    exact: Option<Vec<Amount>>,
}

impl Scaled {
    /// What so many of its units are.
    pub fn amount(&self, units: i128) -> Amount {
        Amount { units: i256::from_i128(units), decimals: self.decimals }
    }

    /// Whether the numbers have more decimals than let their sum fit 63 bits.
    pub fn is_rounded(&self) -> bool {
        self.exact.is_some()
    }

    /// The units rounded down, not up.
    pub fn floors(&self) -> Vec<i64> {
        let floor = |amount: &Amount| amount.rounded(self.decimals)[0].as_i128() as i64;
        self.exact.as_ref().map_or_else(|| self.units.clone(), |exact| exact.iter().map(floor).collect())
    }

    /// The exact sum of some of the numbers, given by their places.
    pub fn sum(&self, items: &[u32]) -> Amount {
        self.sum_of_copies(items, &vec![1; items.len()])
    }

    /// The exact sum of `counts` copies of the numbers at the places `items`.
    pub fn sum_of_copies(&self, items: &[u32], counts: &[u64]) -> Amount {
        let amounts = || items.iter().map(|&item| self.written(item as usize));
        let decimals = amounts()
            .map(|amount| amount.decimals)
            .fold(if self.is_rounded() { 0 } else { self.decimals }, u32::max);
        let copies = |(amount, &count): (Amount, &u64)| {
            amount.rounded(decimals)[0].wrapping_mul(i256::from_i128(count.into()))
        };
        Amount { units: amounts().zip(counts).map(copies).fold(i256::ZERO, i256::wrapping_add), decimals }
    }

    /// A number as it was written.
    pub(super) fn written(&self, item: usize) -> Amount {
        self.exact.as_ref().map_or_else(|| self.amount(self.units[item].into()), |exact| exact[item])
    }

    /// Scales a column. Given each number's `copies`, it may round: the scale is then the finest at which their sum fits.
    /// A fault comes with its item.
    pub(super) fn new(
        what: &str,
        amounts: Vec<Amount>,
        copies: Option<&dyn Fn(usize) -> u64>,
    ) -> Result<Self, (usize, Fault)> {
        let finest = amounts.iter().map(|amount| amount.decimals).max().unwrap_or(0);
        let mut decimals = finest;
        if let Some(copies) = copies.filter(|_| finest > 0) {
            let copies = |item| i256::from_i128(copies(item).max(1).into());
            let add = |sum: i256, (item, amount): (usize, &Amount)| {
                sum.checked_add(amount.rounded(finest)[0].wrapping_abs().checked_mul(copies(item))?)
            };
            let sum = amounts.iter().enumerate().try_fold(i256::ZERO, add).unwrap_or(power_of_ten(76));
            // Rounding adds less than a unit to each copy.
            let added = (0..amounts.len()).map(copies).fold(i256::ZERO, i256::wrapping_add);
            let room = |decimals: u32| {
                i256::from(MOST_SUM).wrapping_sub(if decimals < finest { added } else { i256::ZERO })
            };
            let fits = |&decimals: &u32| {
                Amount { units: sum, decimals: finest }.rounded(decimals)[1] < room(decimals)
            };
            decimals = (0..=finest).rev().find(fits).unwrap_or(0);
        }
        let scale = |(item, amount): (usize, &Amount)| {
            amount.rounded(decimals)[1].to_i128().and_then(|units| i64::try_from(units).ok()).ok_or_else(
                || {
                    let scaled =
                        format!(" once it has the {decimals} decimals that another needs; round them");
                    (
                        item,
                        Fault::limit(format!(
                            "the {what} {amount} would overflow 63 bits{}",
                            if decimals > 0 { &scaled } else { "" }
                        )),
                    )
                },
            )
        };
        let units = amounts.iter().enumerate().map(scale).collect::<Result<_, _>>()?;
        Ok(Self { units, decimals, exact: (decimals < finest).then_some(amounts) })
    }
}

/// A knapsack's profits, and its weights, must add up to less than this.
const MOST_SUM: i64 = i64::MAX;
