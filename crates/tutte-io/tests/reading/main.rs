//! Files as people save them give the clean file's graph; bad ones give the line and the cause.

mod any_bytes;
mod binary;
mod costs;
mod direction;
mod edges;
mod files;
mod formats;
mod ids;
mod items;
mod keys;
mod labels;
mod layout;
mod limits;
mod parts;
mod places;
mod properties;
mod roles;
mod saved;
mod sets;
mod stored;
mod tables;
mod totals;

use tutte_io::{ErrorKind, Format, GraphData, ReadOptions, Result, parse_graph};

fn options(change: impl FnOnce(&mut ReadOptions)) -> ReadOptions {
    let mut options = ReadOptions::default();
    change(&mut options);
    options
}

fn parse_with(text: impl AsRef<[u8]>, format: Format, options: &ReadOptions) -> Result<GraphData> {
    parse_graph(text.as_ref(), "input", format, options)
}

fn parse(text: impl AsRef<[u8]>, format: Format) -> Result<GraphData> {
    parse_with(text, format, &ReadOptions::default())
}

/// An edge list in a `.csv` file.
fn csv_edges(text: &str, change: impl FnOnce(&mut ReadOptions)) -> Result<GraphData> {
    parse_graph(text.as_bytes(), "g.csv", Format::Edges, &options(change))
}

/// One of the files that `files/make.py` writes.
fn fixture(name: &str) -> std::path::PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/reading/files", name].iter().collect()
}

fn some(text: &str) -> Option<String> {
    Some(text.to_owned())
}

/// The edges as `from>to:weight`, in order.
#[track_caller]
fn shown(graph: Result<GraphData>) -> String {
    let graph = graph.unwrap();
    let weights = graph.weights.clone().map(|weights| weights.into_reals());
    let edges = graph.edges.iter().enumerate().map(|(edge, ends)| {
        let [from, to] = ends.map(|end| graph.ids.name(end as usize));
        format!(
            "{from}>{to}{}",
            weights.as_ref().map_or(String::new(), |weights| format!(":{}", weights[edge]))
        )
    });
    edges.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(read: Result<T>, kind: ErrorKind, line: u64, words: &str) {
    let error = read.unwrap_err();
    assert!(
        error.kind == kind && error.line.unwrap_or(0) == line && error.cause.contains(words),
        "{error:?}"
    );
}
