//! Tables of text. The first rows settle the separator, the title and the header, and the rest is split in pieces
//! on all cores.
//!
//! A CSV library would not do: these files are also split at runs of spaces, have comments of two kinds, and put
//! spaces around quoted cells.

mod attributes;
mod comments;
mod header;
mod layout;
mod pieces;
mod plain;
mod rows;
mod separator;

use rayon::prelude::*;

use self::layout::Layout;
pub(crate) use self::rows::UNCLOSED_QUOTE;
pub use self::rows::{MAX_COLUMNS, MAX_ROW_CELLS};
use super::{Origin, Table, View};
use crate::TableOptions;
use crate::error::{ErrorKind, Fault, Result};
use crate::roles::{Form, Roles};
use crate::source::Input;
use crate::text::{MAX_LINE_BYTES, Text, as_text, count_lines};

/// The layout is found from at least so many lines, unless they are longer than that.
const FEWEST_LINES: u64 = 8;
const MOST_SAMPLED_BYTES: usize = MAX_LINE_BYTES / 8;

pub(super) fn read(input: Input<'_>, roles: &Roles<'_>, options: &TableOptions) -> Result<Table> {
    let (extension, name) = (input.extension.clone(), input.name.clone());
    let mut text = Text::new(input, options);
    let preamble = comments::Preamble::read(&mut text, options)?;
    while text.block()?.len() < MOST_SAMPLED_BYTES
        && count_lines(text.block()?) < FEWEST_LINES
        && text.extend()?
    {}
    let (first_line, block) = (text.lines + 1, text.block()?);
    let place = |(lines, fault): (u64, Fault)| fault.at(&name, first_line + lines);
    let start = as_text(block, options).map_err(place)?;
    if start.starts_with("```") {
        return Err(place((
            0,
            Fault::format("this is a block of Markdown; remove its first and last lines"),
        )));
    } else if let Some(fault) =
        (roles.other_format)(preamble.comments.first().map_or("", String::as_str), start)
    {
        return Err(fault.at(&name, None));
    }
    let Some(layout) = Layout::find(start, &preamble, &extension, roles, options).map_err(place)? else {
        let origin = Origin::Delimited { delimiter: None, comments: preamble.comments };
        let table = Table::new(&name, None, 0, Vec::new(), origin, options);
        let empty = || {
            text.file_error(ErrorKind::Truncated, format!("the file is empty: it has no {}", roles.things))
        };
        return if roles.allows_empty { Ok(table) } else { Err(empty()) };
    };
    text.consume(layout.start.0, layout.start.1);
    let (batches, lines, empty_line) = pieces::read(&mut text, &layout, roles, options)?;
    let origin =
        Origin::Delimited { delimiter: layout.dialect.delimiter.as_char(), comments: preamble.comments };
    let mut table = Table::new(&name, layout.names, layout.width, batches, origin, options);
    (table.lines, table.empty_line) = (lines, empty_line);
    table.notes.extend(layout.title.map(|title| format!("{title} was skipped as a title")));
    if let Some(doubt) = layout.doubt.filter(|_| !first_row_recurs(&table)) {
        return Err(table.fault_at(0, doubt));
    }
    drop_empty_last_columns(&mut table, roles.form);
    if layout.dialect.has_attributes {
        attributes::spread(&mut table)?;
    }
    Ok(table)
}

/// Whether a cell of the first row is also in another row, as an id may well be and a column's name is not.
fn first_row_recurs(table: &Table) -> bool {
    let columns: Vec<usize> = (0..table.width).collect();
    let first: Vec<String> = columns.iter().flat_map(|&column| table.texts(column, 0..1)).collect();
    table.batches.par_iter().any(|batch| {
        let view = View::new(table, batch, &columns);
        (0..view.rows).any(|row| {
            let cells = || columns.iter().map(|&column| view.cell(row, column).text());
            // Files that were appended to each other repeat their header.
            cells().any(|cell| !cell.is_empty() && first.iter().any(|own| *own == cell))
                && !cells().eq(first.iter().map(String::as_str))
        })
    })
}

/// Leaves out what a separator at the end of every line makes. Without a header, only records can spare it.
fn drop_empty_last_columns(table: &mut Table, form: Form) {
    let may_drop = table.rows() > 0 && (table.has_header || matches!(form, Form::Records | Form::Open));
    let is_unnamed = |table: &Table| table.names.last().is_none_or(|name| name.trim().is_empty());
    while may_drop && table.width > 1 && is_unnamed(table) && table.is_empty(table.width - 1) {
        table.width -= 1;
        table.names.pop();
    }
}
