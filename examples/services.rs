//! Finds the services that a system leans on most, from who publishes and who reads each topic: from a join to a
//! graph to PageRank to the top ten, with one download at the end.
//!
//! Run it with `cargo run --release --example services`.

use std::error::Error;
use std::fmt::Write;

use tutte::{Device, Graph, JoinKeys, JoinOptions, PageRankOptions, Tensor, join, pagerank};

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

    // Each pair of rows with one topic is an edge from a reader to a publisher.
    let pairs = join(&JoinKeys::new(&wanted)?, &JoinKeys::new(&published)?, &JoinOptions::default())?.rows;
    let edges = Tensor::stack(0, &[readers.gather(0, &pairs.left)?, publishers.gather(0, &pairs.right)?])?;
    let graph = Graph::from_edges(&edges, Some(names[0].len()))?;
    let best = pagerank(&graph, &PageRankOptions::default())?.scores.top_k(0, 10)?;
    let rows = Tensor::stack(1, &[best.indices.cast()?, best.values.mul(100.0)?])?;

    let mut text = format!("Over {} dependencies, the system leans on:\n", graph.edge_count());
    for &[service, share] in rows.to_vec()?.as_chunks().0 {
        writeln!(text, "  {:<10} {share:4.1}%", names[0][service as usize])?;
    }
    Ok(text)
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
