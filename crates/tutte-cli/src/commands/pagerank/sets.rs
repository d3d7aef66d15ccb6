//! A ranking for each set of seeds, as a table, as JSON and as a file.

use anyhow::Result;
use ndarray::Array2;
use ndarray_npy::WriteNpyExt;
use serde::Serialize;
use tutte::{Graph, PageRankBatch, PageRankStatus};
use tutte_io::CellType::{Real, Text};
use tutte_io::Ids;

use super::report::{Scored, rounded_up, status_words};
use crate::file::{Kind, OutputFile};
use crate::output::{Seconds, Streamed, print, print_json, table};
use crate::per_vertex::id_order;
use crate::rows::write_rows;
use crate::terminal::printable;

/// The sets that a table shows.
const TABLE_SETS: usize = 20;

pub struct Rankings<'a> {
    names: Vec<&'a str>,
    ids: &'a Ids,
    /// For each set that was ranked, as many vertices and their scores, highest first.
    vertices: Vec<u32>,
    scores: Vec<f32>,
    kept: usize,
    error_bounds: Vec<f64>,
    status: PageRankStatus,
    iterations: u64,
}

#[derive(Serialize)]
struct Set<'a> {
    set: &'a str,
    error_bound: f64,
    scores: Vec<Scored>,
}

#[derive(Serialize)]
struct Answer<'a, Sets> {
    status: String,
    iterations: u64,
    error_bound: f64,
    precision: &'static str,
    vertices: usize,
    edges: usize,
    device: &'a str,
    seconds: Seconds,
    sets: Sets,
}

impl<'a> Rankings<'a> {
    /// `batch` was asked for its top vertices.
    pub fn new(batch: PageRankBatch, names: Vec<&'a str>, ids: &'a Ids) -> tutte::Result<Self> {
        let PageRankBatch { scores, vertices, error_bounds, status, iterations, .. } = batch;
        let vertices = vertices.map(|vertices| vertices.to_vec()).transpose()?.unwrap_or_default();
        Ok(Self {
            names,
            ids,
            vertices,
            kept: scores.shape()[1],
            scores: scores.to_vec()?,
            error_bounds,
            status,
            iterations,
        })
    }

    fn sets(&self, top: usize) -> impl Iterator<Item = Set<'_>> {
        self.error_bounds.iter().enumerate().map(move |(set, &error_bound)| {
            let scored = |at: usize| Scored {
                vertex: self.ids.name(self.vertices[at] as usize),
                score: self.scores[at].into(),
            };
            Set {
                set: self.names[set],
                error_bound,
                scores: (set * self.kept..).take(top.min(self.kept)).map(scored).collect(),
            }
        })
    }

    fn error_bound(&self) -> f64 {
        self.error_bounds.iter().copied().fold(0.0, f64::max)
    }

    pub fn print_json(&self, graph: &Graph, top: usize, seconds: Seconds) -> Result<()> {
        print_json(&Answer {
            status: self.status.to_string(),
            iterations: self.iterations,
            error_bound: self.error_bound(),
            precision: "f32",
            vertices: graph.vertex_count(),
            edges: graph.edge_count(),
            device: graph.device().id(),
            seconds,
            sets: Streamed(|| self.sets(top)),
        })
    }

    pub fn print_table(&self, graph: &Graph, top: usize) -> Result<()> {
        let mut lines = vec![["set", "rank", "vertex", "score"].map(str::to_owned).to_vec()];
        for Set { set, scores, .. } in self.sets(top).take(TABLE_SETS) {
            let line = |(place, row): (usize, Scored)| {
                vec![printable(set), place.to_string(), printable(&row.vertex), format!("{:.6}", row.score)]
            };
            lines.extend((1..).zip(scores).map(line));
        }
        print(|output| {
            table(output, "lrlr", &lines)?;
            let (shown, all, device) =
                (self.error_bounds.len().min(TABLE_SETS), self.names.len(), graph.device().id());
            let (ending, bound) = (status_words(self.status), rounded_up(self.error_bound()));
            writeln!(output, "\n{shown} of {all} sets; on {device}")?;
            if self.error_bounds.len() < all {
                writeln!(output, "Only the first {} sets were ranked", self.error_bounds.len())?;
            }
            writeln!(
                output,
                "PageRank {ending} after {} iterations; each set's total error at most {bound:.1e}",
                self.iterations
            )
        })
    }

    /// A `.npy` needs every vertex to have been kept.
    pub fn write(&self, file: &OutputFile<Kind>) -> Result<()> {
        file.write(|output| {
            if file.kind != Kind::Npy {
                let rows = self
                    .sets(usize::MAX)
                    .flat_map(|set| set.scores.into_iter().map(move |row| (set.set, row.vertex, row.score)));
                return write_rows(
                    file.kind,
                    output,
                    &[("set", Text), ("vertex", Text), ("score", Real)],
                    rows,
                );
            }
            let (mut all, mut own) =
                (Array2::zeros((self.error_bounds.len(), self.kept)), vec![0f32; self.kept]);
            let order = id_order(self.ids);
            for (set, mut row) in all.outer_iter_mut().enumerate() {
                (set * self.kept..)
                    .take(self.kept)
                    .for_each(|at| own[self.vertices[at] as usize] = self.scores[at]);
                row.iter_mut().zip(&order).for_each(|(score, &vertex)| *score = own[vertex]);
            }
            Ok(all.write_npy(output)?)
        })
    }
}
