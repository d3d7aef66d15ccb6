//! `tutte communities`

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde_json::json;
use tutte::{IterationStatus, LabelPropagationOptions, LeidenOptions, Rate, Work, label_propagation, leiden};

use super::report::{Findings, Parts, VERTICES, counted};
use super::{VertexArguments, WeightUse, options};
use crate::Common;
use crate::flags::{WrongCall, number};
use crate::terminal::Terminal;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// How to find them
    #[arg(long, default_value = "leiden")]
    method: Method,
    /// More gives smaller communities; by default 1
    #[arg(long, value_name = "R", value_parser = resolution())]
    resolution: Option<f64>,
    /// Choose another order of Leiden's moves; one seed gives one answer on one device
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The most iterations; by default 2 for Leiden, and 10 for label propagation
    #[arg(long, value_name = "N")]
    iterations: Option<u64>,
    #[command(flatten)]
    shared: VertexArguments,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Connected communities of a high modularity, in an undirected graph
    Leiden,
    /// Each vertex keeps taking its neighbours' commonest label
    LabelPropagation,
}

pub fn resolution() -> impl Fn(&str) -> Result<f64, String> + Clone {
    number(|resolution| (0.0..=1e9).contains(&resolution), "from 0 to 1e9")
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let Arguments { method, resolution, seed, iterations, shared } = arguments;
    if *method == Method::LabelPropagation && resolution.is_some() {
        return Err(WrongCall::because("--resolution does not apply to label propagation"));
    }
    let (mut run, graph) = shared.load((common, terminal), WeightUse::Strengths, |data| {
        Work::on_edges(data.edges.len(), Rate::COMMUNITIES)
    })?;
    let (parts, found) = run.solve("finding communities", &shared.allowance, |allowed| {
        let iterations = iterations.iter().copied();
        let found = if *method == Method::Leiden {
            let options = options!(LeidenOptions, allowed).resolution(resolution.unwrap_or(1.0)).seed(*seed);
            leiden(&graph, &iterations.fold(options, LeidenOptions::iterations))
        } else {
            label_propagation(
                &graph,
                &iterations
                    .fold(options!(LabelPropagationOptions, allowed), LabelPropagationOptions::iterations),
            )
        }?;
        Ok((Parts::new(&found.parts)?, found))
    })?;
    let (count, modularity) = (parts.sizes.len(), found.modularity);
    let words = format!(
        "{} in {}; modularity {modularity:.4}",
        counted(graph.vertex_count(), VERTICES),
        counted(count, COMMUNITIES)
    );
    if *method == Method::LabelPropagation && found.status == IterationStatus::IterationLimit {
        terminal.warn("the labels were still changing at the last iteration, and may swing for ever; Leiden finds better communities");
    }
    let fields = json!({"count": count, "modularity": modularity, "iterations": found.iterations});
    parts.give(&run, shared, "community", &Findings { status: found.status.to_string(), fields, words })
}

pub const COMMUNITIES: [&str; 2] = ["community", "communities"];
