//! Keys of text that do not match, though their authors may have meant them to.

use arrow_array::LargeStringArray;
use foldhash::HashMap;

use crate::error::shown;
use crate::ids::loosely;
use crate::number::{Number, parse};

/// How many of each table's keys are looked at. A way of writing them shows early.
const COMPARED_KEYS: usize = 10_000;

/// One spelling for all that stand for the same number, or for the same word.
fn gist(key: &str) -> String {
    let whole = key.strip_suffix(".0").or(key.strip_suffix(",0")).unwrap_or(key);
    match parse(whole.as_bytes()) {
        Some(Number::Whole(whole)) => whole.to_string(),
        // Longer ones could round to one float.
        Some(Number::Real(real)) if key.len() < 16 && !key.contains(char::is_alphabetic) => real.to_string(),
        _ => loosely(key),
    }
}

/// A note on a left and a right key such as `1.0` and `1`, or `Bern` and `bern`. Where one table has both
/// spellings, they are taken to be meant.
pub(super) fn note(left: &LargeStringArray, right: &LargeStringArray) -> Option<String> {
    let spellings = |keys| {
        let mut spellings = HashMap::<String, Option<&str>>::default();
        for key in LargeStringArray::iter(keys).take(COMPARED_KEYS).flatten() {
            spellings.entry(gist(key)).or_insert(Some(key)).take_if(|earlier| *earlier != key);
        }
        spellings
    };
    let (lefts, rights) = (spellings(left), spellings(right));
    let pairs = lefts.iter().filter_map(|(gist, own)| own.zip(*rights.get(gist)?));
    let (own, other) = pairs.filter(|(own, other)| own != other).min()?;
    let [own, other] = [own, other].map(|key| shown(key.as_bytes()));
    Some(format!("keys are compared as text, so the left's {own} does not match the right's {other}"))
}
