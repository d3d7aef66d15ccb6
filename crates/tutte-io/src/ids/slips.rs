//! Ids that are likely not what their author meant. Each is refused, with the flag that says it is meant.

use foldhash::HashMap;
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::value::{Id, Sort, number};
use super::{Coded, Purpose};
use crate::DecimalMark;
use crate::error::{Fault, Result, shown};
use crate::number::{Number, is_placeholder, numeral, readings};
use crate::table::{Cell, Table};

/// Slips of case are a matter of tables that people type, which have no more cells than this.
const TYPED_CELLS: usize = 20_000;
/// Among keys a way of writing them shows early, so only so many of each table's are compared for case.
pub(super) const COMPARED_KEYS: usize = 10_000;

const AS_TEXT: &str = "if that is meant, say --compare text";

const SAY_COMPARE: &str = "say --compare value or --compare text";

pub(crate) const GROUPED: &str =
    "may have decimals or group thousands; say --decimal point, or write it without the point";

pub(super) fn refuse(coded: &Coded<'_>, purpose: Purpose) -> Result<()> {
    refuse_placeholders(coded, purpose)?;
    if coded.compare().is_some() || purpose == Purpose::Shown {
        return Ok(());
    }
    refuse_rounded(coded)?;
    if coded.sort != Sort::Text {
        return Ok(());
    }
    refuse_dressed_numbers(coded, purpose)?;
    refuse_twins(
        coded,
        purpose,
        number_twins(coded),
        &format!("are one number, but these ids are not all plain numbers; {SAY_COMPARE}"),
    )?;
    if purpose == Purpose::Keys {
        let cause = format!(
            "are one instant, but these keys are not all instants of one kind; say --null for one that is missing, write them alike or, {AS_TEXT}"
        );
        refuse_twins(coded, purpose, twins_by(coded, instant), &cause)?;
        let has_comma = |code| text(coded.first(code)).contains(',');
        let mut fractions = twins_by(coded, fraction);
        fractions.retain(|&[one, other]| has_comma(one) != has_comma(other));
        let cause = format!("are one number with two decimal marks; write them alike or, {AS_TEXT}");
        refuse_twins(coded, purpose, fractions, &cause)?;
    }
    let cause = format!("differ only in case or form, so they would be two; spell them alike or, {AS_TEXT}");
    refuse_twins(coded, purpose, case_twins(coded, purpose), &cause)
}

/// Above 2⁵³ a float cannot tell one whole number from the next.
pub(super) fn refuse_rounded(coded: &Coded<'_>) -> Result<()> {
    let is_rounded = |cell| match cell {
        Cell::Single(real) => real.abs() > (1 << 24) as f32,
        Cell::Double(real) => real.abs() > (1u64 << 53) as f64,
        _ => false,
    };
    let found = coded.each_first(is_rounded).position_first(|is_rounded| is_rounded);
    let Some(code) = found.filter(|_| coded.compare().is_none()) else { return Ok(()) };
    let id = shown(&*coded.first(code).text());
    Err(coded.fault_at(code, |what| {
        Fault::malformed(format!(
            "the {what} {id} is a float that may have lost digits; store ids as integers or text"
        ))
    }))
}

/// What an id shares with its twins.
pub(super) fn kin(id: Id<'_>) -> Id<'_> {
    let Id::Text(text) = &id else { return id };
    of_odd_spelling(id.cell())
        .map(Id::Whole)
        .or_else(|| instant(id.cell()))
        .or_else(|| fraction(id.cell()))
        .unwrap_or_else(|| Id::Text(gist(text).into()))
}

fn instant(cell: Cell<'_>) -> Option<Id<'static>> {
    [false, true].into_iter().find_map(|has_zone| Sort::Instant { has_zone }.value(cell)).map(Id::into_owned)
}

/// The value of a number with a decimal point or comma, unless it could be a whole one.
fn fraction(cell: Cell<'_>) -> Option<Id<'static>> {
    let id = Some(text(cell))
        .filter(|id| id.starts_with(|c: char| c.is_ascii_digit() || c == '-') && id.contains(['.', ',']))?;
    number(&id.replace(',', "."), true).filter(|_| of_odd_spelling(cell).is_none())
}

/// Pairs of codes that have one `value`.
fn twins_by(coded: &Coded<'_>, value: fn(Cell<'_>) -> Option<Id<'static>>) -> Vec<[usize; 2]> {
    let values: Vec<_> =
        coded.each_first(value).enumerate().filter_map(|(code, id)| Some((id?, code))).collect();
    let mut firsts = HashMap::default();
    let pairs = values.into_iter().map(|(id, code)| [*firsts.entry(id).or_insert(code), code]);
    pairs.filter(|[first, own]| first != own).collect()
}

fn text(cell: Cell<'_>) -> &str {
    if let Cell::Text(text) = cell { text } else { "" }
}

/// `NA` may be a missing value or a name. Binary tables have nulls of their own.
fn refuse_placeholders(coded: &Coded<'_>, purpose: Purpose) -> Result<()> {
    let is_mark = |cell: Cell<'_>| matches!(text(cell), "-" | "--" | "?" | "." | "—" | "–");
    let are_numbers = || {
        coded
            .each_first(|cell| {
                is_mark(cell) || Sort::Number.value(cell).is_some() || Sort::Number.is_missing(cell)
            })
            .all(|is_it| is_it)
    };
    let first = |is_it: &(dyn Fn(Cell<'_>) -> bool + Sync)| {
        let is_asked = |&code: &usize| {
            coded.table_of(code).is_delimited() && coded.table_of(code).options.null.is_none()
        };
        (0..coded.len()).into_par_iter().with_min_len(1 << 12).find_first(|code| {
            Some(*code as u32) != coded.missing && is_it(coded.first(*code)) && is_asked(code)
        })
    };
    let is_dash = |cell: Cell<'_>| purpose == Purpose::Ids && matches!(text(cell), "-" | "—" | "–");
    let found = first(&|cell| is_placeholder(text(cell)) || is_dash(cell))
        .or_else(|| first(&is_mark).filter(|_| coded.len() > 2 && are_numbers()));
    let Some(code) = found else { return Ok(()) };
    let word = text(coded.first(code));
    let quoted = if word.chars().all(char::is_alphabetic) { word.to_owned() } else { format!("'{word}'") };
    Err(coded.fault_at(code, |what| {
        Fault::ambiguous(format!(
            "the {what} `{word}` could be a name or a missing value; \
             say --null {quoted} if it is missing, or --null '' if it is a name"
        ))
    }))
}

/// Whether an id such as `1.200` is in a table whose decimal mark may be the comma.
pub(crate) fn may_be_grouped(table: &Table, id: &str) -> bool {
    let has_commas =
        table.options.decimal_mark.map_or(table.delimiter() == Some(';'), |mark| mark == DecimalMark::Comma);
    has_commas && id.contains('.') && readings(id).iter().all(Option::is_some)
}

/// By value `1.000` would be `1`, and not `1000`.
pub(super) fn refuse_grouped(coded: &Coded<'_>) -> Result<()> {
    let is_grouped = |&code: &usize| {
        let id = text(coded.first(code));
        !id.is_empty() && may_be_grouped(coded.table_of(code), id)
    };
    let found = (0..coded.len()).into_par_iter().with_min_len(1 << 12).find_first(is_grouped);
    let Some(code) = found else { return Ok(()) };
    let id = shown(text(coded.first(code)));
    Err(coded.fault_at(code, |what| {
        Fault::ambiguous(format!("the {what} {id} {GROUPED}; if it is a name, say --compare text"))
    }))
}

/// `3.1` and `3.10` in one table are more likely versions or codes than one number. `merged` has each code's value.
pub(super) fn refuse_padded_fractions(coded: &Coded<'_>, merged: &[u32]) -> Result<()> {
    let is_fraction = |cell| text(cell).contains('.') && !text(cell).contains(['e', 'E']);
    let are_fractions: Vec<bool> = coded.each_first(is_fraction).collect();
    for codes in coded.codes.iter().filter(|_| are_fractions.contains(&true)) {
        let mut spellings = vec![None; merged.len()];
        for code in codes.iter().map(|&code| code as usize).filter(|&code| are_fractions[code]) {
            let first = *spellings[merged[code] as usize].get_or_insert(code);
            if first != code {
                let [one, other] = [first, code].map(|code| shown(text(coded.first(code))));
                let cause =
                    format!("{one} and {other} are one number, but could be two codes; {SAY_COMPARE}");
                return Err(coded.fault_at(first.max(code), |_| Fault::ambiguous(cause)));
            }
        }
    }
    Ok(())
}

/// `2;` and `(1` are numbers that were not cut out of their line.
fn refuse_dressed_numbers(coded: &Coded<'_>, purpose: Purpose) -> Result<()> {
    let is_dressed = |cell| {
        let (id, bare) = (text(cell), text(cell).trim_matches(['(', ')', '[', ']', ';', ':', ',']));
        bare.len() < id.len()
            && numeral(bare).is_some()
            && !(id.starts_with(['(', '[']) && id.ends_with([')', ']']))
    };
    let found = (purpose == Purpose::Ids)
        .then(|| coded.each_first(is_dressed).position_first(|is_dressed| is_dressed));
    let Some(code) = found.flatten() else { return Ok(()) };
    let id = shown(text(coded.first(code)));
    Err(coded.fault_at(code, |what| {
        Fault::ambiguous(format!(
            "the {what} {id} is a number with a stray mark, which makes it another id; {AS_TEXT}"
        ))
    }))
}

/// The whole number that a cell spells in an unusual way.
fn of_odd_spelling(cell: Cell<'_>) -> Option<i64> {
    if text(cell).starts_with(|c| ('０'..='９').contains(&c)) {
        return numeral(&text(cell).nfkc().collect::<String>());
    }
    let id = Some(text(cell))
        .filter(|id| id.starts_with(|c: char| c.is_ascii_digit() || c == '-') && numeral(id).is_none())?;
    // `1e5` may well be hexadecimal.
    if id.contains(char::is_alphabetic) && !id.contains(['.', '+']) {
        return None;
    }
    let grouped = || {
        readings(id)
            .into_iter()
            .flatten()
            .map(Number::real)
            .find(|real| real.fract() == 0.0 && real.abs() < 1e15)
    };
    match number(id, true) {
        Some(Id::Whole(whole)) => Some(whole),
        _ => grouped().filter(|_| !id.contains(' ')).map(|real| real as i64),
    }
}

/// Pairs of codes that are one whole number, such as `7`, `007`, `7.0`, `7,0` and the wide `７`.
fn number_twins(coded: &Coded<'_>) -> Vec<[usize; 2]> {
    let odd: Vec<_> = coded
        .each_first(of_odd_spelling)
        .enumerate()
        .filter_map(|(code, whole)| Some((whole?, code)))
        .collect();
    let (mut firsts, mut twins) = (HashMap::default(), Vec::new());
    for (whole, code) in odd {
        let first = *firsts.entry(whole).or_insert(code);
        twins.extend((first != code).then_some([first, code]));
    }
    if !firsts.is_empty() {
        let twin = |cell| {
            if let Some(Id::Whole(whole)) = Sort::Text.value(cell) {
                firsts.get(&whole).copied()
            } else {
                None
            }
        };
        twins.par_extend(coded.each_first(twin).enumerate().filter_map(|(code, twin)| Some([twin?, code])));
    }
    twins
}

/// A word but for case, spacing, a `#` in front, a final stop or the width of its letters.
fn gist(id: &str) -> String {
    let bare = id.trim_start_matches('#').trim_end_matches('.');
    let mut gist = if bare.is_ascii() {
        bare.to_ascii_lowercase()
    } else {
        bare.nfkc().flat_map(char::to_lowercase).collect()
    };
    gist.retain(|c| !c.is_whitespace());
    gist
}

/// Pairs of codes that have one [`gist`].
fn case_twins(coded: &Coded<'_>, purpose: Purpose) -> Vec<[usize; 2]> {
    let mut codes: Vec<u32> = match purpose {
        Purpose::Keys => coded
            .codes
            .iter()
            .zip(&coded.sides)
            .flat_map(|(codes, side)| codes.iter().take(side.compared))
            .copied()
            .collect(),
        _ if coded.sides[0].compared > 0
            && coded.codes.iter().map(Vec::len).sum::<usize>() <= TYPED_CELLS =>
        {
            (0..coded.len() as u32).collect()
        }
        _ => Vec::new(),
    };
    codes.sort_unstable();
    codes.dedup();
    let mut firsts = HashMap::default();
    let twin = |code: u32| {
        // Single letters such as `a` and `A` differ on purpose, and so do spaces that were asked to be kept.
        let id = Some(text(coded.first(code as usize))).filter(|id| id.len() < 1000 && id.trim() == *id)?;
        let gist = Some(gist(id)).filter(|gist| gist.chars().filter(|c| c.is_alphabetic()).count() > 2)?;
        Some([*firsts.entry(gist).or_insert(code as usize), code as usize])
            .filter(|[first, own]| first != own)
    };
    codes.into_iter().filter_map(twin).collect()
}

/// Refuses the first pair that is not plainly meant. Keys are meant if each table has both spellings or neither,
/// and ids of two cases if both are used more than once.
fn refuse_twins(coded: &Coded<'_>, purpose: Purpose, twins: Vec<[usize; 2]>, cause: &str) -> Result<()> {
    if twins.is_empty() {
        return Ok(());
    }
    let mut uses = vec![[0u8; 2]; coded.len()];
    for (side, codes) in coded.codes.iter().enumerate() {
        codes.iter().for_each(|&code| {
            uses[code as usize][side.min(1)] = uses[code as usize][side.min(1)].saturating_add(1)
        });
    }
    let is_doubtful = |pair: &&[usize; 2]| {
        let [one, other] = pair.map(|code| uses[code].map(|count| count > 0));
        let is_once = |&code: &usize| uses[code][0].saturating_add(uses[code][1]) == 1;
        match purpose {
            Purpose::Keys => one != other,
            _ => pair.iter().any(is_once) || !text(coded.first(pair[0])).contains(char::is_alphabetic),
        }
    };
    let Some(pair) = twins.iter().filter(is_doubtful).min_by_key(|pair| pair[0].max(pair[1])) else {
        return Ok(());
    };
    let [first, second] = [pair[0].min(pair[1]), pair[0].max(pair[1])];
    let [one, other] = [first, second].map(|code| shown(&*coded.first(code).text()));
    Err(coded.fault_at(second, |_| Fault::ambiguous(format!("{one} and {other} {cause}"))))
}
