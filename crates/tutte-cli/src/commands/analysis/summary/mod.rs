//! `tutte summary`

mod plot;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use tutte::{AnalysisOptions, Components, Graph, Parallels, Tensor, Work, components, strong_components};
use tutte_io::{Ids, Infinite, ReadOptions, Weights};

use super::report::{VERTICES, counted};
use super::{Run, WeightUse};
use crate::Common;
use crate::file::OutputFile;
use crate::graph_input::GraphInput;
use crate::output::{Seconds, print, print_json, table, timed};
use crate::picture::{PICTURES, Picture};
use crate::terminal::{Terminal, printable};

#[derive(Args)]
pub struct Arguments {
    /// Draw the distribution of degrees in a .png or .svg file
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(PICTURES))]
    plot: Option<OutputFile<Picture>>,
    #[command(flatten)]
    input: GraphInput,
}

/// An undirected edge counts once.
#[derive(Serialize)]
struct Summary {
    vertices: usize,
    edges: usize,
    directed: bool,
    /// Whether each edge has a reverse, whatever their weights.
    symmetric: bool,
    weights: Option<WeightRange>,
    loops: usize,
    /// The edges that repeat an earlier one, loops aside.
    parallels: usize,
    /// The vertices with no edge.
    isolated: usize,
    components: ComponentCount,
    strong_components: Option<ComponentCount>,
    degrees: Vec<Degrees>,
}

#[derive(Serialize)]
struct WeightRange {
    whole: bool,
    /// The least and the greatest of those that are finite.
    least: Option<f64>,
    greatest: Option<f64>,
    negative: usize,
    zero: usize,
    infinite: usize,
}

#[derive(Serialize)]
struct ComponentCount {
    count: usize,
    largest: u32,
}

#[derive(Serialize)]
struct Degrees {
    kind: &'static str,
    least: u32,
    /// The lower of the middle two.
    median: u32,
    mean: f64,
    greatest: u32,
    greatest_at: String,
    /// Each degree that occurs, ascending, and the vertices that have it.
    distribution: Vec<(u32, u32)>,
}

pub fn run(arguments: &Arguments, common: &Common, terminal: &Terminal) -> Result<()> {
    let Arguments { plot, input } = arguments;
    plot.as_ref().map(OutputFile::require_writable).transpose()?;
    let keep_all =
        |options: &mut ReadOptions| (options.infinite, options.negative_weights) = (Infinite::Kept, true);
    let read = || input.read_with(keep_all, terminal);
    let mut run = Run::start((common, terminal, input), read, WeightUse::Ignored, |data| {
        Work::searching(data.edges.len(), 8)
    })?;
    let weights = run.data.weights.take().map(|all| WeightRange::of(all, &run.data.edges, run.data.directed));
    let graph = run.upload(|data, device| data.take_graph(device))?;
    terminal.stage("summing up");
    let summary =
        timed(&mut run.seconds.solve, || Summary::of(&graph, &run.data.ids, run.data.directed, weights));
    let summary = summary.map_err(|error| run.explained(error))?;
    plot.as_ref().map(|file| plot::write(file, &summary.degrees)).transpose()?;
    terminal.clear();
    if common.json {
        #[derive(Serialize)]
        struct Answer<'a> {
            device: &'a str,
            seconds: Seconds,
            #[serde(flatten)]
            summary: Summary,
        }
        return print_json(&Answer { device: run.device.id(), seconds: run.seconds, summary });
    }
    print(|output| table(output, "ll", &summary.lines()))
}

impl WeightRange {
    fn of(weights: Weights, edges: &[[u32; 2]], is_directed: bool) -> Self {
        let (whole, weights) = (!matches!(weights, Weights::F64(_)), weights.into_reals());
        let once = || {
            weights
                .iter()
                .zip(edges)
                .filter(|(_, [from, to])| is_directed || from <= to)
                .map(|(&weight, _)| weight)
        };
        let (finite, count) = (
            || once().filter(|weight| weight.is_finite()),
            |test: fn(&f64) -> bool| once().filter(test).count(),
        );
        Self {
            whole,
            least: finite().reduce(f64::min),
            greatest: finite().reduce(f64::max),
            negative: count(|&weight| weight < 0.0),
            zero: count(|&weight| weight == 0.0),
            infinite: count(|weight| weight.is_infinite()),
        }
    }

    fn words(&self) -> String {
        let short = |weight: f64| {
            if weight == 0.0 || (1e-5..1e16).contains(&weight.abs()) {
                weight.to_string()
            } else {
                format!("{weight:e}")
            }
        };
        let range = self
            .least
            .zip(self.greatest)
            .map(|(least, greatest)| format!(" from {} to {}", short(least), short(greatest)));
        let odd = [(self.negative, "negative"), (self.zero, "zero"), (self.infinite, "infinite")];
        let odd: String = odd
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, kind)| format!("; {count} {kind}"))
            .collect();
        format!("{}{}{odd}", if self.whole { "whole numbers" } else { "decimals" }, range.unwrap_or_default())
    }
}

impl ComponentCount {
    fn of(found: &Components) -> tutte::Result<Self> {
        let sizes = found.parts.sizes.to_vec()?;
        Ok(Self { count: sizes.len(), largest: sizes.first().copied().unwrap_or(0) })
    }

    fn words(&self, vertices: usize) -> String {
        let (largest, share) =
            (counted(self.largest as usize, VERTICES), 100.0 * f64::from(self.largest) / vertices as f64);
        // Rounding down keeps 100% for the whole.
        if self.count > 1 {
            format!("{}; the largest has {largest} ({:.1}%)", self.count, (10.0 * share).floor() / 10.0)
        } else {
            self.count.to_string()
        }
    }
}

impl Degrees {
    /// There is at least one vertex.
    fn of(kind: &'static str, degrees: &Tensor<u32>, ids: &Ids) -> tutte::Result<Self> {
        let distinct = degrees.unique()?;
        let distribution =
            Vec::from_iter(distinct.values.to_vec()?.into_iter().zip(distinct.counts.to_vec()?));
        let below_median =
            distinct.counts.cumsum(0)?.to_vec()?.partition_point(|&up_to| 2 * (up_to as usize) < ids.len());
        Ok(Self {
            kind,
            least: distribution[0].0,
            median: distribution[below_median].0,
            mean: distribution
                .iter()
                .map(|&(degree, count)| f64::from(degree) * f64::from(count))
                .sum::<f64>()
                / ids.len() as f64,
            greatest: distribution[distribution.len() - 1].0,
            greatest_at: ids.name(degrees.argmax()?.to_scalar()? as usize),
            distribution,
        })
    }
}

impl Summary {
    fn of(graph: &Graph, ids: &Ids, directed: bool, weights: Option<WeightRange>) -> tutte::Result<Self> {
        let (options, offsets, targets) = (AnalysisOptions::default(), graph.offsets()?, graph.targets()?);
        let loops_at = graph.edges()?.slice(ndarray::s![0, ..])?.equal(&targets)?.segment_sum(&offsets)?;
        let (loops, simple) = (loops_at.sum()?.to_scalar()? as usize, graph.simple(Parallels::First)?);
        let (leaving, entering, ways) =
            (graph.out_degrees()?, graph.in_degrees()?, if directed { 1 } else { 2 });
        let kinds = if directed {
            vec![("out-degree", leaving.clone()), ("in-degree", entering.clone())]
        } else {
            vec![("degree", leaving.add(&loops_at)?)]
        };
        let degrees = kinds
            .iter()
            .filter(|_| graph.vertex_count() > 0)
            .map(|(kind, degrees)| Degrees::of(kind, degrees, ids));
        Ok(Self {
            vertices: graph.vertex_count(),
            edges: loops + (graph.edge_count() - loops) / ways,
            directed,
            symmetric: simple.is_undirected()?,
            weights,
            loops,
            parallels: (graph.edge_count() - loops - simple.edge_count()) / ways,
            isolated: leaving.maximum(&entering)?.equal(0)?.sum()?.to_scalar()? as usize,
            components: ComponentCount::of(&components(&simple, &options)?)?,
            strong_components: directed
                .then(|| ComponentCount::of(&strong_components(&simple, &options)?))
                .transpose()?,
            degrees: degrees.collect::<tutte::Result<_>>()?,
        })
    }

    fn lines(&self) -> Vec<Vec<String>> {
        let direction = match (self.directed, self.symmetric) {
            (false, _) => "undirected",
            (true, true) if self.edges > self.loops => "directed, but each edge is listed both ways",
            _ => "directed",
        };
        let mut lines = vec![
            ("vertices", self.vertices.to_string()),
            ("edges", self.edges.to_string()),
            ("direction", direction.to_owned()),
            ("weights", self.weights.as_ref().map_or_else(|| "none".to_owned(), WeightRange::words)),
            ("loops", self.loops.to_string()),
            ("parallel edges", self.parallels.to_string()),
            ("isolated vertices", self.isolated.to_string()),
            (
                if self.directed { "weak components" } else { "components" },
                self.components.words(self.vertices),
            ),
        ];
        lines.extend(
            self.strong_components.as_ref().map(|strong| ("strong components", strong.words(self.vertices))),
        );
        for Degrees { kind, least, median, mean, greatest, greatest_at, .. } in &self.degrees {
            lines.push((
                kind,
                format!(
                    "least {least}, median {median}, mean {mean:.2}, greatest {greatest} at {}",
                    printable(greatest_at)
                ),
            ));
        }
        lines.into_iter().map(|(name, words)| vec![name.to_owned(), words]).collect()
    }
}
