//! A graph as Tutte stores it, in Parquet or Arrow IPC: a row for each vertex, in the graph's order, with lists of
//! its edges. Reading it looks no id up, and so runs near the disk's speed.
//! `docs/stored-graphs.md` has the layout.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::UInt32Type;
use arrow_array::{
    Array, ArrayRef, Float64Array, Int64Array, LargeListArray, LargeStringArray, RecordBatch, UInt32Array,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::columnar::io_error;
use crate::error::{Fault, Result};
use crate::ids::Id;
use crate::memory::{parts_of, zeroed};
use crate::table::{Batch, Cell, Cells, Lines, Origin, Table};
use crate::{GraphData, Ids, Labelling, MAX_EDGES, ReadOptions, Weights, edges};

/// The version of the layout that [`store_graph`] writes. Every earlier one is read too.
pub const STORED_GRAPH_VERSION: u64 = 1;
pub(crate) const KEY: &str = "tutte.graph";
/// A batch, which is also a row group, ends after about so many edges and vertices. One core reads each.
const BATCH_ITEMS: usize = 1 << 20;

/// The files that a graph can be stored in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// Apache Parquet, which is smaller.
    Parquet,
    /// Arrow IPC, which opens faster.
    Arrow,
}

/// Writes a graph so that [`read_graph`](crate::read_graph) gives it back with its ids, its vertices in their order,
/// its weights, its labels and its direction. Its edges come back grouped by their source.
pub fn store_graph(output: impl Write + Send, storage: Storage, graph: &GraphData) -> io::Result<()> {
    let adjacency = Adjacency::of(graph);
    let mut batches = adjacency.cuts().map(|vertices| adjacency.batch(vertices).map_err(io_error));
    let first = batches.next().unwrap_or_else(|| adjacency.batch(0..0).map_err(io_error))?;
    let (schema, mut batches) = (first.schema(), [Ok(first)].into_iter().chain(batches));
    match storage {
        Storage::Arrow => {
            let mut writer = arrow_ipc::writer::FileWriter::try_new(output, &schema).map_err(io_error)?;
            batches.try_for_each(|batch| writer.write(&batch?).map_err(io_error))?;
            writer.into_inner().map_err(io_error)?.flush()
        }
        Storage::Parquet => {
            let properties = WriterProperties::builder()
                .set_compression(Compression::SNAPPY)
                .set_dictionary_enabled(false);
            let mut writer =
                ArrowWriter::try_new(output, schema, Some(properties.build())).map_err(io_error)?;
            batches.try_for_each(|batch| {
                writer.write(&batch?).and_then(|()| writer.flush()).map_err(io_error)
            })?;
            writer.into_inner().map_err(io_error)?.flush()
        }
    }
}

/// A graph's edges, grouped by their source.
struct Adjacency<'a> {
    graph: &'a GraphData,
    offsets: Vec<usize>,
    order: Vec<u32>,
    has_whole_ids: bool,
}

impl<'a> Adjacency<'a> {
    fn of(graph: &'a GraphData) -> Self {
        let mut keys: Vec<u64> = graph
            .edges
            .par_iter()
            .enumerate()
            .map(|(edge, [from, _])| u64::from(*from) << 32 | edge as u64)
            .collect();
        keys.par_sort_unstable();
        let start = |vertex: usize| keys.partition_point(|&key| key >> 32 < vertex as u64);
        Self {
            graph,
            offsets: (0..graph.ids.len() + 1).into_par_iter().map(start).collect(),
            order: keys.par_iter().map(|&key| key as u32).collect(),
            has_whole_ids: (0..graph.ids.len()).all(|vertex| matches!(graph.ids.id(vertex), Id::Whole(_))),
        }
    }

    /// The vertices of each batch.
    fn cuts(&self) -> impl Iterator<Item = Range<usize>> {
        let (mut start, vertices) = (0, self.graph.ids.len());
        std::iter::from_fn(move || {
            let is_full = |&end: &usize| {
                end == vertices || end - start + self.offsets[end] - self.offsets[start] >= BATCH_ITEMS
            };
            (start + 1..=vertices).find(is_full).map(|end| std::mem::replace(&mut start, end)..end)
        })
    }

    fn batch(&self, vertices: Range<usize>) -> Result<RecordBatch, arrow_schema::ArrowError> {
        let (graph, offsets) = (self.graph, &self.offsets[vertices.start..=vertices.end]);
        let edges = || self.order[offsets[0]..offsets[vertices.len()]].iter().map(|&edge| edge as usize);
        let offsets = OffsetBuffer::<i64>::from_lengths(offsets.windows(2).map(|ends| ends[1] - ends[0]));
        let lists = |values: ArrayRef, is_nullable: bool| -> ArrayRef {
            let item = Field::new_list_field(values.data_type().clone(), is_nullable);
            Arc::new(LargeListArray::new(Arc::new(item), offsets.clone(), values, None))
        };
        let ids = vertices.clone().map(|vertex| graph.ids.id(vertex));
        let ids: ArrayRef = match self.has_whole_ids {
            true => Arc::new(Int64Array::from_iter_values(
                ids.map(|id| if let Id::Whole(whole) = id { whole } else { 0 }),
            )),
            false => Arc::new(LargeStringArray::from_iter_values(ids.map(Id::into_text))),
        };
        let weights = graph.weights.as_ref().map(|weights| -> ArrayRef {
            match weights {
                Weights::U32(all) => Arc::new(UInt32Array::from_iter_values(edges().map(|edge| all[edge]))),
                Weights::I64(all) => Arc::new(Int64Array::from_iter_values(edges().map(|edge| all[edge]))),
                Weights::F64(all) => Arc::new(Float64Array::from_iter_values(edges().map(|edge| all[edge]))),
            }
        });
        let names = |labels: &Labelling, items: &mut dyn Iterator<Item = usize>| -> ArrayRef {
            Arc::new(items.map(|item| labels.name_of(item)).collect::<LargeStringArray>())
        };
        let columns = [
            ("id", Some(ids)),
            (
                "targets",
                Some(lists(
                    Arc::new(UInt32Array::from_iter_values(edges().map(|edge| graph.edges[edge][1]))),
                    false,
                )),
            ),
            ("weights", weights.map(|weights| lists(weights, false))),
            (
                "edge_labels",
                graph.edge_labels.as_ref().map(|labels| lists(names(labels, &mut edges()), true)),
            ),
            ("label", graph.labels.as_ref().map(|labels| names(labels, &mut vertices.clone()))),
        ];
        let field = |(name, values): (&str, Option<ArrayRef>)| {
            values.map(|values| (Field::new(name, values.data_type().clone(), name == "label"), values))
        };
        let (fields, arrays): (Vec<_>, Vec<_>) = columns.into_iter().filter_map(field).unzip();
        let notes = json!({
            "version": STORED_GRAPH_VERSION,
            "directed": graph.directed,
            "vertices": graph.ids.len(),
            "edges": graph.edges.len(),
        });
        RecordBatch::try_new(
            Arc::new(Schema::new(fields).with_metadata([(KEY.to_owned(), notes.to_string())])),
            arrays,
        )
    }
}

fn notes(table: &Table) -> Option<&str> {
    if let Origin::Typed(schema) = &table.origin {
        schema.metadata().get(KEY).map(String::as_str)
    } else {
        None
    }
}

/// Whether a table is a stored graph, or was one before another program dropped its metadata.
pub(crate) fn is_stored(table: &Table) -> bool {
    let has_lists =
        |batch: &Batch| matches!(&batch.cells, Cells::ByColumn(arrays) if arrays[1].data_type().is_nested());
    table.names.starts_with(&["id", "targets"].map(String::from))
        && (notes(table).is_some() || table.batches.iter().any(has_lists))
        || notes(table).is_some_and(|notes| version(notes) > STORED_GRAPH_VERSION)
}

fn version(notes: &str) -> u64 {
    serde_json::from_str::<Value>(notes).ok().and_then(|notes| notes["version"].as_u64()).unwrap_or(0)
}

fn changed(what: &str) -> Fault {
    Fault::malformed(format!("this stored graph is damaged or was changed: {what}; convert its source again"))
}

/// The edges in these rows, if they are sound.
pub(crate) fn edge_count(table: &Table) -> usize {
    let targets = (table.width > 1).then(|| lists(table, 1).ok()).flatten();
    targets.iter().flatten().map(|(_, values)| values.len()).sum()
}

pub(crate) fn read(table: &Table, options: &ReadOptions) -> Result<GraphData> {
    read_rows(table, table, edge_count(table), options)
}

/// Reads some rows of a graph that has so many edges in `all`. The first column of `vertices` has all its ids.
pub(crate) fn read_rows(
    table: &Table,
    vertices: &Table,
    all: usize,
    options: &ReadOptions,
) -> Result<GraphData> {
    let in_file = |fault| table.fault(fault);
    let text = notes(table).ok_or_else(|| in_file(changed("it lacks its metadata")))?;
    let notes: Value = serde_json::from_str(text).unwrap_or_default();
    if version(text) > STORED_GRAPH_VERSION {
        let cause = format!(
            "its version is {}, and this Tutte reads up to {STORED_GRAPH_VERSION}; use a newer one",
            version(text)
        );
        return Err(in_file(Fault::format(cause)));
    } else if options.names_columns() {
        return Err(in_file(Fault::format(
            "options about columns and cells do not apply to a stored graph, whose weights and labels are settled",
        )));
    }
    let column = |name: &str| table.names.iter().position(|own| own == name);
    let targets = lists(table, 1).map_err(in_file)?;
    let directed = notes["directed"].as_bool().filter(|_| {
        notes["vertices"] == vertices.rows() && notes["edges"] == all && edge_count(table) <= 2 * MAX_EDGES
    });
    let directed = directed.ok_or_else(|| in_file(changed("it has other sizes than its metadata")))?;
    let mut graph = GraphData {
        edges: edges_of(table, &targets, vertices.rows()).map_err(in_file)?,
        directed,
        ..GraphData::new(ids(vertices).map_err(in_file)?, false)
    };
    // A list's values as a table of one column.
    let values = |name: &str| {
        let Some(at) = column(name) else { return Ok(None) };
        let own = lists(table, at).map_err(in_file)?;
        if !own.par_iter().zip(&targets).all(|(own, targets)| own.0.lengths().eq(targets.0.lengths())) {
            return Err(in_file(changed("a vertex's lists differ in length")));
        }
        let batch = |(_, values): (_, ArrayRef)| Batch {
            start: 0,
            rows: values.len(),
            cells: Cells::ByColumn(vec![values]),
            lines: Lines::default(),
        };
        Ok(Some(Table::new(
            &table.file,
            None,
            1,
            own.into_iter().map(batch).collect(),
            Origin::Fields,
            &Default::default(),
        )))
    };
    if !options.unweighted {
        graph.weights = values("weights")?.map(|weights| edges::weights(&weights, 0, options)).transpose()?;
    }
    graph.edge_labels = values("edge_labels")?.map(|labels| labelling(&labels, 0));
    graph.labels = column("label").map(|column| labelling(table, column));
    Ok(graph)
}

/// Each batch's lists in a column: their offsets, and their values end to end.
fn lists(table: &Table, column: usize) -> Result<Vec<(OffsetBuffer<i64>, ArrayRef)>, Fault> {
    let of_batch = |batch: &Batch| {
        let Cells::ByColumn(arrays) = &batch.cells else { return None };
        let lists = arrays[column].as_list_opt::<i64>().filter(|lists| lists.null_count() == 0)?;
        let (first, last) = (lists.offsets()[0] as usize, lists.offsets()[lists.len()] as usize);
        Some((lists.offsets().clone(), lists.values().slice(first, last - first)))
    };
    table
        .batches
        .iter()
        .map(of_batch)
        .collect::<Option<_>>()
        .ok_or_else(|| changed("a column is not of lists"))
}

fn edges_of(
    table: &Table,
    targets: &[(OffsetBuffer<i64>, ArrayRef)],
    vertices: usize,
) -> Result<Vec<[u32; 2]>, Fault> {
    let lengths = || targets.iter().map(|(_, values)| values.len());
    let mut edges = zeroed(lengths().sum());
    let each = parts_of(&mut edges, lengths()).into_par_iter().zip(targets).zip(&table.batches);
    let is_sound = each.all(|((edges, (offsets, values)), batch)| {
        let Some(values) = values.as_primitive_opt::<UInt32Type>().filter(|values| values.null_count() == 0)
        else {
            return false;
        };
        let mut each = edges.iter_mut().zip(values.values());
        for (from, degree) in ((table.rows_before.unwrap_or(0) + batch.start) as u32..).zip(offsets.lengths())
        {
            each.by_ref().take(degree).for_each(|(edge, &to)| *edge = [from, to]);
        }
        values.values().iter().max().is_none_or(|&greatest| (greatest as usize) < vertices)
    });
    if is_sound { Ok(edges) } else { Err(changed("a target is not a row")) }
}

fn ids(table: &Table) -> Result<Ids, Fault> {
    let plain = Table { options: Arc::default(), ..table.clone() };
    let (views, mut is_sound) = (plain.views(&[0]), true);
    let id = |cell| match cell {
        Cell::Whole(whole) => Some(Id::Whole(whole)),
        Cell::Text(text) => Some(Id::of_text(text)),
        _ => None,
    };
    let ids = Ids::listed(views.iter().flat_map(|view| view.cells()).filter_map(|cell| {
        id(cell).or_else(|| {
            is_sound = false;
            None
        })
    }))?;
    if is_sound { Ok(ids) } else { Err(changed("a vertex has no id")) }
}

fn labelling(table: &Table, column: usize) -> Labelling {
    let (mut labels, plain) = (Labelling::default(), Table { options: Arc::default(), ..table.clone() });
    plain.views(&[column]).iter().flat_map(|view| view.cells()).for_each(|cell| labels.push(&cell.text()));
    labels
}
