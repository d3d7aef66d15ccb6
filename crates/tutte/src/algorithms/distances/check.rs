//! An independent SSSP verifier: it checks distances by tight edges, on the host.

use super::keys::{Metric, weights_as};
use super::{Distance, DistanceOptions, Distances, NO_VERTEX};
use crate::device::Buffer;
use crate::ops::read_indices;
use crate::{Graph, Index, Result, Tensor};

/// Something that shows an answer to be wrong, and the vertex at which it shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DistanceFlaw {
    /// The vertex is a source, but its distance is not zero or it has a predecessor.
    Source(usize),
    /// Relaxing an edge would give the vertex a shorter distance within the limit.
    TooLong(usize),
    /// The vertex's distance is past the limit, or no path has it. If the answer has predecessors, only the path along
    /// them counts.
    TooShort(usize),
}

/// Proves an answer right, or returns its first flaw.
///
/// Distances are the shortest if no edge improves on them and tight edges lead to each from a source.
/// Where the answer has predecessors, only their edges may be used, which proves them a forest too.
/// For a search that was stopped, the flaw is at a vertex that it had not finished.
pub fn check_distances<D: Distance, I: Index>(
    graph: &Graph,
    sources: &Tensor<I>,
    options: &DistanceOptions<D>,
    answer: &Distances<D>,
) -> Result<Option<DistanceFlaw>> {
    let (device, vertices) = (graph.device(), graph.vertex_count());
    sources.view().require_list("the source tensor", device)?;
    answer.distances.view().require_vector("the distance tensor", device, vertices)?;
    answer
        .predecessors
        .as_ref()
        .map(|links| links.view().require_vector("the predecessor tensor", device, vertices))
        .transpose()?;
    let rows = HostRows::<D>::new(&if options.reversed { graph.transpose()? } else { graph.clone() })?;
    let (distances, links) =
        (answer.distances.to_vec()?, answer.predecessors.as_ref().map(Tensor::to_vec).transpose()?);
    let links_to = |vertex: usize, before: u32| links.as_ref().is_none_or(|links| links[vertex] == before);

    let mut waiting = read_indices("source", &sources.view(), vertices)?.0.to_vec::<u32>()?;
    let mut proved = vec![false; vertices];
    for source in waiting.iter().map(|&source| source as usize) {
        if distances[source].real() != 0.0 || !links_to(source, NO_VERTEX) {
            return Ok(Some(DistanceFlaw::Source(source)));
        }
        proved[source] = true;
    }
    while let Some(from) = waiting.pop() {
        for (to, weight) in rows.edges(from) {
            let (to, offered) = (to as usize, distances[from as usize].plus(weight));
            if offered > options.limit || offered == D::UNREACHED {
                continue;
            }
            if offered < distances[to] {
                return Ok(Some(DistanceFlaw::TooLong(to)));
            }
            if offered == distances[to] && links_to(to, from) && !std::mem::replace(&mut proved[to], true) {
                waiting.push(to as u32);
            }
        }
    }
    let unproved = |&vertex: &usize| {
        !proved[vertex] && (distances[vertex] != D::UNREACHED || !links_to(vertex, NO_VERTEX))
    };
    Ok((0..vertices).find(unproved).map(DistanceFlaw::TooShort))
}

/// A graph on the host, with its weights in `D`.
pub(crate) struct HostRows<D> {
    offsets: Vec<u32>,
    targets: Vec<u32>,
    weights: Option<Vec<D>>,
}

impl<D: Distance> HostRows<D> {
    pub fn new(graph: &Graph) -> Result<Self> {
        Metric::of::<D>(graph.device(), graph.weight_type())?;
        let csr = graph.csr();
        let weights = csr.weights.as_ref().map(Self::weights).transpose()?;
        Ok(Self { offsets: csr.offsets.to_vec()?, targets: csr.targets.to_vec()?, weights })
    }

    pub fn weights(weights: &Buffer) -> Result<Vec<D>> {
        weights_as::<D>(weights)?.to_vec()
    }

    /// The target and the weight of each edge that leaves `from`.
    pub fn edges(&self, from: u32) -> impl Iterator<Item = (u32, D)> {
        let weight =
            |edge: usize| self.weights.as_ref().map_or(D::saturating_from(1.0), |weights| weights[edge]);
        (self.offsets[from as usize] as usize..self.offsets[from as usize + 1] as usize)
            .map(move |edge| (self.targets[edge], weight(edge)))
    }
}
