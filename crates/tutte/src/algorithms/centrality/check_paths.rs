//! Checks betweenness and closeness on the host, by Dijkstra's method from each source.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::panic::resume_unwind;

use super::betweenness::simple_form;
use super::{PathCentrality, PathCentralityOptions};
use crate::algorithms::analysis::{HostGraph, first_far_from, numbers_of};
use crate::{AnalysisFlaw, ElementType, Graph, Result};

/// The rounding that a score may have gathered, and a score that f32 may have lost.
const ROUNDING: f64 = 1e-4;
const NEGLIGIBLE: f64 = 1e-30;

/// Searches from each source, and returns the first score that is off by more than rounding. That takes as long as the usual
/// method on the host.
pub fn check_betweenness(
    graph: &Graph,
    options: &PathCentralityOptions,
    answer: &PathCentrality,
) -> Result<Option<AnalysisFlaw>> {
    let (scores, reference) =
        (numbers_of(graph, &answer.scores)?, Reference::new(&simple_form(graph)?, options)?);
    let sums = reference.totals(|tree, sums| {
        // Path counts are kept as their logarithms.
        let [paths, dependencies] = &mut tree.scratch;
        let successors = |from| reference.successors(&tree.distances, from);
        tree.order.iter().for_each(|&vertex| paths[vertex] = f64::NEG_INFINITY);
        paths[tree.order[0]] = 0.0;
        for (from, to) in tree.order.iter().flat_map(|&from| successors(from).map(move |to| (from, to))) {
            paths[to] = paths[to].max(paths[from]) + (-(paths[to] - paths[from]).abs()).exp().ln_1p();
        }
        for &vertex in tree.order[1..].iter().rev() {
            dependencies[vertex] = successors(vertex)
                .map(|to| (paths[vertex] - paths[to]).exp() * (1.0 + dependencies[to]))
                .sum();
            sums[vertex][0] += dependencies[vertex];
        }
    });
    let score = |vertex: usize| sums[vertex][0] / reference.others(vertex) / (scores.len().max(3) - 2) as f64;
    Ok(first_far_from(&scores, &Vec::from_iter((0..scores.len()).map(score)), ROUNDING, NEGLIGIBLE))
}

/// Searches from each source, and returns the first closeness that is off by more than rounding.
pub fn check_closeness(
    graph: &Graph,
    options: &PathCentralityOptions,
    answer: &PathCentrality,
) -> Result<Option<AnalysisFlaw>> {
    let (scores, reference) = (numbers_of(graph, &answer.scores)?, Reference::new(graph, options)?);
    let totals = reference.totals(|tree, totals| {
        for &vertex in &tree.order[1..] {
            totals[vertex] = [totals[vertex][0] + 1.0, totals[vertex][1] + tree.distances[vertex]];
        }
    });
    let score = |(vertex, &[count, sum]): (usize, &[f64; 2])| {
        if sum > 0.0 { count / sum * count / reference.others(vertex) } else { 0.0 }
    };
    Ok(first_far_from(&scores, &Vec::from_iter(totals.iter().enumerate().map(score)), ROUNDING, NEGLIGIBLE))
}

struct Reference {
    graph: HostGraph,
    is_f32: bool,
    sources: Vec<u32>,
    threads: usize,
}

/// One source's shortest paths.
struct Tree {
    distances: Vec<f64>,
    /// The vertices that it reaches, nearest first.
    order: Vec<usize>,
    scratch: [Vec<f64>; 2],
}

impl Reference {
    fn new(graph: &Graph, options: &PathCentralityOptions) -> Result<Self> {
        Ok(Self {
            graph: HostGraph::new(graph.csr())?,
            is_f32: graph.weight_type() == Some(ElementType::F32),
            sources: options
                .some_sources(graph.vertex_count())?
                .unwrap_or_else(|| (0..graph.vertex_count() as u32).collect()),
            threads: graph.device().host_threads(),
        })
    }

    /// The sources other than a vertex, or at least 1.
    fn others(&self, vertex: usize) -> f64 {
        (self.sources.len() - usize::from(self.sources.binary_search(&(vertex as u32)).is_ok())).max(1) as f64
    }

    fn offer(&self, distance: f64, weight: f64) -> f64 {
        if self.is_f32 { f64::from((distance + weight) as f32) } else { distance + weight }
    }

    fn successors(&self, distances: &[f64], from: usize) -> impl Iterator<Item = usize> {
        self.graph
            .leaving(from)
            .filter(move |&(to, weight)| self.offer(distances[from], weight) == distances[to])
            .map(|(to, _)| to)
    }

    /// Has `add` add each source's tree to two totals for each vertex.
    fn totals(&self, add: impl Fn(&mut Tree, &mut [[f64; 2]]) + Sync) -> Vec<[f64; 2]> {
        let vertices = self.graph.vertices().len();
        let of_share = |sources: &[u32]| {
            let scratch = [vec![0.0; vertices], vec![0.0; vertices]];
            let mut tree = Tree { distances: vec![f64::INFINITY; vertices], order: Vec::new(), scratch };
            let mut totals = vec![[0.0; 2]; vertices];
            for &source in sources {
                self.search(source as usize, &mut tree);
                add(&mut tree, &mut totals);
            }
            totals
        };
        std::thread::scope(|scope| {
            let shares = self.sources.chunks(self.sources.len().div_ceil(self.threads).max(1));
            let running = Vec::from_iter(shares.map(|sources| scope.spawn(|| of_share(sources))));
            let shares =
                running.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
            shares.fold(vec![[0.0; 2]; vertices], |all, own| {
                all.iter().zip(own).map(|(all, own)| [all[0] + own[0], all[1] + own[1]]).collect()
            })
        })
    }

    fn search(&self, source: usize, Tree { distances, order, .. }: &mut Tree) {
        order.drain(..).for_each(|vertex| distances[vertex] = f64::INFINITY);
        distances[source] = 0.0;
        let mut heap = BinaryHeap::from([Reverse((0, source))]);
        while let Some(Reverse((key, from))) = heap.pop() {
            if key != distances[from].to_bits() {
                continue;
            }
            order.push(from);
            for (to, weight) in self.graph.leaving(from) {
                let offered = self.offer(distances[from], weight);
                if offered < distances[to] {
                    distances[to] = offered;
                    heap.push(Reverse((offered.to_bits(), to)));
                }
            }
        }
    }
}
