//! What sets labels apart from the numbers beside them.

use crate::number::{is_numeric, is_placeholder, numeral, readings};

/// Whether text is a word. What starts as a number does is more likely a slip, such as `9o`, and `(5.00)` is an amount.
pub(crate) fn is_label(cell: &str) -> bool {
    let cell = cell.trim();
    cell.starts_with(|first: char| first.is_alphabetic() || "#%_([:".contains(first))
        && !is_placeholder(cell)
        && !is_numeric(cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(cell))
}

/// What the labels of one series share: their text without its digits, or nothing if they are single letters.
pub(crate) fn shape(label: &str) -> String {
    match label.chars().count() {
        1 => String::new(),
        _ => label.chars().filter(|c| !c.is_ascii_digit()).collect(),
    }
}

/// Where cells start if they are 0, 1, 2… or 1, 2, 3…, as a table's own numbering is.
pub(crate) fn count_from(cells: &[impl AsRef<str>]) -> Option<i64> {
    let first = numeral(cells.first()?.as_ref()).filter(|first| (0..=1).contains(first))?;
    cells.iter().zip(first..).all(|(cell, number)| numeral(cell.as_ref()) == Some(number)).then_some(first)
}

/// Whether `cells` are different whole numbers, each over twice any of the `others`, as ids or years are beside costs.
pub(crate) fn stand_above(cells: &[impl AsRef<str>], others: impl IntoIterator<Item: AsRef<str>>) -> bool {
    let Some(numbers) =
        cells.iter().map(|cell| numeral(cell.as_ref())).collect::<Option<std::collections::BTreeSet<_>>>()
    else {
        return false;
    };
    let least = numbers.first().map_or(0.0, |&least| least as f64);
    let mut others = others
        .into_iter()
        .filter_map(|cell| readings(cell.as_ref()).into_iter().flatten().next())
        .map(|number| number.real());
    numbers.len() == cells.len()
        && least >= 20.0
        && others.all(|other| !other.is_finite() || 2.0 * other.abs() < least)
}
