//! The items that `knapsack` or `subset-sum` chose: as a table, as JSON and as a file.

use anyhow::Result;
use ndarray::{Array1, Array2};
use ndarray_npy::WriteNpyExt;
use serde::Serialize;
use tutte_io::CellType::{Decimal, Real, Text, Whole};
use tutte_io::Scaled;

use super::items::{Flags, Items};
use crate::file::Kind;
use crate::output::{Seconds, print, table};
use crate::rows::write_rows;
use crate::terminal::{Terminal, printable};

/// The rows that a table shows.
const TABLE_ROWS: usize = 100;

#[derive(Serialize)]
pub struct Answer<'a> {
    pub status: String,
    #[serde(flatten)]
    pub chosen: &'a Chosen<'a>,
    pub method: &'static str,
    pub device: &'a str,
    pub seconds: Seconds,
}

/// The chosen items, with their names if they have any.
#[derive(Serialize)]
pub struct Chosen<'a> {
    pub items: Vec<u32>,
    /// The copies of each, if the items have quantities.
    #[serde(skip_serializing_if = "Option::is_none")]
    counts: Option<Vec<u64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    names: Option<Vec<&'a str>>,
    #[serde(skip)]
    columns: Vec<(&'static str, &'a Scaled)>,
}

impl<'a> Chosen<'a> {
    pub fn new(
        all: &'a Items<'_>,
        items: Vec<u32>,
        counts: Option<Vec<u64>>,
        columns: &[(&'static str, &'a Scaled)],
    ) -> Self {
        let names =
            all.data.names.as_ref().map(|names| items.iter().map(|&item| &*names[item as usize]).collect());
        Self { items, counts, names, columns: columns.to_vec() }
    }

    /// Call it before printing.
    pub fn write(&self, flags: &Flags, terminal: &Terminal) -> Result<()> {
        if let Some(file) = terminal.unless_interrupted(flags.output.as_ref()) {
            file.write(|output| match file.kind {
                Kind::Npy => Ok(match &self.counts {
                    None => Array1::from(self.items.clone()).write_npy(output),
                    Some(counts) => {
                        let rows = self.items.iter().zip(counts).map(|(&item, &count)| [item.into(), count]);
                        Array2::from(rows.collect::<Vec<[u64; 2]>>()).write_npy(output)
                    }
                }?),
                kind => {
                    let amounts = self.columns.iter().map(|(_, column)| match column.decimals {
                        _ if column.is_rounded() => Real,
                        0 => Whole,
                        decimals => Decimal(decimals),
                    });
                    let types = [Whole]
                        .into_iter()
                        .chain(self.names.as_ref().map(|_| Text))
                        .chain(self.counts.as_ref().map(|_| Whole))
                        .chain(amounts);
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
        let is_of_one_copy =
            |name: &str| self.counts.is_some() && self.columns.iter().any(|column| column.0 == name);
        let title = |name: &str| if is_of_one_copy(name) { format!("{name} each") } else { name.to_owned() };
        let header = self.header().into_iter().map(title).collect();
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
        ["item"]
            .into_iter()
            .chain(name)
            .chain(self.counts.as_ref().map(|_| "count"))
            .chain(self.columns.iter().map(|column| column.0))
            .collect()
    }

    fn rows(&self) -> impl Iterator<Item = Vec<String>> {
        self.items.iter().enumerate().map(|(at, &item)| {
            let name = self.names.as_ref().map(|names| names[at].to_owned());
            let amounts = self.columns.iter().map(|(_, column)| column.sum(&[item]).to_string());
            [item.to_string()]
                .into_iter()
                .chain(name)
                .chain(self.counts.as_ref().map(|counts| counts[at].to_string()))
                .chain(amounts)
                .collect()
        })
    }
}
