//! `tutte components`, `tutte cores` and `tutte clustering`

use anyhow::Result;
use clap::Args;
use serde_json::json;
use tutte::{AnalysisOptions, Rate, Work, clustering, components_in, cores, strong_components};
use tutte_io::GraphData;

use super::report::{Findings, Parts, PerVertex, VERTICES, counted};
use super::{VertexArguments, WeightUse, options};
use crate::Common;
use crate::ranks::{self, Ranks};
use crate::shards::ShardFlags;
use crate::terminal::Terminal;

#[derive(Args)]
pub struct ComponentArguments {
    /// Find strong components, in which each vertex has a path to each other; weak ones ignore directions
    #[arg(long)]
    strong: bool,
    #[command(flatten)]
    pub shards: ShardFlags,
    #[command(flatten)]
    shared: VertexArguments,
}

pub fn run_components(arguments: &ComponentArguments, common: &Common, terminal: &Terminal) -> Result<()> {
    ranks::run(arguments.shards.mpi, terminal, |ranks| find_components(arguments, ranks, common, terminal))
}

fn find_components(
    arguments: &ComponentArguments,
    ranks: &mut Ranks,
    common: &Common,
    terminal: &Terminal,
) -> Result<()> {
    let ComponentArguments { strong, shards, shared } = arguments;
    shards.refuse_with(*strong, "strong components are found")?;
    let work = |data: &GraphData| Work::on_edges(data.edges.len(), Rate::COMPONENTS);
    let (mut run, graph) = match strong {
        true => {
            shared.load((common, terminal), WeightUse::Ignored, work).map(|(run, graph)| (run, graph.into()))
        }
        false => shared.load_shards((ranks, common, terminal), shards, work),
    }?;
    let (parts, status) = run.solve("finding components", &shared.allowance, |allowed| {
        let options = options!(AnalysisOptions, allowed);
        let found = if *strong {
            strong_components(&graph.shards()[0], &options)
        } else {
            components_in(ranks, &graph, &options)
        }?;
        Ok((Parts::new(&found.parts)?, found.status.to_string()))
    })?;
    run.shares = shards.shares(ranks, &graph)?;
    if !ranks.is_first() {
        return Ok(());
    }
    let noun = if *strong { ["strong component", "strong components"] } else { ["component", "components"] };
    let words =
        format!("{} in {}", counted(graph.vertex_count(), VERTICES), counted(parts.sizes.len(), noun));
    parts.give(
        &run,
        shared,
        "component",
        &Findings { status, fields: json!({"count": parts.sizes.len()}), words },
    )
}

pub fn run_cores(arguments: &VertexArguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let (mut run, graph) = arguments
        .load((common, terminal), WeightUse::Ignored, |data| Work::on_edges(data.edges.len(), Rate::CORES))?;
    let (numbers, status) = run.solve("finding cores", &arguments.allowance, |allowed| {
        let found = cores(&graph, &options!(AnalysisOptions, allowed))?;
        Ok((PerVertex::highest_first(&found.cores)?, found.status.to_string()))
    })?;
    let greatest = numbers.values.iter().copied().max().unwrap_or(0);
    let innermost = numbers.values.iter().filter(|&&core| core == greatest).count();
    let words = format!(
        "the innermost core is the {greatest}-core, with {innermost} of {}",
        counted(graph.vertex_count(), VERTICES)
    );
    let findings = Findings { status, fields: json!({"greatest": greatest}), words };
    numbers.give(&run, arguments, ["vertices", "core"], &findings, |core| core.to_string())
}

pub fn run_clustering(arguments: &VertexArguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let (mut run, graph) =
        arguments.load((common, terminal), WeightUse::Ignored, |data| Work::matching(data.edges.len(), 3))?;
    let (coefficients, average, status) =
        run.solve("counting triangles", &arguments.allowance, |allowed| {
            let found = clustering(&graph, &options!(AnalysisOptions, allowed))?;
            Ok((PerVertex::highest_first(&found.coefficients)?, found.average, found.status.to_string()))
        })?;
    let words = format!("the average of {} is {average:.4}", counted(graph.vertex_count(), VERTICES));
    let findings = Findings { status, fields: json!({"average": average}), words };
    coefficients.give(&run, arguments, ["vertices", "coefficient"], &findings, |coefficient| {
        format!("{coefficient:.4}")
    })
}
