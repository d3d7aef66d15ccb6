//! Parsers for the values of flags.

use std::time::Duration;

/// Flags that cannot be right, in a way that shows only after they are parsed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(String);

impl WrongCall {
    pub fn because(cause: impl ToString) -> anyhow::Error {
        Self(cause.to_string()).into()
    }
}

/// Parses a finite number for which `allowed` holds.
pub fn number(allowed: fn(f64) -> bool, rule: &'static str) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        text.parse()
            .ok()
            .filter(|&value: &f64| value.is_finite() && allowed(value))
            .ok_or(format!("it must be a number, {rule}"))
    }
}

/// The same for one that may be a percentage.
pub fn part(allowed: fn(f64) -> bool, rule: &'static str) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let (digits, whole) = text.strip_suffix('%').map_or((text, 1.0), |digits| (digits, 100.0));
        let part = number(|_| true, rule)(digits)? / whole;
        allowed(part).then_some(part).ok_or(format!("it must be {rule}, such as 0.05 or 5%"))
    }
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = number(|seconds| seconds >= 0.0, "0 or more")(text)?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

pub fn bytes(text: &str) -> Result<u64, parse_size::Error> {
    parse_size::parse_size(text)
}

/// Whether a whole cost keeps its meaning as a float, which a flag with decimals makes of it. The greatest stays
/// beyond any such flag.
pub fn suits_floats(cost: i64) -> bool {
    i128::from(cost) == cost as f64 as i128 || cost.unsigned_abs() >= i64::MAX as u64
}
