//! Finds money that leaves a company by wire, passes through two shell companies, and comes back.
//!
//! Run it with `cargo run --release --example payment_rings`.

use std::error::Error;
use std::fmt::Write;

use tutte::{
    Device, Graph, MatchGraph, MatchLabels, MatchOptions, Pattern, Tensor, count_matches, find_matches,
};
use tutte_io::{Format, ReadOptions, parse_graph};

/// Made-up payments. An account's name starts with its kind.
const PAYMENTS: &str = include_str!("data/payments.csv");
const KINDS: [&str; 3] = ["company", "shell", "person"];
const COMPANY: u32 = 0;
const SHELL: u32 = 1;

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", report(&Device::from_env()?)?);
    Ok(())
}

fn report(device: &Device) -> Result<String, Box<dyn Error>> {
    let mut options = ReadOptions::default();
    options.label_column = Some("method".to_owned());
    let data = parse_graph(PAYMENTS.as_bytes(), "payments.csv", Format::Edges, &options)?;
    let methods = data.edge_labels.ok_or("no methods")?;
    let kind_of = |account| (0..).zip(KINDS).find(|(_, kind)| data.ids.name(account).starts_with(kind));
    let kinds = (0..data.ids.len()).map(|account| Some(kind_of(account)?.0));
    let kinds: Vec<u32> = kinds.collect::<Option<_>>().ok_or("an account of no known kind")?;

    // Edge labels travel as the graph's weights.
    let edges = Tensor::from_shape(device, &[data.edges.len(), 2], data.edges.as_flattened())?.transposed();
    let graph = Graph::from_weighted_edges(&edges, &Tensor::from_slice(device, methods.labels())?, None)?;
    let labels = MatchLabels::default().vertices(&Tensor::from_slice(device, &kinds)?).edges_from_weights();
    let graph = MatchGraph::directed(&graph, &labels)?;

    // Any ring of three could start at each of its accounts, so count each once.
    let ring = Pattern::directed(3, &[[0, 1], [1, 2], [2, 0]])?;
    let once = MatchOptions::default().distinct(true);
    let mut text = format!("Rings of three accounts: {}\n", count_matches(&graph, &ring, &once)?.count);
    let through_shells = ring.vertex_labels([COMPANY, SHELL, SHELL])?;
    writeln!(text, "Through two shells: {}", count_matches(&graph, &through_shells, &once)?.count)?;

    // The way back may be by any method.
    let wire = methods.find("wire").ok_or("no wires")?;
    let wired = through_shells.edge_labels([Some(wire), Some(wire), None])?;
    let found = find_matches(&graph, &wired, &once)?.vertices.to_vec()?;
    let mut rings: Vec<[String; 3]> =
        found.as_chunks().0.iter().map(|ring| ring.map(|account| data.ids.name(account as usize))).collect();
    rings.sort();
    writeln!(text, "Of those, wired out and on: {}", rings.len())?;
    for [company, first, second] in rings {
        writeln!(text, "  {company} → {first} → {second} → {company}")?;
    }
    Ok(text)
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
