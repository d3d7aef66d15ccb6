//! What the checkers of the analyses share: their flaws, and a graph on the host.

use std::ops::Range;

use super::Partition;
use crate::device::Buffer;
use crate::ops::Csr;
use crate::{Element, Graph, Result, Tensor};

/// Something that shows the answer of an analysis to be wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnalysisFlaw {
    /// This vertex's value is wrong.
    Value(usize),
    /// A total or an average is not that of the vertices' values.
    Total,
    /// This part has no vertex, a wrong size, or a wrong place in the order.
    Numbering(usize),
    /// This vertex's part is not connected, or not strongly.
    Disconnected(usize),
    /// This vertex's part should be one with another.
    Split(usize),
    /// The answer's edge at this place is not in the graph, or closes a cycle.
    Edge(usize),
    /// An edge of this vertex would make the answer better.
    Improvable(usize),
}

/// A graph on the host.
pub(crate) struct HostGraph {
    offsets: Vec<u32>,
    pub targets: Vec<u32>,
    weights: Option<Vec<f64>>,
}

impl HostGraph {
    pub fn new(csr: &Csr) -> Result<Self> {
        let weights = csr.weights.as_ref().map(Buffer::to_f64).transpose()?;
        Ok(Self { offsets: csr.offsets.to_vec()?, targets: csr.targets.to_vec()?, weights })
    }

    pub fn vertices(&self) -> Range<usize> {
        0..self.offsets.len() - 1
    }

    pub fn row(&self, vertex: usize) -> Range<usize> {
        self.offsets[vertex] as usize..self.offsets[vertex + 1] as usize
    }

    /// The target and the weight of each edge that leaves a vertex.
    pub fn leaving(&self, vertex: usize) -> impl Iterator<Item = (usize, f64)> {
        self.row(vertex)
            .map(|edge| (self.targets[edge] as usize, self.weights.as_ref().map_or(1.0, |all| all[edge])))
    }

    /// Each edge's source, target and weight.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        self.vertices().flat_map(|from| self.leaving(from).map(move |(to, weight)| (from, to, weight)))
    }

    /// Each vertex's other neighbours, ascending: by its own edges, and perhaps `backwards` too.
    pub fn neighbours(&self, backwards: bool) -> Vec<Vec<u32>> {
        let mut lists = vec![Vec::new(); self.vertices().len()];
        for (from, to, _) in self.edges().filter(|(from, to, _)| from != to) {
            lists[from].push(to as u32);
            lists[to].extend(backwards.then_some(from as u32));
        }
        for list in &mut lists {
            list.sort_unstable();
            list.dedup();
        }
        lists
    }

    /// A vertex that its part's least one does not reach within the part.
    pub fn first_cut_off(&self, labels: &[u32]) -> Option<AnalysisFlaw> {
        let (mut is_reached, mut is_searched) = (vec![false; labels.len()], vec![false; labels.len()]);
        for start in self.vertices() {
            if is_reached[start] {
                continue;
            } else if std::mem::replace(&mut is_searched[labels[start] as usize], true) {
                return Some(AnalysisFlaw::Disconnected(start));
            }
            is_reached[start] = true;
            let mut waiting = vec![start];
            while let Some(vertex) = waiting.pop() {
                let is_new = |&next: &usize| {
                    labels[next] == labels[start] && !std::mem::replace(&mut is_reached[next], true)
                };
                waiting.extend(self.leaving(vertex).map(|(next, _)| next).filter(is_new));
            }
        }
        None
    }
}

/// Downloads a value for each vertex.
pub(crate) fn numbers_of<T: Element>(graph: &Graph, values: &Tensor<T>) -> Result<Vec<T>> {
    values.view().require_vector("the answer's tensor", graph.device(), graph.vertex_count())?;
    values.to_vec()
}

/// Downloads a partition's labels, unless they are not numbered as they must be.
pub(crate) fn read_partition(graph: &Graph, parts: &Partition) -> Result<Result<Vec<u32>, AnalysisFlaw>> {
    let (labels, sizes) = (numbers_of(graph, &parts.labels)?, parts.sizes.to_vec()?);
    let mut found = vec![(0, usize::MAX); sizes.len()];
    for (vertex, &label) in labels.iter().enumerate() {
        let Some((size, least)) = found.get_mut(label as usize) else {
            return Ok(Err(AnalysisFlaw::Value(vertex)));
        };
        (*size, *least) = (*size + 1, vertex.min(*least));
    }
    let rank = |part: usize| (std::cmp::Reverse(found[part].0), found[part].1);
    let is_wrong = |&part: &usize| {
        sizes[part] == 0 || sizes[part] != found[part].0 || (part > 0 && rank(part) < rank(part - 1))
    };
    Ok((0..sizes.len()).find(is_wrong).map_or(Ok(labels), |part| Err(AnalysisFlaw::Numbering(part))))
}

/// The first vertex whose score differs from the expected by more than `relative` of that, plus `absolute`.
pub(crate) fn first_far_from(
    scores: &[f32],
    expected: &[f64],
    relative: f64,
    absolute: f64,
) -> Option<AnalysisFlaw> {
    let is_near = |(&score, &expected): (&f32, &f64)| {
        (f64::from(score) - expected).abs() <= relative * expected + absolute
    };
    scores.iter().zip(expected).position(|pair| !is_near(pair)).map(AnalysisFlaw::Value)
}
