//! Files of graphs, maps, costs, items and tables, to and from host arrays. This crate knows no device.
//!
//! ```
//! use tutte_io::{Format, ReadOptions, parse_graph};
//!
//! let text = "From;To;Cost\r\nZürich;Bern;1,5\r\n";
//! let graph = parse_graph(text.as_bytes(), "trains.csv", Format::Edges, &ReadOptions::default())?;
//! assert_eq!(graph.edges, [[0, 1]]);
//! assert_eq!(graph.ids.name(0), "Zürich");
//! assert_eq!(graph.weights.unwrap().into_reals(), [1.5]);
//! # Ok::<(), tutte_io::Error>(())
//! ```

mod columnar;
mod costs;
mod edges;
mod error;
mod format;
mod formats;
mod graph;
mod ids;
mod items;
mod labelling;
mod line;
mod map;
mod number;
mod options;
mod places;
mod records;
mod sets;
mod source;
mod table;
mod text;
mod weights;
mod write;

use std::io::Read;
use std::path::Path;

pub use columnar::{CellType, ParquetWriter};
pub use costs::{CostData, CostFormat, CostOptions, CostValues, MAX_COSTS, parse_costs, read_costs};
pub use error::{Error, ErrorKind, Result};
pub use format::Format;
pub use formats::inline::parse_inline;
pub use graph::{GraphData, MAX_EDGES, MAX_VERTICES};
pub use ids::Ids;
pub use items::{Amount, ItemData, ItemFormat, ItemOptions, MAX_ITEMS, Scaled, parse_items, read_items};
pub use labelling::Labelling;
pub use map::{MAX_CELLS, Map, parse_map, read_map};
pub use options::{DecimalMark, ReadOptions};
pub use places::{
    MAX_LISTED, Noted, Places, Positions, SeedData, read_coordinates, read_labels, read_pairs, read_seeds,
    read_vertices,
};
pub use records::{
    JoinedColumns, JoinedWriter, KeyWords, MAX_TABLE_ROWS, Table, TableFormat, TableKeys, TableOptions,
    key_words, parse_table, read_table,
};
pub use sets::{MAX_COORDINATES, SetData, SetFormat, SetOptions, parse_sets, read_sets};
pub use source::MAX_TABLE_BYTES;
pub use table::{MAX_COLUMNS, MAX_ROW_CELLS};
pub use text::MAX_LINE_BYTES;
pub use weights::Weights;
pub use write::{Layout, write_graph};

use crate::error::Fault;
use crate::ids::Listed;
use crate::text::Text;

/// Reads a graph file. Without a `format` its extension decides. `.gz` is unpacked, `-` is standard
/// input, and a `.v` file beside a `.e` file lists the vertices.
pub fn read_graph(path: &Path, format: Option<Format>, options: &ReadOptions) -> Result<GraphData> {
    let (input, name, format) = format::GRAPH_FORMATS.open(path, format)?;
    let listed = if format == Format::Edges { edges::vertices_beside(path)? } else { None };
    read(input, &name, format, listed, options)
}

/// Reads a graph from Parquet, UTF-8 text, or UTF-16 with a byte-order mark. Errors call it `name`.
pub fn parse_graph(input: impl Read, name: &str, format: Format, options: &ReadOptions) -> Result<GraphData> {
    read(input, name, format, None, options)
}

fn read(
    mut input: impl Read,
    name: &str,
    format: Format,
    listed: Option<Listed>,
    options: &ReadOptions,
) -> Result<GraphData> {
    if !format.has_columns() && options.names_columns() {
        let cause = format!("options about columns and cells do not apply to `{format}`");
        return Err(Fault(ErrorKind::Format, cause).at(name, None));
    }
    let mut text = Text::new(&mut input, name);
    let mut graph = match format {
        Format::Edges => edges::read(&mut text, listed, options),
        Format::Parquet => {
            drop(text);
            columnar::edges::read(input, options).map_err(|fault| fault.at(name, None))
        }
        Format::MatrixMarket => formats::matrix_market::read(&mut text, options),
        Format::Dimacs => formats::dimacs::read(&mut text, options),
        Format::Metis => formats::metis::read(&mut text, options),
        Format::Labelled => formats::labelled::read(&mut text),
        Format::Lad => formats::lad::read(&mut text),
        Format::Map => map::read(&mut text)?.to_graph(options).map_err(|fault| fault.at(&text.name, None)),
    }?;
    if options.undirected {
        graph.mirror().map_err(|fault| fault.at(name, None))?;
    }
    Ok(graph)
}
