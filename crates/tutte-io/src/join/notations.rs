//! Refuses keys of text that would miss their partners, or meet others, since the two tables write them in different notations.

use rayon::prelude::*;

use super::numbering::Numbering;
use crate::error::{Fault, Result, shown};
use crate::ids::{DateNotation, Notation, leading_date};
use crate::number::is_missing_number;
use crate::table::{Cell, Table, View};

const ADVICE: &str = "write both in one notation, or say --compare text";

/// Beside a bit for each notation, one for each order that a date such as `13/01/2021` shows.
const DAY_FIRST: u64 = 1;
const MONTH_FIRST: u64 = 2;
const ORDERS: u64 = DAY_FIRST | MONTH_FIRST;

pub(super) fn refuse_two(
    tables: [&Table; 2],
    pair: [usize; 2],
    numbering: &mut impl Numbering,
) -> Result<()> {
    if numbering.is_first() {
        refuse_apart(tables, pair)?;
    }
    refuse_mixed_dates(tables, pair, numbering)
}

/// Dates beside other text, or `true` and `t`, would never match. The first rows show that.
fn refuse_apart(tables: [&Table; 2], pair: [usize; 2]) -> Result<()> {
    let samples = [0, 1].map(|side| {
        let keys = tables[side].sample(pair[side]).into_iter();
        Vec::from_iter(keys.filter(|key| !key.is_empty() && !is_missing_number(key)))
    });
    let notations = samples.each_ref().map(|keys| Vec::from_iter(keys.iter().map(|key| Notation::of(key))));
    let are_apart = !notations[0].iter().any(|notation| notations[1].contains(notation));
    let own = notations.iter().position(|notations| !notations.contains(&None));
    let Some(own) = own.filter(|_| are_apart && samples.iter().all(|keys| !keys.is_empty())) else {
        return Ok(());
    };
    let [one, other] = [own, 1 - own].map(|side| shown(&samples[side][0]));
    let cause =
        format!("keys such as {other} cannot match those of {}, such as {one}; {ADVICE}", tables[own].file);
    Err(tables[1 - own].fault(Fault::ambiguous(cause)))
}

/// The bits of a date. One that could as well be a version or a code, such as `1.2.30`, has none.
fn bits_of(cell: Cell<'_>) -> u64 {
    let Cell::Text(text) = cell else { return 0 };
    let Some(((notation, [first, second, _]), _)) = leading_date(text) else { return 0 };
    let order = if first > 12 { DAY_FIRST } else { 0 } | if second > 12 { MONTH_FIRST } else { 0 };
    match notation {
        DateNotation::Iso => 1 << 2,
        DateNotation::NamedMonth { has_century } => 1 << (3 + u8::from(has_century)),
        DateNotation::YearLast { mark: '/', has_century } => 1 << (5 + u8::from(has_century)) | order,
        DateNotation::YearLast { mark, has_century: true } => 1 << (7 + u8::from(mark == '.')) | order,
        _ => 0,
    }
}

/// Where both tables have dates, they must use the same notations and orders.
fn refuse_mixed_dates(tables: [&Table; 2], pair: [usize; 2], numbering: &mut impl Numbering) -> Result<()> {
    let views = [0, 1].map(|side| tables[side].views(&[pair[side]]));
    let of_view = |view: &View<'_>| view.cells().fold(0, |bits, cell| bits | bits_of(cell));
    let mut used = [0; 2];
    for side in 0..2 {
        used[side] =
            numbering.union(views[side].par_iter().map(of_view).reduce(|| 0, |one, other| one | other))?;
        if used[side] == 0 {
            return Ok(());
        }
    }
    for (own, other) in [(0, 1), (1, 0)] {
        let strange = used[own] & !used[other] & if used[other] & ORDERS == 0 { !ORDERS } else { !0 };
        let in_view = |view: &View<'_>| {
            let (row, cell) = view.cells().enumerate().find(|&(_, cell)| bits_of(cell) & strange != 0)?;
            Some((view.start + row, shown(&*cell.text()), bits_of(cell) & strange))
        };
        let Some((row, key, bits)) = (strange != 0).then(|| views[own].iter().find_map(in_view)).flatten()
        else {
            continue;
        };
        let problem = if bits & !ORDERS == 0 {
            "has its day and month in another order"
        } else {
            "is in another notation"
        };
        let cause = format!("the date {key} {problem} than those of {}; {ADVICE}", tables[other].file);
        return Err(tables[own].fault_at(row, Fault::ambiguous(cause)));
    }
    Ok(())
}
