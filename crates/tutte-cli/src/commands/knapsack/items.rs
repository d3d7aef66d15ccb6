//! What `knapsack` and `subset-sum` have in common: their flags, and reading items.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::Args;
use tutte::{Device, Error, Work};
use tutte_io::{Amount, ErrorKind, ItemData, ItemFormat, ItemOptions, read_items};

use crate::file::{KINDS, Kind, OutputFile};
use crate::table_flags::{FormatName, TableFlags};
use crate::terminal::Terminal;
use crate::{devices, flags};

#[derive(Args)]
pub struct Flags {
    /// Stop after so long, with a knapsack's best choice so far or with no subset
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    pub time_limit: Option<Duration>,
    /// The most device memory to take, such as 8GiB
    #[arg(long, value_name = "SIZE", value_parser = flags::bytes)]
    pub memory_budget: Option<u64>,
    /// Write the chosen items to a .csv or .parquet file, or their places from 0 to a .npy file
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(KINDS))]
    pub output: Option<OutputFile<Kind>>,
    /// A table's column of names, by name or by position from 1
    #[arg(long, value_name = "COLUMN")]
    name_column: Option<String>,
    #[command(flatten)]
    table: TableFlags,
}

pub struct Items<'a> {
    path: &'a Path,
    pub data: ItemData,
}

impl<'a> Items<'a> {
    pub fn read(
        path: &'a Path,
        format: Option<FormatName<ItemFormat>>,
        are_numbers: bool,
        mut options: ItemOptions,
        flags: &Flags,
        terminal: &Terminal,
    ) -> Result<Self> {
        flags.output.as_ref().map(OutputFile::require_writable).transpose()?;
        (options.name_column, options.table) = (flags.name_column.clone(), flags.table.options());
        let format = FormatName::apply(format, &mut options).or(are_numbers.then_some(ItemFormat::Numbers));
        terminal.stage(&format!("reading {}", path.display()));
        let data = read_items(path, format, &options)?;
        terminal.warn_of(path, &data.notes);
        Ok(Self { path, data })
    }

    /// The value of a flag, which may have the file's decimal mark.
    pub fn amount(&self, text: &str, flag: &str) -> Result<Amount> {
        self.data.amount(text, flag).map_err(|error| match error.kind {
            ErrorKind::Ambiguous => error.into(),
            _ => flags::WrongCall::because(error),
        })
    }

    pub fn open_device(&self, name: &str, capacity: u64, terminal: &Terminal) -> Result<Device> {
        // The copies of an item are solved as bundles of 1, 2, 4, …
        let bundles = |quantities: &Vec<i64>| {
            quantities.iter().map(|count| (i64::BITS - count.leading_zeros()) as usize).sum()
        };
        let work =
            Work::packing(self.data.quantities.as_ref().map_or(self.data.lines.len(), bundles), capacity);
        devices::open(name, work, terminal)
    }

    /// Adds the file and, for a fault of one item, its line.
    pub fn explain(&self, error: Error) -> anyhow::Error {
        match error {
            Error::ItemOverflow { item, .. } | Error::UnboundedItem { item, .. } => {
                anyhow!("{}, line {}: {error}", self.path.display(), self.data.lines[item])
            }
            _ => anyhow!("{}: {error}", self.path.display()),
        }
    }
}
