//! Files of graphs and maps, and those that say more about a graph's vertices.

use std::path::PathBuf;

use pyo3::prelude::*;
use tutte_io::{GraphData, Ids, Infinite, Labelling, Places, ReadOptions, Weights};

use super::TableKeywords;
use crate::call::run;
use crate::error::{Failure, Result};
use crate::names::choose;
use crate::value::{Value, host, optional, plain, record, vector};

/// Each item's number among the names, or −1.
fn labels(labelling: &Labelling) -> Value {
    let codes = labelling.labels().iter().map(|&code| code as i32).collect();
    record!(codes: vector(codes), names: plain(labelling.names().map(str::to_owned).collect::<Vec<_>>()))
}

fn pairs(pairs: Vec<[u32; 2]>) -> Value {
    host(&[pairs.len(), 2], pairs.into_flattened())
}

pub fn graph_value(data: GraphData) -> Value {
    let names = || plain((0..data.ids.len()).map(|vertex| data.ids.name(vertex)).collect::<Vec<_>>());
    let weights = data.weights.map(|weights| match weights {
        Weights::U32(all) => vector(all),
        Weights::I64(all) => vector(all),
        other => vector(other.into_reals()),
    });
    record!(
        ids: data.ids.wholes().map_or_else(names, vector),
        edges: pairs(data.edges),
        weights: optional(weights),
        labels: optional(data.labels.as_ref().map(labels)),
        edge_labels: optional(data.edge_labels.as_ref().map(labels)),
        notes: plain(data.notes),
    )
}

/// `columns` are those of the source, the target, the weight, the label and the one-way flag.
#[pyfunction]
pub fn read_graph(
    py: Python<'_>,
    path: PathBuf,
    columns: [Option<String>; 5],
    undirected: bool,
    unweighted: bool,
    negative_weights: bool,
    infinite: &str,
    table: TableKeywords,
) -> Result<Py<PyAny>> {
    let (mut options, (table, format)) = (ReadOptions::default(), table.parse()?);
    options.table = table;
    [
        options.source_column,
        options.target_column,
        options.weight_column,
        options.label_column,
        options.oneway_column,
    ] = columns;
    (options.undirected, options.unweighted, options.negative_weights) =
        (undirected, unweighted, negative_weights);
    options.infinite = choose("infinite", infinite, &[Infinite::Refused, Infinite::NoEdge])?;
    run(py, move || Ok(graph_value(tutte_io::read_graph(&path, format, &options)?)))
}

/// Whether each cell is open.
#[pyfunction]
pub fn read_map(py: Python<'_>, path: PathBuf) -> Result<Py<PyAny>> {
    run(py, move || {
        let map = tutte_io::read_map(&path)?;
        Ok(host(&[map.height(), map.width()], map.open().to_vec()))
    })
}

/// Reads `vertices`, `pairs`, `coordinates`, `labels` or `seeds` for the vertices of these names.
#[pyfunction]
pub fn read_places(
    py: Python<'_>,
    path: PathBuf,
    what: String,
    names: Vec<String>,
    table: TableKeywords,
) -> Result<Py<PyAny>> {
    let options = table.of_table()?;
    run(py, move || {
        let ids = Ids::from_names(names.iter().map(String::as_str))?;
        macro_rules! noted {
            ($read:ident($places:expr), $answer:expr) => {{
                let noted = tutte_io::$read(&path, $places, &options)?;
                Ok(record!(data: Some(noted.data).map($answer).expect("it is some"), notes: plain(noted.notes)))
            }};
        }
        match &*what {
            "vertices" => noted!(read_vertices(Places::Graph(&ids)), vector),
            "pairs" => noted!(read_pairs(Places::Graph(&ids)), pairs),
            "labels" => noted!(read_labels(&ids), |found| labels(&found)),
            "coordinates" => noted!(read_coordinates(&ids), |found| {
                record!(points: host(&[found.points.len(), 2], found.points.into_flattened()), lon_lat: plain(found.lon_lat))
            }),
            "seeds" => noted!(read_seeds(&ids), |found| {
                let (vertices, weights): (Vec<_>, Vec<_>) = found.seeds.into_iter().unzip();
                record!(vertices: vector(vertices), weights: vector(weights), sets: optional(found.sets.as_ref().map(labels)))
            }),
            _ => Err(Failure::value(format!("there is no reader of {what}"))),
        }
    })
}
