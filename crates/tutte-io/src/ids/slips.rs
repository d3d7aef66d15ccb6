//! Ids that are likely not what their author meant. Each is refused, with the flag that says it is meant.

use foldhash::HashMap;
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::loose::{self, moment};
use super::value::{Id, Sort};
use super::{Coded, Purpose};
use crate::DecimalMark;
use crate::error::{Fault, Result, shown};
use crate::number::{currency, is_placeholder, numeral};
use crate::table::Cell;

/// Slips of case are a matter of tables that people type, which have no more cells than this.
const TYPED_CELLS: usize = 20_000;
/// Among keys a way of writing them shows early, so only so many of each table's are compared for case.
pub(super) const COMPARED_KEYS: usize = 10_000;

pub(super) const AS_TEXT: &str = "if that is meant, say --compare text";

pub(super) const SAY_COMPARE: &str = "say --compare value or --compare text";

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
    let cause = format!("are one number, but these ids are not all plain numbers; {SAY_COMPARE}");
    refuse_twins(coded, purpose, number_twins(coded, purpose), &cause)?;
    if purpose == Purpose::Keys {
        refuse_moment_twins(coded)?;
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

/// What an id shares with its twins. For a number that is its significant digits, which no mark changes.
pub(super) fn kin(id: Id<'_>) -> Id<'_> {
    let significand = |number: Id<'_>| {
        let number = number.into_text();
        Id::of_text(number.split('e').next().unwrap_or_default().trim_end_matches('0')).into_owned()
    };
    let Id::Text(text) = &id else { return significand(id) };
    let [point, comma] = loose::numbers(text, None);
    let value =
        point.or(comma).map(significand).or_else(|| Some(Id::Text(format!("{:?}", moment(text)?.1).into())));
    value.unwrap_or_else(|| Id::Text(gist(text).into()))
}

/// Keys such as `9:30` and `09:30`, or `6/1/2021` and `06/01/2021`.
fn refuse_moment_twins(coded: &Coded<'_>) -> Result<()> {
    let values = coded.each_first(|cell| moment(text(cell))).enumerate();
    let mut values: Vec<_> = values.filter_map(|(code, moment)| Some((moment?.1, code))).collect();
    values.par_sort_unstable();
    let runs = values.chunk_by(|one, other| one.0 == other.0);
    let twins = runs.flat_map(|run| run[1..].iter().map(|&(_, code)| [run[0].1, code]));
    let notation = |code: usize| moment(text(coded.first(code))).map(|(notation, _)| notation);
    let (alike, unlike) = twins.partition(|&[one, other]| notation(one) == notation(other));
    let cause = "cannot be compared, as only one has a zone; give both a zone, or neither";
    refuse_twins(coded, Purpose::Keys, unlike, cause)?;
    let cause = format!("are one date or time, but could be two codes; {SAY_COMPARE}");
    refuse_twins(coded, Purpose::Keys, alike, &cause)
}

/// A cell's text, which is empty if it holds a number.
pub(super) fn text(cell: Cell<'_>) -> &str {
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

/// The numbers that a cell may spell in an unusual way. In a graph, ids such as `1,5` and `1,50` are too usual to be doubted,
/// unless the comma was stated to be decimal.
fn odd_numbers(cell: Cell<'_>, purpose: Purpose, stated: Option<DecimalMark>) -> [Option<Id<'static>>; 2] {
    let id = text(cell);
    // `1e5` may well be hexadecimal.
    if numeral(id).is_some() || (id.contains(char::is_alphabetic) && !id.contains(['.', ',', '+'])) {
        return [None, None];
    } else if purpose == Purpose::Keys || stated == Some(DecimalMark::Comma) {
        return loose::numbers(id, stated);
    }
    let is_plain = id.starts_with(|c: char| c.is_numeric() || c == '-') && !id.contains(' ');
    let numbers = is_plain.then(|| loose::numbers(id, stated)).into_iter().flatten();
    [numbers.flatten().find(|number| matches!(number, Id::Whole(_))), None]
}

/// Pairs of codes that are one number, such as `7`, `007`, `7.0`, `7,0` and the wide `７`.
fn number_twins(coded: &Coded<'_>, purpose: Purpose) -> Vec<[usize; 2]> {
    let odd = coded.each_first(|cell| odd_numbers(cell, purpose, coded.stated_mark())).enumerate();
    let odd = odd.flat_map_iter(|(code, numbers)| numbers.into_iter().flatten().map(move |id| (id, code)));
    let mut firsts = HashMap::default();
    let pairs =
        Vec::from_par_iter(odd).into_iter().map(|(id, code)| [*firsts.entry(id).or_insert(code), code]);
    let mut twins = Vec::from_iter(pairs.filter(|[first, own]| first != own));
    if !firsts.is_empty() {
        let twin = |cell| match Sort::Text.value(cell) {
            Some(Id::Whole(whole)) => firsts.get(&Id::Whole(whole)).copied(),
            _ => None,
        };
        twins.par_extend(coded.each_first(twin).enumerate().filter_map(|(code, twin)| Some([twin?, code])));
    }
    twins.retain(|pair| {
        !matches!(pair.map(|code| currency(text(coded.first(code)))), [Some(one), Some(other)] if one != other)
    });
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
