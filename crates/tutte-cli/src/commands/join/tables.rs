//! Reading the two tables of a join, and finding their keys.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use tutte_io::{JoinedColumns, KeyWords, Table, TableFormat, TableOptions, key_words, read_table};

use crate::flags;
use crate::terminal::Terminal;

/// A column may take two of the library's 32.
const MOST_KEY_COLUMNS: usize = 16;

#[derive(Args)]
#[command(next_help_heading = "Reading the tables")]
pub struct Input {
    /// The left table's file; .gz is unpacked, and - is standard input
    #[arg(help_heading = None)]
    left: PathBuf,
    /// The right table's
    #[arg(help_heading = None)]
    right: PathBuf,
    /// The key columns of both tables, by name or by position from 1; each is given once in the output
    #[arg(long, value_name = "COLUMN,…", required_unless_present_any = ["left_on", "right_on"], conflicts_with_all = ["left_on", "right_on"])]
    on: Vec<String>,
    /// The left table's key columns
    #[arg(long, value_name = "COLUMN,…", requires = "right_on")]
    left_on: Vec<String>,
    /// The right table's, in the same order
    #[arg(long, value_name = "COLUMN,…", requires = "left_on")]
    right_on: Vec<String>,
    /// csv or parquet, where an extension does not say
    #[arg(long, value_name = "NAME", value_parser = |name: &str| name.parse::<TableFormat>().map_err(|error| error.cause))]
    format: Option<TableFormat>,
    /// The first row of a CSV is data
    #[arg(long)]
    no_header: bool,
    /// The text of a null in a CSV, read or written; by default an empty cell
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true,
        allow_hyphen_values = true
    )]
    pub null: String,
    /// What separates a CSV's cells, where the first rows do not say: a character, tab or space
    #[arg(long, value_name = "CHARACTER", value_parser = flags::delimiter)]
    delimiter: Option<char>,
    /// Quotes in a CSV are plain characters
    #[arg(long)]
    literal_quotes: bool,
    /// Spaces around a CSV's keys are part of them
    #[arg(long)]
    keep_spaces: bool,
    /// A CSV's rows of empty cells are rows, and so are blank lines within a table of one column
    #[arg(long)]
    keep_empty_rows: bool,
}

pub struct Tables {
    sides: [Table; 2],
    /// The pairs of key columns that the output has once.
    shared: Vec<[usize; 2]>,
}

fn split(flags: &[String]) -> impl Iterator<Item = &str> {
    flags.iter().flat_map(|flag| flag.split(','))
}

/// Commas separate columns, unless one has the whole text as its name.
fn places(table: &Table, flags: &[String]) -> Result<Vec<usize>> {
    let mut places = Vec::new();
    for flag in flags {
        match table.column(flag) {
            Ok(place) => places.push(place),
            Err(_) => {
                flag.split(',').try_for_each(|name| table.column(name).map(|place| places.push(place)))?
            }
        }
    }
    Ok(places)
}

impl Input {
    fn read(&self, path: &Path, keys: &[String], terminal: &Terminal) -> Result<Table> {
        let mut options = TableOptions::default();
        (options.no_header, options.literal_quotes) = (self.no_header, self.literal_quotes);
        (options.null, options.delimiter) = (self.null.clone(), self.delimiter);
        options.keep_empty_rows = self.keep_empty_rows;
        options.expected =
            split(keys).filter(|name| name.parse::<usize>().is_err()).map(str::to_owned).collect();
        terminal.stage(&format!("reading {}", path.display()));
        let table = read_table(path, self.format, &options)?;
        terminal.warn_of(path, table.notes());
        Ok(table)
    }
}

impl Tables {
    pub fn read(input: &Input, terminal: &Terminal) -> Result<(Self, [KeyWords; 2])> {
        let keys = if input.on.is_empty() { [&input.left_on, &input.right_on] } else { [&input.on; 2] };
        let left = input.read(&input.left, keys[0], terminal)?;
        let lefts = places(&left, keys[0])?;
        let right = if input.right == input.left {
            left.clone()
        } else {
            input.read(&input.right, keys[1], terminal)?
        };
        let rights = places(&right, keys[1])?;
        let counts = [lefts.len(), rights.len()];
        ensure!(
            counts[0] == counts[1],
            "--left-on has {} columns, but --right-on has {}",
            counts[0],
            counts[1]
        );
        ensure!(
            counts[0] <= MOST_KEY_COLUMNS,
            "{} key columns are past the limit of {MOST_KEY_COLUMNS}",
            counts[0]
        );

        let pairs: Vec<[usize; 2]> = lefts.into_iter().zip(rights).map(Into::into).collect();
        terminal.stage("numbering the keys");
        let words = key_words([&left, &right], &pairs, input.keep_spaces)?;
        words.notes.iter().for_each(|note| terminal.warn(note));
        let shared = if input.on.is_empty() { Vec::new() } else { pairs };
        Ok((Self { sides: [left, right], shared }, words.sides))
    }

    pub fn rows(&self) -> usize {
        self.sides.iter().map(Table::rows).sum()
    }

    pub fn columns(&self, with_right: bool) -> Result<JoinedColumns> {
        Ok(JoinedColumns::new(&self.sides[0], with_right.then_some(&self.sides[1]), &self.shared)?)
    }
}
