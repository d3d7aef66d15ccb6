//! Parsers for the values of flags.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tutte_io::DecimalMark;

/// Parses a finite number for which `allowed` holds.
pub fn number(allowed: fn(f64) -> bool, rule: &'static str) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        text.parse()
            .ok()
            .filter(|&value: &f64| value.is_finite() && allowed(value))
            .ok_or(format!("it must be a number, {rule}"))
    }
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = number(|seconds| seconds >= 0.0, "0 or more")(text)?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

pub fn bytes(text: &str) -> Result<u64, parse_size::Error> {
    parse_size::parse_size(text)
}

pub fn decimal_mark() -> impl TypedValueParser<Value = DecimalMark> {
    PossibleValuesParser::new(["point", "comma"])
        .map(|name| if name == "comma" { DecimalMark::Comma } else { DecimalMark::Point })
}

pub fn delimiter(name: &str) -> Result<char, &'static str> {
    match (name, name.parse::<char>()) {
        ("tab" | "\\t" | "\t", _) => Ok('\t'),
        ("space" | " ", _) => Ok(' '),
        (_, Ok(mark)) if mark.is_ascii_punctuation() && mark != '"' => Ok(mark),
        _ => Err("use one punctuation mark, tab or space"),
    }
}
