//! Reading the two tables of a join, and finding their keys.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use clap::builder::BoolishValueParser;
use tutte::Team;
use tutte_io::{JoinedColumns, KeyWords, Table, TableFormat, TableOptions, key_words_in, read_table_part};

use crate::table_flags::{TableFlags, file_flags, further_flags, parsed};
use crate::terminal::Terminal;

/// A column may take two of the library's 32.
const MOST_KEY_COLUMNS: usize = 16;

file_flags!(LeftFlags, "left");
file_flags!(RightFlags, "right");

#[derive(Args)]
#[command(next_help_heading = "Reading the tables", after_help = further_flags(&["left", "right"]))]
pub struct Input {
    /// The left table's file; a packed one is unpacked, and - is standard input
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
    /// csv, parquet, arrow, xlsx, npy or npz, where an extension does not say
    #[arg(long, value_name = "NAME", value_parser = parsed::<TableFormat>)]
    format: Option<TableFormat>,
    /// Spaces around a CSV's keys are part of them
    #[arg(long)]
    keep_spaces: bool,
    /// Whether a CSV's rows of empty cells are rows, and so are blank lines within a table of one column
    #[arg(long, value_name = "yes|no", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "yes", value_parser = BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    keep_empty_rows: Option<bool>,
    #[command(flatten)]
    left_flags: LeftFlags,
    #[command(flatten)]
    right_flags: RightFlags,
    #[command(flatten)]
    pub table: TableFlags,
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
    fn read(
        &self,
        team: &mut dyn Team,
        path: &Path,
        keys: &[String],
        mut options: TableOptions,
        terminal: &Terminal,
    ) -> Result<Table> {
        options.keep_empty_rows = self.keep_empty_rows;
        options.keys = split(keys).filter(|name| name.parse::<usize>().is_err()).map(str::to_owned).collect();
        terminal.stage(&format!("reading {}", path.display()));
        let table = read_table_part(team, path, self.format, &options)?;
        terminal.warn_of(path, table.notes());
        Ok(table)
    }
}

impl Tables {
    pub fn read(team: &mut dyn Team, input: &Input, terminal: &Terminal) -> Result<(Self, [KeyWords; 2])> {
        let keys = if input.on.is_empty() { [&input.left_on, &input.right_on] } else { [&input.on; 2] };
        let (left_options, right_options) =
            (input.left_flags.over(input.table.options()), input.right_flags.over(input.table.options()));
        // A table is read once for both sides, unless it is a file and their flags differ, as for another sheet.
        let mut alike = right_options.clone();
        alike.flag_prefix = left_options.flag_prefix;
        let is_one = input.right == input.left && (alike == left_options || !input.left.is_file());
        let left = input.read(team, &input.left, keys[0], left_options, terminal)?;
        let lefts = places(&left, keys[0])?;
        let right = if is_one {
            left.clone()
        } else {
            input.read(team, &input.right, keys[1], right_options, terminal)?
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
        let words = key_words_in(team, [&left, &right], &pairs, input.keep_spaces)?;
        let shared = if input.on.is_empty() { Vec::new() } else { pairs };
        Ok((Self { sides: [left, right], shared }, words))
    }

    /// Refuses a line that may be a row of empty cells, in each table where it `matters`.
    pub fn require_clear_rows(&self, matters: [bool; 2]) -> Result<()> {
        Ok(self
            .sides
            .iter()
            .zip(matters)
            .filter(|&(_, matters)| matters)
            .try_for_each(|(table, _)| table.require_clear_rows())?)
    }

    pub fn rows(&self) -> usize {
        self.sides.iter().map(Table::rows).sum()
    }

    pub fn columns(&self, with_right: bool) -> Result<JoinedColumns> {
        Ok(JoinedColumns::new(&self.sides[0], with_right.then_some(&self.sides[1]), &self.shared)?)
    }
}
