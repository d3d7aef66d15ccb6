//! What `knapsack` and `subset-sum` have in common: reading items, and showing those that were chosen.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use ndarray::Array1;
use ndarray_npy::WriteNpyExt;
use serde::Serialize;
use tutte::{Device, ElementType, Error};
use tutte_io::CellType::{Decimal, Text, Whole};
use tutte_io::{DecimalMark, ItemData, ItemFormat, ItemOptions, Scaled, read_items};

use crate::output::{KINDS, Kind, OutputFile, print, table};
use crate::rows::write_rows;
use crate::terminal::{Terminal, printable};
use crate::work::Work;
use crate::{devices, flags};

/// The rows that a table shows.
const TABLE_ROWS: usize = 100;

#[derive(Args)]
pub struct Flags {
    /// Stop after so long; a knapsack then has the best choice so far
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    pub time_limit: Option<Duration>,
    /// The most device memory to take, such as 8GiB
    #[arg(long, value_name = "SIZE", value_parser = flags::bytes)]
    pub memory_budget: Option<u64>,
    /// The decimal mark, in the file and in flags, where the values do not say
    #[arg(long, value_name = "MARK", value_parser = flags::decimal_mark())]
    decimal: Option<DecimalMark>,
    /// Write the chosen items to a .csv or .parquet file, or their places from 0 to a .npy file
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(|path| OutputFile::parse(path, KINDS)))]
    output: Option<OutputFile<Kind>>,
}

pub struct Items<'a> {
    path: &'a Path,
    pub data: ItemData,
}

impl<'a> Items<'a> {
    pub fn read(
        path: &'a Path,
        format: Option<ItemFormat>,
        mut options: ItemOptions,
        flags: &Flags,
        terminal: &Terminal,
    ) -> Result<Self> {
        flags.output.as_ref().map(OutputFile::require_writable).transpose()?;
        options.decimal_mark = flags.decimal;
        terminal.stage(&format!("reading {}", path.display()));
        let data = read_items(path, format, &options)?;
        data.notes.iter().for_each(|note| terminal.warn(&format!("{}: {note}", path.display())));
        Ok(Self { path, data })
    }

    pub fn open_device(&self, name: &str, capacity: u64, terminal: &Terminal) -> Result<Device> {
        let work = Work::packing(self.data.lines.len(), capacity);
        let device = devices::open(name, work, terminal)?;
        let unfit = name == "auto" && !device.supports(ElementType::I64) && cfg!(feature = "cpu");
        if unfit { devices::open("cpu", work, terminal) } else { Ok(device) }
    }

    /// Adds the file and, for a fault of one item, its line.
    pub fn explain(&self, error: Error) -> anyhow::Error {
        match error {
            Error::ItemOverflow { item, .. } => {
                anyhow!("{}, line {}: {error}", self.path.display(), self.data.lines[item])
            }
            _ => anyhow!("{}: {error}", self.path.display()),
        }
    }
}

/// The chosen items, with their names if they have any.
#[derive(Serialize)]
pub struct Chosen<'a> {
    pub items: Vec<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    names: Option<Vec<&'a str>>,
    #[serde(skip)]
    columns: Vec<(&'static str, &'a Scaled)>,
}

impl<'a> Chosen<'a> {
    pub fn new(all: &'a Items<'_>, items: Vec<u32>, columns: &[(&'static str, &'a Scaled)]) -> Self {
        let names =
            all.data.names.as_ref().map(|names| items.iter().map(|&item| &*names[item as usize]).collect());
        Self { items, names, columns: columns.to_vec() }
    }

    /// Call it before printing.
    pub fn write(&self, flags: &Flags, terminal: &Terminal) -> Result<()> {
        if let Some(file) = terminal.unless_interrupted(flags.output.as_ref()) {
            file.write(|output| match file.kind {
                Kind::Npy => Ok(Array1::from(self.items.clone()).write_npy(output)?),
                kind => {
                    let amounts = self.columns.iter().map(|(_, column)| match column.decimals {
                        0 => Whole,
                        decimals => Decimal(decimals),
                    });
                    let types = [Whole].into_iter().chain(self.names.as_ref().map(|_| Text)).chain(amounts);
                    write_rows(
                        kind,
                        output,
                        &self.header().into_iter().zip(types).collect::<Vec<_>>(),
                        self.rows(),
                    )
                }
            })?;
        }
        terminal.clear();
        Ok(())
    }

    pub fn print(&self, summary: &str) -> Result<()> {
        let header = self.header().into_iter().map(str::to_owned).collect();
        let rows = self.rows().take(TABLE_ROWS).map(|row| row.iter().map(|cell| printable(cell)).collect());
        let align: String =
            self.header().iter().map(|&column| if column == "name" { 'l' } else { 'r' }).collect();
        print(|output| {
            if !self.items.is_empty() {
                table(output, &align, &std::iter::once(header).chain(rows).collect::<Vec<_>>())?;
                if let more @ 1.. = self.items.len().saturating_sub(TABLE_ROWS) {
                    writeln!(output, "and {more} more, which --json and --output give")?;
                }
                writeln!(output)?;
            }
            writeln!(output, "{summary}")
        })
    }

    fn header(&self) -> Vec<&'static str> {
        let name = self.names.as_ref().map(|_| "name");
        ["item"].into_iter().chain(name).chain(self.columns.iter().map(|column| column.0)).collect()
    }

    fn rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.items.iter().enumerate().map(|(at, &item)| {
            let name = self.names.as_ref().map(|names| names[at].to_owned());
            let amounts = self
                .columns
                .iter()
                .map(|(_, column)| column.amount(column.units[item as usize].into()).to_string());
            [item.to_string()].into_iter().chain(name).chain(amounts).collect()
        })
    }
}
