//! Files of graphs, maps, costs, items and tables, to and from host arrays. Only the feature `tutte`,
//! which is on by default, knows of a device: it puts a graph on one, and lets the members of a team each read a part of a file.
//!
//! A file gives what its author meant, or an [`Error`] that names the cause and the option that settles it. Every
//! table takes one path: its bytes are unpacked and decoded, become typed columns, and each column is given a role.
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

#![cfg_attr(
    not(feature = "tutte"),
    allow(dead_code, unused_imports, reason = "only a team reads parts of files")
)]

mod columnar;
mod costs;
mod edges;
mod error;
mod format;
mod formats;
mod graph;
mod ids;
mod items;
mod join;
mod labelling;
mod line;
mod map;
mod memory;
mod number;
mod options;
#[cfg(feature = "tutte")]
mod parts;
mod places;
mod roles;
mod sets;
mod source;
mod stored;
mod table;
mod text;
#[cfg(feature = "tutte")]
mod upload;
mod weights;
mod write;

use std::io::Read;
use std::path::Path;

#[cfg(feature = "frame")]
pub use columnar::frame;
pub use columnar::{CellType, ParquetWriter};
pub use costs::{
    CostData, CostFormat, CostOptions, CostValues, MAX_COSTS, parse_costs, read_costs, read_demand,
    read_supply,
};
pub use error::{Error, ErrorKind, Result};
pub use format::{Format, TableFormat};
pub use formats::inline::parse_inline;
pub use graph::{GraphData, Infinite, MAX_EDGES, MAX_VERTICES, ReadOptions};
pub use ids::Ids;
pub use items::{Amount, ItemData, ItemFormat, ItemOptions, MAX_ITEMS, Scaled, parse_items, read_items};
pub use join::{JoinedColumns, JoinedWriter, KeyWords, MAX_TABLE_ROWS, key_words, parse_table, read_table};
pub use labelling::Labelling;
pub use map::{MAX_CELLS, Map, parse_map, read_map};
pub use options::{Compare, DecimalMark, Encoding, TableOptions};
#[cfg(feature = "tutte")]
pub use parts::{key_words_in, read_graph_part, read_table_part};
pub use places::{
    MAX_LISTED, Noted, Places, Positions, SeedData, read_coordinates, read_labels, read_pairs, read_seeds,
    read_vertices,
};
pub use sets::{MAX_COORDINATES, SetData, SetFormat, SetOptions, parse_sets, read_sets};
pub use source::MAX_TABLE_BYTES;
pub use stored::{STORED_GRAPH_VERSION, Storage, store_graph};
pub use table::{MAX_COLUMNS, MAX_ROW_CELLS, Table};
pub use text::MAX_LINE_BYTES;
pub use weights::Weights;
pub use write::{Layout, write_graph};

use crate::error::Fault;
use crate::source::Input;
use crate::text::Text;

/// Reads a graph file. Without a `format` its extension decides. A packed file is unpacked, a folder of Parquet files is one table, `-` is standard
/// input, and a `.v` file beside a `.e` file lists the vertices.
pub fn read_graph(path: &Path, format: Option<Format>, options: &ReadOptions) -> Result<GraphData> {
    let input = Input::open(path)?;
    let format = format::GRAPH_FORMATS.choose(format, Format::Edges, &input, options)?;
    read(input, format, Some(path), options)
}

/// Reads a graph from the bytes of a file. Errors call it `name`, whose extension says an edge list's
/// [`TableFormat`] unless the options do.
pub fn parse_graph(input: impl Read, name: &str, format: Format, options: &ReadOptions) -> Result<GraphData> {
    read(Input::new(input, name), format, None, options)
}

fn read(input: Input<'_>, format: Format, path: Option<&Path>, options: &ReadOptions) -> Result<GraphData> {
    let name = input.name.clone();
    let in_file = |fault: Fault| fault.at(&name, None);
    if !format.has_columns() && options.names_columns() {
        return Err(in_file(Fault::format(format!(
            "options about columns and cells do not apply to `{format}`"
        ))));
    }
    let text = |input| Text::new(input, options);
    let graph = match format {
        Format::Edges => edges::read(input, path, options),
        Format::GraphMl => formats::graphml::read(input, options),
        Format::Tntp => formats::tntp::read(&mut text(input), options),
        Format::MatrixMarket => formats::matrix_market::read(&mut text(input), options),
        Format::Dimacs => formats::dimacs::read(&mut text(input), options),
        Format::Metis => formats::metis::read(&mut text(input), options),
        Format::Labelled => formats::labelled::read(&mut text(input)),
        Format::Lad => formats::lad::read(&mut text(input)),
        Format::Map => map::read(&mut text(input))?.to_graph(options).map_err(in_file),
    }?;
    graph.finished(options).map_err(in_file)
}
