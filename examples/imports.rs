//! Finds the modules that a program leans on most, and those that one part of it leans on.
//!
//! Run it with `cargo run --release --example imports`.

use std::error::Error;
use std::fmt::Write;

use tutte::{Device, PageRankOptions, Tensor, pagerank};
use tutte_io::{Format, Ids, ReadOptions, parse_graph};

const IMPORTS: &str = include_str!("data/imports.csv");

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", report(&Device::from_env()?)?);
    Ok(())
}

fn report(device: &Device) -> Result<String, Box<dyn Error>> {
    let data = parse_graph(IMPORTS.as_bytes(), "imports.csv", Format::Edges, &ReadOptions::default())?;
    let graph = data.to_graph(device)?;

    let mut text = String::new();
    let overall = pagerank(&graph, &PageRankOptions::default())?;
    list(&mut text, "The whole program leans on", &overall.scores, &data.ids)?;

    // If every jump lands on one module, the scores say what that module leans on.
    let mut teleport = vec![0u32; graph.vertex_count()];
    teleport[data.ids.find("database").ok_or("no database")?] = 1;
    let from_database = PageRankOptions::default().personalization(&Tensor::from_slice(device, &teleport)?);
    list(&mut text, "The database leans on", &pagerank(&graph, &from_database)?.scores, &data.ids)?;

    // Against the edges, rank flows to the modules that pull in the most.
    let reversed = pagerank(&graph.transpose()?, &PageRankOptions::default())?;
    list(&mut text, "The most is pulled in by", &reversed.scores, &data.ids)?;
    Ok(text)
}

fn list(text: &mut String, title: &str, scores: &Tensor<f32>, ids: &Ids) -> Result<(), Box<dyn Error>> {
    let best = scores.top_k(0, 4)?;
    writeln!(text, "{title}:")?;
    for (module, score) in best.indices.to_vec()?.into_iter().zip(best.values.to_vec()?) {
        writeln!(text, "  {:<10} {:4.1}%", ids.name(module as usize), 100.0 * score)?;
    }
    Ok(())
}

#[test]
fn the_output_is_as_the_snapshot() {
    let device = Device::open(&std::env::var("TUTTE_DEVICE").unwrap_or_else(|_| "cpu".to_owned())).unwrap();
    insta::with_settings!({snapshot_path => "../snapshots"}, { insta::assert_snapshot!("output", report(&device).unwrap()) });
}
