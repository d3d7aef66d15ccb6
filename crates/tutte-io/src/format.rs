//! The graph formats, by name and by extension.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, ErrorKind, Fault, Result};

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

const FORMATS: [(Format, &str, &[&str]); 8] = [
    (Format::Edges, "edges", &["txt", "csv", "tsv", "e", "edges"]),
    (Format::MatrixMarket, "mtx", &["mtx"]),
    (Format::Dimacs, "dimacs", &["gr"]),
    (Format::Metis, "metis", &["graph", "mgraph"]),
    (Format::Labelled, "labelled", &[]),
    (Format::Lad, "lad", &["lad"]),
    (Format::Map, "map", &["map"]),
    (Format::Parquet, "parquet", &["parquet"]),
];

fn names() -> String {
    FORMATS.map(|(_, name, _)| name).join(", ")
}

/// A name's extension in lower case, looking past `.gz`.
pub(crate) fn extension(name: &str) -> String {
    let name = name.to_lowercase();
    let unpacked = Path::new(name.strip_suffix(".gz").unwrap_or(&name));
    unpacked.extension().unwrap_or_default().to_string_lossy().into_owned()
}

impl Format {
    /// Whether it is a table, in which options can choose columns.
    pub fn has_columns(self) -> bool {
        matches!(self, Self::Edges | Self::Parquet)
    }

    /// The format that a file's extension stands for. Standard input, `-`, is an edge list.
    pub fn of_path(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy();
        let extension = extension(&name);
        let known = FORMATS.iter().find(|(_, _, extensions)| extensions.contains(&extension.as_str()));
        known.map(|(format, ..)| *format).or((name == "-").then_some(Self::Edges)).ok_or_else(|| {
            let cause = format!("the extension does not say the format; name one with --format: {}", names());
            Fault(ErrorKind::Format, cause).at(&name, None)
        })
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = FORMATS.iter().find(|(_, known, _)| known.eq_ignore_ascii_case(name));
        let unknown =
            || Fault(ErrorKind::Format, format!("the graph formats are {}", names())).at(name, None);
        known.map(|(format, ..)| *format).ok_or_else(unknown)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(FORMATS.iter().find(|(format, ..)| format == self).map_or("", |(_, name, _)| name))
    }
}
