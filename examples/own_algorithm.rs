//! Writes an algorithm that Tutte lacks, widest paths: the heaviest lorry that can reach each place from the quay.
//!
//! Run it with `cargo run --release --example own_algorithm`.

use std::error::Error;
use std::fmt::Write;

use tutte::kernel::cubecl::{self, prelude::*};
use tutte::kernel::{Csr, EdgeOp, Frontier, advance, arg, graph_arg};
use tutte::{Device, Graph, Tensor};
use tutte_io::{Format, ReadOptions, parse_graph};

#[derive(CubeLaunch, CubeType)]
struct Widths {
    graph: Csr<u32>,
    /// The widest path to each vertex that is known so far.
    best: Array<Atomic<u32>>,
}

struct Widen;

#[cube]
impl EdgeOp for Widen {
    type State = Widths;

    /// A path is as wide as its narrowest edge. A target whose path widens must pass that on.
    fn visit(state: &mut Widths, source: u32, target: u32, edge: u32) -> bool {
        let width = min(state.best[source as usize].load(), state.graph.weight(edge));
        state.best[target as usize].fetch_max(width) < width
    }
}

/// The width of the widest path to each vertex from any of `sources`, or 0 if there is none.
fn widest_paths(graph: &Graph, sources: &Tensor<u32>) -> tutte::Result<Tensor<u32>> {
    let best = Tensor::zeros(graph.device(), &[graph.vertex_count()])?.scatter(0, sources, u32::MAX)?;
    let mut frontier = Frontier::new(graph, sources)?;
    while !frontier.is_empty()? {
        advance::<Widen>(graph, &mut frontier, WidthsLaunch::new(graph_arg(graph)?, arg(&best)))?;
    }
    Ok(best)
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", report(&Device::from_env()?)?);
    Ok(())
}

fn report(device: &Device) -> Result<String, Box<dyn Error>> {
    let mut options = ReadOptions::default();
    (options.undirected, options.weight_column) = (true, Some("tonnes".to_owned()));
    let roads = parse_graph(include_str!("data/roads.csv").as_bytes(), "roads.csv", Format::Edges, &options)?;
    let quay = roads.ids.find("Quay").ok_or("no quay")?;

    let tonnes = widest_paths(&roads.to_graph(device)?, &Tensor::from_slice(device, &[quay as u32])?)?;
    let mut text = String::new();
    for (place, tonnes) in tonnes.to_vec()?.into_iter().enumerate().filter(|&(place, _)| place != quay) {
        let limit = if tonnes == 0 { "no road".to_owned() } else { format!("{tonnes} t") };
        writeln!(text, "{:<7} {limit}", roads.ids.name(place))?;
    }
    Ok(text)
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
