//! `tutte centrality`

use anyhow::Result;
use clap::{Args, ValueEnum};
use serde_json::json;
use tutte::{
    Control, Degree, Graph, IterationStatus, Parallels, PathCentralityOptions, Rate, SpectralOptions, Tensor,
    Work, betweenness, closeness, degree_centrality, eigenvector_centrality, hits, katz_centrality,
};
use tutte_io::GraphData;

use super::report::{Findings, PerVertex, VERTICES, counted};
use super::{VertexArguments, WeightUse, options};
use crate::Common;
use crate::flags::{WrongCall, number};
use crate::terminal::Terminal;

/// networkx's.
const ALPHA: f64 = 0.1;

/// The most iterations spent on finding which alphas would do.
const ADVISING_ITERATIONS: u64 = 300;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Arguments {
    /// What to rank by
    #[arg(long)]
    kind: Kind,
    /// Estimate betweenness or closeness from K random sources, and not from all
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u32).range(1..))]
    samples: Option<u32>,
    /// Choose other samples
    #[arg(long, value_name = "N", requires = "samples")]
    seed: Option<u64>,
    /// Katz's factor for each edge of a walk, which must be below 1 ÷ the greatest eigenvalue; by default 0.1
    #[arg(long, value_parser = number(|alpha| alpha >= 0.0, "0 or more"))]
    alpha: Option<f64>,
    /// The residual at which eigenvector, Katz and HITS scores stop; by default 1e-12
    #[arg(long, value_parser = number(|tolerance| tolerance > 0.0, "above 0"))]
    tolerance: Option<f64>,
    /// Their most iterations; by default 10000
    #[arg(long, value_name = "N")]
    iterations: Option<u64>,
    #[command(flatten)]
    shared: VertexArguments,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Kind {
    /// Its edges, in and out, ÷ the other vertices
    Degree,
    /// The same for the edges that enter it
    InDegree,
    /// The same for those that leave it
    OutDegree,
    /// The share of shortest paths that pass through it; weights are lengths
    Betweenness,
    /// How near to it the others are; weights are lengths
    Closeness,
    /// How central those are that point to it; weights are strengths from here on
    Eigenvector,
    /// The walks that end at it, of which long ones count less
    Katz,
    /// How much it points to authorities
    Hubs,
    /// How much hubs point to it
    Authorities,
}

impl Kind {
    fn weights(self) -> WeightUse {
        match self {
            Self::Degree | Self::InDegree | Self::OutDegree => WeightUse::Ignored,
            Self::Betweenness | Self::Closeness => WeightUse::Lengths,
            _ => WeightUse::Strengths,
        }
    }
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let (Arguments { kind, shared, .. }, weights) = (arguments, arguments.kind.weights());
    let name = kind.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
    let flags = [
        ("samples", arguments.samples.is_some() && weights != WeightUse::Lengths),
        ("alpha", arguments.alpha.is_some() && *kind != Kind::Katz),
        ("tolerance", arguments.tolerance.is_some() && weights != WeightUse::Strengths),
        ("iterations", arguments.iterations.is_some() && weights != WeightUse::Strengths),
    ];
    if let Some((flag, _)) = flags.iter().find(|(_, is_misplaced)| *is_misplaced) {
        return Err(WrongCall::because(format!("--{flag} does not apply to --kind {name}")));
    }
    let work = |data: &GraphData| match weights {
        WeightUse::Ignored => Work::on_edges(data.edges.len(), Rate::COMPONENTS),
        WeightUse::Lengths => Work::counting_paths(
            data.edges.len(),
            arguments.samples.map_or(data.ids.len(), |samples| samples as usize),
        ),
        WeightUse::Strengths => Work::on_edges(data.edges.len(), Rate::EIGENVECTOR),
    };
    let (mut run, graph) = shared.load((common, terminal), weights, work)?;
    if shared.input.undirected && weights != WeightUse::Lengths && has_parallels(&graph)? {
        terminal.warn("parallel edges each count, so one that the file lists both ways counts twice; --simple first makes them one");
    }
    let is_directed = run.data.directed;
    let (scores, mut findings) = run.solve("ranking", &shared.allowance, |allowed| {
        let (scores, findings) = match weights {
            WeightUse::Ignored => by_degree(&graph, *kind, is_directed),
            WeightUse::Lengths => by_paths(&graph, arguments, allowed),
            WeightUse::Strengths => by_iterating(&graph, arguments, allowed, terminal),
        }?;
        Ok((PerVertex::highest_first(&scores)?, findings))
    })?;
    findings.fields["kind"] = json!(name);
    findings.words = format!("{name} of {}{}", counted(graph.vertex_count(), VERTICES), findings.words);
    if findings.status == IterationStatus::Diverged.to_string() {
        return run.print(&findings, ("scores", [(); 0]), "", Vec::new);
    }
    // Four significant digits of the highest score.
    let highest = scores.values.iter().copied().filter(|&score| score > 0.0).reduce(f32::max).unwrap_or(1.0);
    let decimals = (3.0 - highest.log10().floor()) as usize;
    scores.give(&run, shared, ["scores", "score"], &findings, |score| format!("{score:.decimals$}"))
}

fn has_parallels(graph: &Graph) -> tutte::Result<bool> {
    let loops =
        graph.edges()?.slice(ndarray::s![0, ..])?.equal(&graph.targets()?)?.sum()?.to_scalar()? as usize;
    Ok(graph.unweighted().simple(Parallels::First)?.edge_count() + loops < graph.edge_count())
}

type Scored = tutte::Result<(Tensor<f32>, Findings)>;

fn by_degree(graph: &Graph, kind: Kind, is_directed: bool) -> Scored {
    let counted = match kind {
        _ if !is_directed => Degree::Undirected,
        Kind::InDegree => Degree::In,
        Kind::OutDegree => Degree::Out,
        _ => Degree::Total,
    };
    Ok((
        degree_centrality(graph, counted)?,
        Findings { status: "complete".to_owned(), fields: json!({}), words: String::new() },
    ))
}

fn by_paths(graph: &Graph, arguments: &Arguments, allowed: (Control, Option<u64>)) -> Scored {
    let mut options = options!(PathCentralityOptions, allowed).seed(arguments.seed.unwrap_or(0));
    if let Some(samples) = arguments.samples {
        options = options.samples(samples as usize);
    }
    let found = if arguments.kind == Kind::Betweenness { betweenness } else { closeness }(graph, &options)?;
    let is_exact = found.sources == graph.vertex_count();
    let words = if is_exact {
        String::new()
    } else {
        format!(", from {}", counted(found.sources, ["source", "sources"]))
    };
    Ok((
        found.scores,
        Findings { status: found.status.to_string(), fields: json!({"sources": found.sources}), words },
    ))
}

fn by_iterating(
    graph: &Graph,
    arguments: &Arguments,
    allowed: (Control, Option<u64>),
    terminal: &Terminal,
) -> Scored {
    let options =
        arguments.tolerance.into_iter().fold(options!(SpectralOptions, allowed), SpectralOptions::tolerance);
    let (options, alpha) = (
        arguments.iterations.into_iter().fold(options, SpectralOptions::iterations),
        arguments.alpha.unwrap_or(ALPHA),
    );
    let (scores, iterations, status) = match arguments.kind {
        Kind::Eigenvector => eigenvector_centrality(graph, &options)
            .map(|found| (found.scores, found.iterations, found.status)),
        Kind::Katz => katz_centrality(graph, alpha, &options)
            .map(|found| (found.scores, found.iterations, found.status)),
        Kind::Hubs => hits(graph, &options).map(|found| (found.hubs, found.iterations, found.status)),
        _ => hits(graph, &options).map(|found| (found.authorities, found.iterations, found.status)),
    }?;
    let after = counted(iterations as usize, ["iteration", "iterations"]);
    let words = match status {
        IterationStatus::Converged => format!(", converged after {after}"),
        IterationStatus::Diverged => {
            let radius = eigenvector_centrality(graph, &options.iterations(ADVISING_ITERATIONS))?;
            let advice = match radius.status {
                IterationStatus::Converged => {
                    format!("--alpha must be below {:.3e}", radius.eigenvalue.recip())
                }
                _ => "lower --alpha".to_owned(),
            };
            terminal.warn(&format!(
                "there are no Katz scores with an alpha of {alpha}: they grow without bound, so {advice}"
            ));
            format!(", diverged after {after}")
        }
        IterationStatus::IterationLimit => {
            terminal.warn(&format!("the scores have not converged after {after}, so they may be far off"));
            format!(", not converged after {after}")
        }
        _ => format!(", stopped after {after}"),
    };
    Ok((scores, Findings { status: status.to_string(), fields: json!({"iterations": iterations}), words }))
}
