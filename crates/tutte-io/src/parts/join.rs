//! A member's part of a table to join, and the exchange of its rows.

use std::path::Path;

use arrow_array::{ArrayRef, UInt32Array};
use tutte::Team;

use super::members::Members;
use super::table::{Cut, own_rows, require_shared};
use crate::error::{Fault, Result};
use crate::join::{self, JoinedColumns};
use crate::source::{Input, guarded};
use crate::{Table, TableFormat, TableOptions, read_table};

/// As [`read_table`], for a member of a team, which gets a range of the rows.
///
/// Each member reads only its part of plain text or Parquet. Any other file is read whole by every member. The call is
/// [collective](tutte::team).
pub fn read_table_part(
    team: &mut dyn Team,
    path: &Path,
    format: Option<TableFormat>,
    options: &TableOptions,
) -> Result<Table> {
    if team.size() == 1 {
        return read_table(path, format, options);
    }
    Members::run(team, &path.to_string_lossy(), |members| {
        require_shared(members, path)?;
        if let Some(table) =
            read_cut(members, path, &join::with_format(&Input::open(path)?, format, options)?)?
        {
            return Ok(table);
        }
        let mut table = read_table(path, format, options)?;
        let rows = own_rows(members.part(), table.rows());
        table.keep(rows.clone());
        Ok(Table { rows_before: Some(rows.start), ..table })
    })
}

fn read_cut(members: &mut Members<'_>, path: &Path, options: &TableOptions) -> Result<Option<Table>> {
    let roles = join::roles(options);
    let Some(mut cut) = Cut::read(members, path, &roles, options)? else { return Ok(None) };
    let columns = join::name_columns(&mut cut.table);
    let last_lines = members.each(cut.table.last_line().unwrap_or(0))?;
    join::settle_layout(&mut cut.table, last_lines.into_iter().max());
    if !members.are_unanimous(&cut.table.index)? || cut.may_end_in_totals(members, &roles, &columns)? {
        return Ok(None);
    }
    Ok(Some(cut.into_own()))
}

impl JoinedColumns {
    /// Sends rows of the left table and of the right to the members that `sent` lists them for, as [`tutte::share_join`] did with their keys.
    /// The result has the rows that this member got. The call is [collective](tutte::team).
    pub fn exchange(mut self, team: &mut dyn Team, sent: [&[Vec<u32>]; 2]) -> Result<Self> {
        Members::run(team, "the joined tables", |members| {
            let (size, fields) =
                (members.part().size, Vec::from_iter(self.columns.iter().map(|column| &column.field)));
            if !members
                .are_unanimous(Vec::from_iter(fields.iter().map(|field| (field.name(), field.data_type()))))?
            {
                return Err(members.fault(Fault::format("the ranks have not read the same columns")));
            } else if sent.iter().any(|sent| sent.len() != size) {
                return Err(members.fault(Fault::format("the rows were dealt out to another team")));
            }
            // One column at a time, so that only one is held twice.
            for column in &mut self.columns {
                column.values = exchange_rows(members, &column.values, sent[column.side])?;
                if let Some(shared) = column.shared.as_mut() {
                    *shared = exchange_rows(members, shared, sent[1])?;
                }
            }
            for (rows, sent) in self.rows.iter_mut().zip(sent) {
                let counts = sent.iter().map(|rows| vec![rows.len() as u32]);
                *rows =
                    members.exchange(counts.collect())?.iter().flatten().map(|&count| count as usize).sum();
            }
            Ok(self)
        })
    }
}

fn exchange_rows(members: &mut Members<'_>, values: &ArrayRef, sent: &[Vec<u32>]) -> Result<ArrayRef> {
    let at = |fault: Fault| fault.at("the joined tables", None);
    let take = |member: usize| {
        let rows = UInt32Array::from(sent[member].clone());
        Ok(vec![guarded("a column", || arrow_select::take::take(values, &rows, None)).map_err(at)?])
    };
    let parts = members.exchange_arrays(take)?.concat();
    guarded("a column", || arrow_select::concat::concat(&Vec::from_iter(parts.iter().map(|part| &**part))))
        .map_err(at)
}
