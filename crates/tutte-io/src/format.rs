//! Formats, by name and by extension.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, ErrorKind, Fault, Result};
use crate::source;

/// A format of graph files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `from to [weight]` on each line, or a table with a header.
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
    /// An edge list in Apache Parquet.
    Parquet,
}

/// A name's extension in lower case, looking past `.gz`.
pub(crate) fn extension(name: &str) -> String {
    let name = name.to_lowercase();
    let unpacked = Path::new(name.strip_suffix(".gz").unwrap_or(&name));
    unpacked.extension().unwrap_or_default().to_string_lossy().into_owned()
}

/// The formats of one kind of file. Each has a name and its extensions, among which `-` is standard input.
pub(crate) struct Formats<F: 'static>(pub &'static [(F, &'static str, &'static [&'static str])]);

impl<F: Copy> Formats<F> {
    pub fn named(&self, name: &str) -> Result<F> {
        let known = self.0.iter().find(|(_, known, _)| known.eq_ignore_ascii_case(name));
        known.map(|&(format, ..)| format).ok_or_else(|| self.refusal("the formats are", name))
    }

    pub fn of_path(&self, path: &Path) -> Result<F> {
        let name = path.to_string_lossy();
        let extension = if name == "-" { "-".to_owned() } else { extension(&name) };
        let known = self.0.iter().find(|(_, _, extensions)| extensions.contains(&extension.as_str()));
        let cause = "the extension does not say the format; name one with --format:";
        known.map(|&(format, ..)| format).ok_or_else(|| self.refusal(cause, &name))
    }

    /// A file's bytes and name, and the format that was `stated` or else that of its extension.
    pub fn open(&self, path: &Path, stated: Option<F>) -> Result<(Box<dyn Read>, String, F)> {
        let (input, name) = source::open(path)?;
        Ok((input, name, stated.map_or_else(|| self.of_path(path), Ok)?))
    }

    fn refusal(&self, cause: &str, file: &str) -> Error {
        let names: Vec<_> = self.0.iter().map(|&(_, name, _)| name).collect();
        Fault(ErrorKind::Format, format!("{cause} {}", names.join(", "))).at(file, None)
    }
}

pub(crate) const GRAPH_FORMATS: Formats<Format> = Formats(&[
    (Format::Edges, "edges", &["txt", "csv", "tsv", "e", "edges", "-"]),
    (Format::MatrixMarket, "mtx", &["mtx"]),
    (Format::Dimacs, "dimacs", &["gr"]),
    (Format::Metis, "metis", &["graph", "mgraph"]),
    (Format::Labelled, "labelled", &[]),
    (Format::Lad, "lad", &["lad"]),
    (Format::Map, "map", &["map"]),
    (Format::Parquet, "parquet", &["parquet"]),
]);

impl Format {
    /// Whether it is a table, in which options can choose columns.
    pub fn has_columns(self) -> bool {
        matches!(self, Self::Edges | Self::Parquet)
    }

    /// The format that a file's extension stands for. Standard input, `-`, is an edge list.
    pub fn of_path(path: &Path) -> Result<Self> {
        GRAPH_FORMATS.of_path(path)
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
