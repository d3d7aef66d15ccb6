//! Giving a join's rows as they come: to standard output, or to a file.

use std::io::{IsTerminal, Write, stdout};

use anyhow::Result;
use ndarray::Array2;
use ndarray_npy::WriteNpyExt;
use tutte::{JoinStream, NO_ROW};
use tutte_io::JoinedWriter;

use super::Arguments;
use super::tables::Tables;
use crate::file::Kind;
use crate::output::is_file_shown;
use crate::spreadsheet::Watched;
use crate::terminal::Terminal;

/// Returns how many there were.
pub fn give(
    stream: &mut JoinStream,
    tables: &Tables,
    arguments: &Arguments,
    terminal: &Terminal,
) -> Result<u64> {
    let (columns, null, mut rows) = (
        tables.columns(arguments.has_right_columns())?,
        arguments.input.table.null.as_deref().unwrap_or_default(),
        0,
    );
    let Some(file) = &arguments.output else {
        terminal.clear();
        let output = Watched::new(stdout(), stdout().is_terminal());
        return write_table(stream, JoinedWriter::csv(output, columns, null)?, &mut rows).map(|()| rows);
    };
    terminal.write_while_solving(file, |output| {
        match file.kind {
            Kind::Csv => write_table(
                stream,
                JoinedWriter::csv(Watched::new(output, is_file_shown()), columns, null)?,
                &mut rows,
            )?,
            Kind::Parquet => write_table(stream, JoinedWriter::parquet(output, columns)?, &mut rows)?,
            Kind::Npy => {
                write_places(stream, 1 + usize::from(arguments.has_right_columns()), output, &mut rows)?
            }
        }
        Ok(())
    })?;
    Ok(rows)
}

pub fn write_table(
    stream: &mut JoinStream,
    mut writer: JoinedWriter<impl Write + Send>,
    rows: &mut u64,
) -> Result<()> {
    for piece in stream {
        let piece = piece?;
        writer.write(&piece.left.to_vec()?, &piece.right.to_vec()?)?;
        *rows += piece.left.len() as u64;
    }
    Ok(writer.finish()?)
}

/// The header comes first and has the number of rows, so they all wait in memory.
fn write_places(stream: &mut JoinStream, width: usize, output: impl Write, rows: &mut u64) -> Result<()> {
    let mut all: Vec<i32> = Vec::new();
    for piece in stream {
        let piece = piece?;
        let sides = [piece.left.to_vec()?, piece.right.to_vec()?];
        *rows += piece.left.len() as u64;
        let places = (0..piece.left.len()).flat_map(|at| sides[..width].iter().map(move |side| side[at]));
        all.extend(places.map(|row| if row == NO_ROW { -1 } else { row as i32 }));
    }
    Ok(Array2::from_shape_vec((*rows as usize, width), all)?.write_npy(output)?)
}
