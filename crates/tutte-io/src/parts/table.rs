//! Cuts a table among the members: text at line ends, and Parquet at rows.

use std::ops::Range;
use std::path::Path;

use super::members::Members;
use crate::error::{Error, ErrorKind, Fault, Result};
use crate::roles::totals::{self, LastRow};
use crate::roles::{Columns, Roles};
use crate::source::{HEAD_ROWS, Input, Part};
use crate::table::{SAMPLE_ROWS, Table, UNCLOSED_QUOTE};
use crate::{TableFormat, TableOptions};

/// The file's first rows, and then this member's. The first rows are rank 0's own.
pub(super) struct Cut {
    pub table: Table,
    /// The first rows that are not this member's, and the file's rows that come before its own.
    borrowed: usize,
    rows_before: usize,
    /// The member that has the file's last row.
    last: usize,
}

/// What a member keeps of rows or edges that all have read. A small table stays whole.
pub(super) fn own_rows(part: Part, rows: usize) -> Range<usize> {
    let (own, least) = (part.of(rows as u64), HEAD_ROWS.min(rows));
    (if part.rank == 0 { 0 } else { least.max(own.start as usize) })..least.max(own.end as usize)
}

/// Refuses what the members cannot all read alike.
pub(super) fn require_shared(members: &mut Members<'_>, path: &Path) -> Result<()> {
    let is_pipe = path.metadata().is_ok_and(|about| !about.is_file() && !about.is_dir());
    if path == Path::new("-") || is_pipe {
        let cause = "each rank reads the file, so it cannot be standard input or a pipe".to_owned();
        return Err(members.fault(Fault(ErrorKind::Io, cause)));
    }
    let lengths = members.each(Input::open(path)?.length().map_err(|fault| members.fault(fault))?)?;
    if lengths[members.part().rank] != lengths[0] {
        return Err(members.fault(Fault(ErrorKind::Io, "it is not the file that rank 0 reads".to_owned())));
    }
    Ok(())
}

impl Cut {
    /// Reads this member's part, unless all agree that the file cannot be cut.
    pub fn read(
        members: &mut Members<'_>,
        path: &Path,
        roles: &Roles<'_>,
        options: &TableOptions,
    ) -> Result<Option<Self>> {
        let (part, format) = (members.part(), TableFormat::of_table(&Input::open(path)?, options));
        let read = |part| {
            Input::open_part(path, format, part, options)?
                .map(|input| Table::read(input, roles, options))
                .transpose()
        };
        let head =
            read(Part::HEAD).ok().flatten().filter(|head| !head.is_delimited() || head.rows() >= SAMPLE_ROWS);
        // Both of these are about the file's last lines.
        let is_plain = options.totals != Some(true) && options.keep_empty_rows != Some(true);
        let (true, Some(head)) = (members.all(is_plain && head.is_some())?, head) else { return Ok(None) };

        let table = read(part).map(|table| table.unwrap_or_else(|| head.clone()));
        let is_open = |error: &Error| error.cause.starts_with(UNCLOSED_QUOTE) && part.rank + 1 < part.size;
        let (state, rows, lines) = match &table {
            Ok(own) if (&own.names, own.width) != (&head.names, head.width) || own.rows() < head.rows() => {
                (UNCUT, 0, 0)
            }
            Ok(own) => (READ, own.rows() - head.rows(), own.lines.saturating_sub(head.lines)),
            Err(error) => (if is_open(error) { UNCUT } else { FAILED }, 0, 0),
        };
        let (states, rows, lines) = (members.each(state)?, members.each(rows as u64)?, members.each(lines)?);
        // A part starts where a row does if the one before it ends so. Past the first that fails, nothing is sure.
        let first_unread = states.iter().position(|&state| state != READ);
        let lines_before: u64 = lines[..part.rank].iter().sum();
        let shifted = |line: u64| if line > head.lines { line + lines_before } else { line };
        let mut table = match (first_unread, table) {
            (Some(rank), _) if states[rank] == UNCUT => return Ok(None),
            (Some(rank), Err(error)) if rank == part.rank => {
                return Err(Error { line: error.line.map(shifted), ..error });
            }
            (Some(_), _) => return members.hear_failure().map(|()| None),
            (None, table) => table?,
        };
        let Some(last) = rows.iter().rposition(|&rows| rows > 0) else { return Ok(None) };
        table.empty_line = table.empty_line.map(shifted);
        table.shift_lines(head.rows(), lines_before);
        let (borrowed, before) =
            (head.rows() * usize::from(part.rank > 0), rows[..part.rank].iter().sum::<u64>());
        Ok(Some(Self { table, borrowed, rows_before: borrowed + before as usize, last }))
    }

    /// Whether the file's last row may hold the totals of some column.
    pub fn may_end_in_totals(
        &self,
        members: &mut Members<'_>,
        roles: &Roles<'_>,
        columns: &Columns,
    ) -> Result<bool> {
        let (table, is_last) = (&self.table, members.part().rank == self.last);
        let row = (is_last && table.options.totals.is_none()).then(|| LastRow::of(table, roles, columns));
        let summed = row.filter(|row| row.is_totals(|_| true)).map(|row| row.numbers).unwrap_or_default();
        let summed = members.gather(&Vec::from_iter(summed.iter().map(|&column| column as u64)))?.concat();
        for column in summed.into_iter().map(|column| column as usize).filter(|&column| column < table.width)
        {
            let mut numbers = totals::numbers_in(table, column).into_iter().skip(self.borrowed);
            let last = is_last.then(|| numbers.next_back()).flatten();
            let sums =
                numbers.fold([0.0; 2], |[up, down], number| [up + number.max(0.0), down + number.min(0.0)]);
            let others = members.gather(&sums)?.concat();
            if !members.all(!last.is_some_and(|last| totals::is_sum(last, others.into_iter())))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// This member's rows alone.
    pub fn into_own(self) -> Table {
        let Self { mut table, borrowed, rows_before, .. } = self;
        table.keep(borrowed..table.rows());
        table.rows_before = Some(rows_before);
        table
    }
}

/// How a member's reading went.
const READ: u64 = 0;
const UNCUT: u64 = 1;
const FAILED: u64 = 2;
