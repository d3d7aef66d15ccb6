//! networkx's default edge list, whose lines end in a Python dictionary: `a b {'weight': 1.5}`. Each key becomes a column.

use indexmap::IndexSet;

use crate::error::{Fault, Result, shown};
use crate::table::{Builder, Cell, Cells, Table, View};

/// The dictionary's column, and the most keys that all the rows may have.
const COLUMN: usize = 2;
const MOST_KEYS: usize = 256;

/// If the first line of some text ends in such a dictionary, the delimiter that stands before it.
pub(super) fn delimiter(text: &str) -> Option<char> {
    let line = text[..crate::text::line_end(text.as_bytes(), 0).0].trim_end().strip_suffix('}')?;
    let before = line.split_once("{'").map(|(before, _)| before).or(line.strip_suffix('{'))?;
    let mark = before.trim_end_matches(' ').chars().last().filter(|mark| ",;|\t".contains(*mark));
    mark.or(before.ends_with(' ').then_some(' '))
}

/// Cuts text at each `mark` that is outside quotes and brackets.
fn outer_parts(text: &str, mark: char) -> impl Iterator<Item = &str> {
    let (mut depth, mut quote, mut is_escaped) = (0i64, None, false);
    text.split(move |c: char| {
        match (quote, c) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = (c != open).then_some(open),
            (None, '\'' | '"') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            _ => return depth == 0 && c == mark,
        }
        false
    })
}

/// A value without its quotes, or without the `np.float64(…)` that NumPy prints around it.
fn bare(value: &str) -> &str {
    let value = value.trim();
    let call = value.strip_prefix("np.").and_then(|call| call.split_once('(')?.1.strip_suffix(')'));
    let value = call.unwrap_or(value);
    ['\'', '"'].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(value)
}

fn entries<'a>(cell: Cell<'a>) -> Result<Vec<(&'a str, &'a str)>, Fault> {
    let wrong =
        || Fault::malformed(format!("{} is not a dictionary of an edge's attributes", shown(&*cell.text())));
    let inner = match cell {
        Cell::Missing => "",
        Cell::Text(text) => {
            text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).ok_or_else(wrong)?
        }
        _ => return Err(wrong()),
    };
    let entry = |entry: &'a str| {
        let key = outer_parts(entry, ':').next().unwrap_or_default();
        Ok((bare(key), bare(entry.get(key.len() + 1..).ok_or_else(wrong)?)))
    };
    outer_parts(inner, ',').filter(|entry| !entry.trim().is_empty()).take(MOST_KEYS + 1).map(entry).collect()
}

/// Replaces the dictionaries by a column for each key.
pub(super) fn spread(table: &mut Table) -> Result<()> {
    if table.has_header || table.width != COLUMN + 1 {
        return Ok(());
    }
    let too_many =
        || Fault::limit(format!("the edges have more than the limit of {MOST_KEYS} kinds of attribute"));
    let keys_of = |view: &View<'_>| {
        let mut keys = IndexSet::<String>::new();
        for row in 0..view.rows {
            let own = entries(view.cell(row, 0)).map_err(|fault| (row, fault))?;
            own.into_iter().for_each(|(key, _)| _ = keys.contains(key) || keys.insert(key.to_owned()));
            if keys.len() > MOST_KEYS {
                return Err((row, too_many()));
            }
        }
        Ok(keys)
    };
    let keys: IndexSet<String> = table.map_batches(&[COLUMN], keys_of)?.into_iter().flatten().collect();
    if keys.len() > MOST_KEYS {
        return Err(table.fault(too_many()));
    }
    let columns = table.map_batches(&[COLUMN], |view| {
        let mut builders: Vec<_> = keys.iter().map(|_| Builder::new(view.rows)).collect();
        for row in 0..view.rows {
            let own = entries(view.cell(row, 0)).map_err(|fault| (row, fault))?;
            for (builder, key) in builders.iter_mut().zip(&keys) {
                builder.push(
                    own.iter()
                        .find(|(own, _)| own == key)
                        .map(|&(_, value)| value)
                        .filter(|&value| value != "None"),
                );
            }
        }
        Ok(builders.into_iter().map(Builder::finish).collect::<Vec<_>>())
    })?;
    for (batch, columns) in table.batches.iter_mut().zip(columns) {
        if let Cells::ByColumn(arrays) = &mut batch.cells {
            arrays.splice(COLUMN.., columns);
        }
    }
    table.names = ["source", "target"].map(String::from).into_iter().chain(keys).collect();
    (table.width, table.has_header) = (table.names.len(), true);
    Ok(())
}
