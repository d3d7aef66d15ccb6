//! Ids such as `3.1` and `3.10`, which are one number but two versions or codes.

use rayon::prelude::*;

use super::Coded;
use super::slips::{SAY_COMPARE, text};
use crate::error::{Fault, Result, shown};
use crate::table::{Cell, Table, View};

/// The lengths of a column's fractions, as bits: from bit 0 those of all, and from bit 32 those that end in a zero.
#[derive(Clone, Copy)]
pub(crate) struct Fractions(pub u64);

impl Fractions {
    /// A fraction of zeros does not count, as programs write `4.0` beside any other.
    pub fn of(table: &Table, column: usize) -> Self {
        let bits = |cell: Cell<'_>| {
            let (_, digits) = text(cell).split_once('.')?;
            let counts =
                digits.bytes().all(|byte| byte.is_ascii_digit()) && !digits.trim_matches('0').is_empty();
            counts.then(|| (1 | u64::from(digits.ends_with('0')) << 32) << digits.len().min(31))
        };
        let of_view = |view: View<'_>| view.cells().filter_map(bits).fold(0, |all, bits| all | bits);
        Self(table.views(&[column]).into_par_iter().map(of_view).reduce(|| 0, |one, other| one | other))
    }

    /// Whether one such as `3.10` stands beside a shorter one such as `3.9`. Its zero then fills no fixed width, and so may count.
    pub fn may_be_codes(self) -> bool {
        let (all, padded) = (self.0 as u32, (self.0 >> 32) as u32);
        padded.checked_ilog2().is_some_and(|longest| longest > all.trailing_zeros())
    }
}

/// Refuses one number with two fractions in one table, or in any two if a table's [may be codes](Fractions::may_be_codes). `merged` has each code's value.
pub(super) fn refuse_padded(coded: &Coded<'_>, merged: &[u32]) -> Result<()> {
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

/// Refuses a `cell` that has found an `id` by its value, if both are written as fractions.
pub(super) fn refuse_respelled(cell: Cell<'_>, id: Cell<'_>) -> Result<(), Fault> {
    if is_fraction(cell) && is_fraction(id) { Err(two_codes([cell, id].map(text))) } else { Ok(()) }
}

fn is_fraction(cell: Cell<'_>) -> bool {
    text(cell).contains('.') && text(cell).bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'))
}

fn two_codes(spelled: [&str; 2]) -> Fault {
    let [one, other] = spelled.map(shown);
    Fault::ambiguous(format!("{one} and {other} are one number, but could be two codes; {SAY_COMPARE}"))
}
