//! PageRank's answer as a table, as JSON and as a file.

use anyhow::Result;
use ndarray_npy::WriteNpyExt;
use serde::Serialize;
use tutte::{Element, ElementType, PageRank, PageRankStatus, ShardedGraph};
use tutte_io::CellType::{Real, Text};
use tutte_io::Ids;

use crate::file::{Kind, OutputFile};
use crate::output::{Seconds, Streamed, print, print_json, table};
use crate::per_vertex::by_ascending_id;
use crate::ranks::Share;
use crate::rows::write_rows;
use crate::terminal::printable;

pub struct Ranking {
    scores: Vec<f64>,
    /// The vertices to report, highest first. Equal scores keep the graph's order.
    order: Vec<u32>,
    float: ElementType,
    status: PageRankStatus,
    iterations: u64,
    error_bound: f64,
}

#[derive(Serialize)]
pub struct Scored {
    pub vertex: String,
    pub score: f64,
}

#[derive(Serialize)]
struct Answer<'a, Rows> {
    status: String,
    iterations: u64,
    error_bound: f64,
    precision: String,
    vertices: usize,
    edges: usize,
    device: &'a str,
    seconds: Seconds,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    shares: &'a [Share],
    scores: Rows,
}

impl Ranking {
    /// Downloads the scores, and the order of the `top` highest.
    pub fn new<F: Element + Into<f64>>(ranks: &PageRank<F>, top: usize) -> tutte::Result<Self> {
        let PageRank { scores, status, iterations, error_bound, .. } = ranks;
        Ok(Self {
            order: scores.top_k(0, top.min(scores.len()))?.indices.to_vec()?,
            scores: scores.to_vec()?.into_iter().map(Into::into).collect(),
            float: F::TYPE,
            status: *status,
            iterations: *iterations,
            error_bound: *error_bound,
        })
    }

    /// Drops all but the `top` highest scores from the report.
    pub fn keep_top(&mut self, top: usize) {
        self.order.truncate(top);
    }

    fn scored(&self, ids: &Ids) -> impl Iterator<Item = Scored> {
        self.order
            .iter()
            .map(|&vertex| Scored { vertex: ids.name(vertex as usize), score: self.scores[vertex as usize] })
    }

    pub fn print_json(
        &self,
        graph: &ShardedGraph,
        ids: &Ids,
        seconds: Seconds,
        shares: &[Share],
    ) -> Result<()> {
        print_json(&Answer {
            status: self.status.to_string(),
            iterations: self.iterations,
            error_bound: self.error_bound,
            precision: self.float.to_string(),
            vertices: graph.vertex_count(),
            edges: graph.edge_count(),
            device: graph.device().id(),
            seconds,
            shares,
            scores: Streamed(|| self.scored(ids)),
        })
    }

    pub fn print_table(&self, graph: &ShardedGraph, ids: &Ids) -> Result<()> {
        // Four significant digits of the highest score.
        let highest = self.scored(ids).next().map_or(1.0, |top| top.score);
        let decimals = (3.0 - highest.log10().floor()) as usize;
        let header = ["rank", "vertex", "score"].map(str::to_owned).to_vec();
        let row = |(place, Scored { vertex, score }): (usize, _)| {
            vec![place.to_string(), printable(&vertex), format!("{score:.decimals$}")]
        };
        let lines: Vec<_> = [header].into_iter().chain((1..).zip(self.scored(ids)).map(row)).collect();
        print(|output| {
            table(output, "rlr", &lines)?;
            let (vertices, edges, device) = (graph.vertex_count(), graph.edge_count(), graph.device().id());
            writeln!(output, "\n{} of {vertices} vertices; {edges} edges; on {device}", lines.len() - 1)?;
            let bound = rounded_up(self.error_bound);
            writeln!(
                output,
                "PageRank {} after {} iterations; total error at most {bound:.1e}",
                status_words(self.status),
                self.iterations
            )
        })
    }

    pub fn write(&self, file: &OutputFile<Kind>, ids: &Ids) -> Result<()> {
        let by_id = || by_ascending_id(&self.scores, ids);
        file.write(|output| match (file.kind, self.float) {
            (Kind::Npy, ElementType::F64) => Ok(by_id().write_npy(output)?),
            (Kind::Npy, _) => Ok(by_id().mapv(|score| score as f32).write_npy(output)?),
            (kind, _) => {
                let rows = self.scored(ids).map(|row| (row.vertex, row.score));
                write_rows(kind, output, &[("vertex", Text), ("score", Real)], rows)
            }
        })
    }
}

/// A bound to two significant digits, still a bound.
pub fn rounded_up(bound: f64) -> f64 {
    let step = 10f64.powf(bound.log10().floor() - 1.0);
    if bound > 0.0 { (bound / step).ceil() * step } else { 0.0 }
}

/// How the iteration ended, for a sentence.
pub fn status_words(status: PageRankStatus) -> &'static str {
    match status {
        PageRankStatus::Converged => "converged",
        PageRankStatus::PrecisionLimit => "reached the limit of its precision",
        PageRankStatus::TimeLimit => "stopped at the time limit",
        PageRankStatus::Cancelled => "was cancelled",
        _ => "stopped",
    }
}
