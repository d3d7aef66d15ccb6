//! Decimal marks and currency signs in ids that compare by value. An id whose value they leave in doubt is refused.

use foldhash::HashMap;
use rayon::prelude::*;

use super::slips::{AS_TEXT, text};
use super::{Coded, Purpose};
use crate::DecimalMark;
use crate::error::{Fault, Result, shown};
use crate::number::{EITHER_MARK, currency, readings};
use crate::table::Table;

const OTHER_MARK: &str = "has another decimal mark than --decimal or the other keys say; write them alike";

const POINT_OR_NONE: &str = "may have decimals or group thousands; \
    say --decimal point if it has decimals, or else write it without the point";

/// Whether text with a point or a comma is a number if the point is the decimal mark, and if the comma is.
pub(crate) fn possible_marks(text: &str) -> [bool; 2] {
    if text.contains(['.', ',']) { readings(text).map(|number| number.is_some()) } else { [false; 2] }
}

/// What is in doubt about the value of a key, in a table whose decimal `mark` may be known.
pub(crate) fn doubt_of_mark(table: &Table, key: &str, mark: Option<DecimalMark>) -> Option<&'static str> {
    // Spreadsheets write semicolons where the comma is decimal.
    let may_group = mark.map_or(table.delimiter() == Some(';'), |mark| mark == DecimalMark::Comma);
    if !may_group && !key.contains(',') {
        return None;
    }
    match (mark, possible_marks(key)) {
        (None, [true, true]) => Some(EITHER_MARK),
        (Some(DecimalMark::Point), [false, true]) | (Some(DecimalMark::Comma), [true, false]) => {
            Some(OTHER_MARK)
        }
        _ => None,
    }
}

/// Whether the point in a key such as `1.200` was stated to group thousands. A table with commas between its cells is more likely to have decimal points.
pub(super) fn groups_by_points(table: &Table, purpose: Purpose) -> bool {
    purpose == Purpose::Keys
        && table.options.decimal_mark == Some(DecimalMark::Comma)
        && table.is_delimited()
        && table.delimiter() != Some(',')
}

/// What is in doubt about the value of an id beside other text, where the stated mark may be meant for another table.
fn doubt_of_id(table: &Table, id: &str, purpose: Purpose) -> Option<&'static str> {
    match table.options.decimal_mark {
        None => doubt_of_mark(table, id, None)
            .map(|doubt| if purpose == Purpose::Keys || id.contains(',') { doubt } else { POINT_OR_NONE }),
        stated if groups_by_points(table, purpose) => doubt_of_mark(table, id, stated),
        Some(DecimalMark::Comma) if table.is_delimited() && !id.contains(',') => {
            (possible_marks(id) == [true; 2]).then_some(POINT_OR_NONE)
        }
        _ => None,
    }
}

/// Refuses an id such as `1.000`, which by value would be `1` and not `1000`. Each table that has it is asked, as their marks may differ.
pub(super) fn refuse_grouped(coded: &Coded<'_>, purpose: Purpose) -> Result<()> {
    for (side, codes) in coded.sides.iter().zip(&coded.codes) {
        let doubt = |cell| doubt_of_id(side.table, text(cell), purpose);
        let in_doubt: Vec<bool> = coded.each_first(|cell| doubt(cell).is_some()).collect();
        if in_doubt.contains(&true)
            && let Some(at) = codes.par_iter().position_first(|&code| in_doubt[code as usize])
        {
            let (cell, width) = (coded.first(codes[at] as usize), side.columns.len());
            let (what, id, doubt) = (side.columns[at % width].1, shown(text(cell)), doubt(cell));
            let cause =
                format!("the {what} {id} {}; if it is a name, say --compare text", doubt.unwrap_or(""));
            return Err(side.table.fault_at(at / width, Fault::ambiguous(cause)));
        }
    }
    Ok(())
}

/// By value `$5` would be `€5`. `merged` has each code's value.
pub(super) fn refuse_currencies(coded: &Coded<'_>, merged: &[u32]) -> Result<()> {
    let (sign, mut firsts) = (|code: usize| currency(text(coded.first(code))), HashMap::default());
    for code in (0..coded.len()).filter(|&code| sign(code).is_some()) {
        let first = *firsts.entry(merged[code]).or_insert(code);
        if sign(first) != sign(code) {
            let [one, other] = [first, code].map(|code| shown(text(coded.first(code))));
            let cause = format!("{one} and {other} are in different currencies; {AS_TEXT}");
            return Err(coded.fault_at(code, |_| Fault::ambiguous(cause)));
        }
    }
    Ok(())
}
