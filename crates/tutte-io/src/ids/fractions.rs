//! Ids such as `3.1` and `3.10`, which are one number but two versions or codes.

use rayon::prelude::*;

use super::slips::{SAY_COMPARE, text};
use super::{Coded, Id, Ids};
use crate::Compare;
use crate::error::{Fault, Result, shown};
use crate::table::{Cell, Table};

/// The lengths of a column's fractions, as bits: from bit 0 those of all, and from bit 32 those that end in a zero.
#[derive(Clone, Copy)]
pub(crate) struct Fractions(pub u64);

impl Fractions {
    /// A fraction of zeros does not count, as programs write `4.0` beside any other.
    pub fn of<'c>(cells: impl Iterator<Item = Cell<'c>>) -> Self {
        let bits = |cell| {
            let (_, digits) = text(cell).split_once('.')?;
            let counts =
                digits.bytes().all(|byte| byte.is_ascii_digit()) && !digits.trim_matches('0').is_empty();
            counts.then(|| (1 | u64::from(digits.ends_with('0')) << 32) << digits.len().min(31))
        };
        Self(cells.filter_map(bits).fold(0, |all, bits| all | bits))
    }

    pub fn of_columns(table: &Table, columns: &[usize]) -> Self {
        let each = table.views(columns).into_par_iter().map(|view| Self::of(view.cells()).0);
        Self(each.reduce(|| 0, |one, other| one | other))
    }

    /// Whether one such as `3.10` stands beside a shorter one such as `3.9`. Its zero then fills no fixed width, and so may count.
    pub fn may_be_codes(self) -> bool {
        let (all, padded) = (self.0 as u32, (self.0 >> 32) as u32);
        padded.checked_ilog2().is_some_and(|longest| longest > all.trailing_zeros())
    }
}

/// Refuses one number with two fractions in one table, or in any two if a table's [may be codes](Fractions::may_be_codes). `merged` has each code's value.
pub(super) fn refuse_padded(coded: &Coded<'_>, merged: &[u32]) -> Result<()> {
    let is_fraction = |cell| text(cell).contains('.') && !text(cell).contains(['e', 'E']);
    let are_fractions: Vec<bool> = coded.each_first(is_fraction).collect();
    let together = if coded.sides.iter().any(|side| side.may_be_codes) { coded.sides.len() } else { 1 };
    for tables in coded.codes.chunks(together).filter(|_| are_fractions.contains(&true)) {
        let mut spellings = vec![None; merged.len()];
        for code in tables.iter().flatten().map(|&code| code as usize).filter(|&code| are_fractions[code]) {
            let first = *spellings[merged[code] as usize].get_or_insert(code);
            if first != code {
                let spelled = [first, code].map(|code| text(coded.first(code)));
                return Err(coded.fault_at(first.max(code), |_| two_codes(spelled)));
            }
        }
    }
    Ok(())
}

/// Refuses a cell of these columns that finds one of the `ids` only by its value, if the columns' fractions may be codes.
pub(crate) fn refuse_respelled(table: &Table, columns: &[usize], ids: &Ids) -> Result<()> {
    if table.options.compare == Some(Compare::Value) || !Fractions::of_columns(table, columns).may_be_codes()
    {
        return Ok(());
    }
    let check = |cell: Cell<'_>| match ids.of_cell(cell).map(|vertex| ids.id(vertex)) {
        Some(Id::Text(id)) if text(cell).contains('.') && id != text(cell) => {
            Err(two_codes([text(cell), &id]))
        }
        _ => Ok(()),
    };
    table
        .map_rows(columns, |view, row| (0..view.width).try_for_each(|at| check(view.cell(row, at))))
        .map(drop)
}

fn two_codes(spelled: [&str; 2]) -> Fault {
    let [one, other] = spelled.map(shown);
    Fault::ambiguous(format!("{one} and {other} are one number, but could be two codes; {SAY_COMPARE}"))
}
