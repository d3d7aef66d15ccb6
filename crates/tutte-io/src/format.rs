//! Formats, by name and by extension.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::TableOptions;
use crate::error::{Error, Fault, Result};
use crate::source::{Input, extension};

/// A format of tables. Any table that any reader takes may be in any of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TableFormat {
    /// Text, with commas, semicolons, tabs, bars or spaces between the cells.
    Csv,
    /// Apache Parquet.
    Parquet,
    /// Arrow IPC, also called Feather.
    Arrow,
    /// An Excel workbook.
    Xlsx,
    /// A NumPy array.
    Npy,
    /// A NumPy archive of one array or, for a graph, a sparse matrix of SciPy's.
    Npz,
}

/// A format of graph files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A table of edges, in any [`TableFormat`].
    Edges,
    /// Matrix Market's coordinate format.
    MatrixMarket,
    /// The shortest-path and edge formats of the DIMACS challenges.
    Dimacs,
    /// METIS adjacency lists.
    Metis,
    /// `t n m`, `v id label degree`, `e u v`.
    Labelled,
    /// LAD adjacency lists.
    Lad,
    /// A Moving AI grid.
    Map,
    /// GraphML.
    GraphMl,
    /// A road network of the Transportation Networks collection.
    Tntp,
}

/// Formats, each with its name and its extensions, among which `-` is standard input.
pub(crate) struct Formats<F: 'static>(pub &'static [(F, &'static str, &'static [&'static str])]);

const TABLE_FORMATS: Formats<TableFormat> = Formats(&[
    (TableFormat::Csv, "csv", &["csv", "tsv", "txt", "-"]),
    (TableFormat::Parquet, "parquet", &["parquet", "pq"]),
    (TableFormat::Arrow, "arrow", &["arrow", "feather", "arrows", "ipc"]),
    (TableFormat::Xlsx, "xlsx", &["xlsx", "xlsm"]),
    (TableFormat::Npy, "npy", &["npy"]),
    (TableFormat::Npz, "npz", &["npz"]),
]);

pub(crate) const GRAPH_FORMATS: Formats<Format> = Formats(&[
    (Format::Edges, "edges", &["e", "edges", "edgelist", "ncol"]),
    (Format::MatrixMarket, "mtx", &["mtx"]),
    (Format::Dimacs, "dimacs", &["gr", "col", "clq"]),
    (Format::Metis, "metis", &["graph", "mgraph"]),
    (Format::Labelled, "labelled", &[]),
    (Format::Lad, "lad", &["lad"]),
    (Format::Map, "map", &["map"]),
    (Format::GraphMl, "graphml", &["graphml"]),
    (Format::Tntp, "tntp", &["tntp"]),
]);

impl<F: Copy> Formats<F> {
    /// The format with this name. A refusal lists the tables' formats too, since every reader takes them.
    pub fn named(&self, name: &str) -> Result<F> {
        let known = self.0.iter().find(|(_, known, _)| known.eq_ignore_ascii_case(name));
        known.map(|&(format, ..)| format).ok_or_else(|| self.refusal("the formats are", name))
    }

    fn of_extension(&self, extension: &str) -> Option<F> {
        self.0.iter().find(|(_, _, extensions)| extensions.contains(&extension)).map(|&(format, ..)| format)
    }

    /// The format that was `stated`, or else that of the extension. Any table is of the format `table`.
    pub fn choose(
        &self,
        stated: Option<F>,
        table: F,
        input: &Input<'_>,
        options: &TableOptions,
    ) -> Result<F> {
        let is_table = options.format.or(TableFormat::of_extension(&input.extension)).is_some();
        stated.or(is_table.then_some(table)).or(self.of_extension(&input.extension)).ok_or_else(|| {
            let flag = options.flag("format");
            let cause = match input.extension.as_str() {
                "" => format!("the name has no extension to say the format; name one with {flag}:"),
                other => format!(
                    ".{other:.20} is not a format that is read here; if it is one of these, say {flag}:"
                ),
            };
            self.refusal(&cause, &input.name)
        })
    }

    fn refusal(&self, cause: &str, file: &str) -> Error {
        let tables = TABLE_FORMATS.0.iter().map(|&(_, name, _)| name);
        let names: indexmap::IndexSet<_> = tables.chain(self.0.iter().map(|&(_, name, _)| name)).collect();
        Fault::format(format!("{cause} {}", Vec::from_iter(names).join(", "))).at(file, None)
    }
}

impl TableFormat {
    /// The format that a file's extension stands for. Standard input, `-`, is text.
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::of_extension(&extension(&path.to_string_lossy()))
    }

    pub(crate) fn of_extension(extension: &str) -> Option<Self> {
        TABLE_FORMATS.of_extension(extension)
    }

    /// The format of a file that is known to be a table. One with an unknown extension is text.
    pub(crate) fn of_table(input: &Input<'_>, options: &TableOptions) -> Self {
        options.format.or(Self::of_extension(&input.extension)).unwrap_or(Self::Csv)
    }

    /// The same for a file that may be anything, so an unknown extension is refused.
    pub(crate) fn of_file(input: &Input<'_>, options: &TableOptions) -> Result<Self> {
        TABLE_FORMATS.choose(None, Self::of_table(input, options), input, options)
    }
}

impl FromStr for TableFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        TABLE_FORMATS.named(name)
    }
}

impl Format {
    /// Whether it has columns, among which options can choose.
    pub fn has_columns(self) -> bool {
        matches!(self, Self::Edges | Self::GraphMl | Self::Tntp)
    }

    /// The format that a file's extension stands for. Standard input, `-`, is an edge list.
    pub fn of_path(path: &Path) -> Option<Self> {
        let own = || GRAPH_FORMATS.of_extension(&extension(&path.to_string_lossy()));
        TableFormat::of_path(path).map(|_| Self::Edges).or_else(own)
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        GRAPH_FORMATS.named(name)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            GRAPH_FORMATS.0.iter().find(|(format, ..)| format == self).map_or("", |(_, name, _)| name),
        )
    }
}
