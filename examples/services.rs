//! Finds the services that a system leans on most, from who publishes and who reads each topic.
//!
//! Run it with `cargo run --release --example services`.

use std::error::Error;
use std::fmt::Write;

use tutte::{
    Device, Graph, JoinKeys, JoinKind, JoinOptions, PageRankOptions, Tensor, gather_rows, join, pagerank,
};

const PUBLISHES: &str = include_str!("data/publishes.csv");
const SUBSCRIBES: &str = include_str!("data/subscribes.csv");

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", report(&Device::from_env()?)?);
    Ok(())
}

/// A table's services and topics, as their places in `names`.
fn read(
    device: &Device,
    text: &str,
    names: &mut [Vec<String>; 2],
) -> Result<[Tensor<u32>; 2], Box<dyn Error>> {
    let mut columns = [Vec::new(), Vec::new()];
    for row in csv::Reader::from_reader(text.as_bytes()).records() {
        for ((cell, known), column) in row?.iter().zip(&mut *names).zip(&mut columns) {
            let number = known.iter().position(|name| name == cell).unwrap_or(known.len());
            known.extend((number == known.len()).then(|| cell.to_owned()));
            column.push(number as u32);
        }
    }
    Ok([Tensor::from_slice(device, &columns[0])?, Tensor::from_slice(device, &columns[1])?])
}

fn report(device: &Device) -> Result<String, Box<dyn Error>> {
    let mut names = [Vec::new(), Vec::new()];
    let [publishers, published] = read(device, PUBLISHES, &mut names)?;
    let [readers, wanted] = read(device, SUBSCRIBES, &mut names)?;
    let ([services, topics], keys) = (names, [JoinKeys::new(&wanted)?, JoinKeys::new(&published)?]);

    // Each pair of rows with one topic is an edge from a reader to a publisher.
    let pairs = join(&keys[0], &keys[1], &JoinOptions::default())?.rows;
    let ends = [
        gather_rows(&readers, &pairs.left, 0)?.to_vec()?,
        gather_rows(&publishers, &pairs.right, 0)?.to_vec()?,
    ];
    let edges = Tensor::from_shape(device, &[2, pairs.left.len()], &ends.concat())?;
    let graph = Graph::from_edges(&edges, Some(services.len()))?;
    let scores = pagerank(&graph, &PageRankOptions::default())?.scores.to_vec()?;
    let mut ranked: Vec<_> = services.iter().zip(scores).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));

    let mut text = format!("Over {} dependencies, the system leans on:\n", graph.edge_count());
    for (service, score) in &ranked[..4] {
        writeln!(text, "  {service:<10} {:4.1}%", 100.0 * score)?;
    }
    let lone = JoinOptions::default().kind(JoinKind::Anti);
    for (title, own, column) in [("Nothing publishes", 0, &wanted), ("Nothing reads", 1, &published)] {
        let rows = join(&keys[own], &keys[1 - own], &lone)?.rows.left;
        let found: Vec<_> =
            gather_rows(column, &rows, 0)?.to_vec()?.iter().map(|&topic| &*topics[topic as usize]).collect();
        writeln!(text, "{title}: {}", found.join(", "))?;
    }
    Ok(text)
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
