//! An independent check of distances, by tight edges, on the host.

use super::keys::{Metric, weights_as};
use super::{Distance, DistanceOptions, Distances, NO_VERTEX};
use crate::primitives::read_indices;
use crate::{Graph, Index, Result, Tensor};

/// Something that shows an answer to be wrong, and the vertex at which it shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DistanceFlaw {
    /// It is a source, but its distance is not zero or it has a predecessor.
    Source(usize),
    /// An edge offers it a shorter distance within the limit.
    TooLong(usize),
    /// No path has its distance, or that is past the limit. If there are predecessors, theirs does not.
    TooShort(usize),
}

/// Proves an answer right, or returns its first flaw.
///
/// Distances are the shortest if no edge improves on them and tight edges lead to each from a source.
/// Where the answer has predecessors, only their edges may be used, which proves them a forest too.
pub fn check_distances<D: Distance, I: Index>(
    graph: &Graph,
    sources: &Tensor<I>,
    options: &DistanceOptions<D>,
    answer: &Distances<D>,
) -> Result<Option<DistanceFlaw>> {
    let (device, vertices) = (graph.device(), graph.vertex_count());
    sources.view().require_vector("the source tensor", device, sources.len())?;
    answer.distances.view().require_vector("the distance tensor", device, vertices)?;
    answer
        .predecessors
        .as_ref()
        .map(|links| links.view().require_vector("the predecessor tensor", device, vertices))
        .transpose()?;
    Metric::of::<D>(graph)?;
    let along = if options.reversed { graph.transpose()? } else { graph.clone() };
    let csr = along.csr();
    let (offsets, targets) = (csr.offsets.to_vec::<u32>()?, csr.targets.to_vec::<u32>()?);
    let weights = csr.weights.as_ref().map(|weights| weights_as::<D>(weights)?.to_vec::<D>()).transpose()?;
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
        for edge in offsets[from as usize] as usize..offsets[from as usize + 1] as usize {
            let to = targets[edge] as usize;
            let offered = distances[from as usize]
                .plus(weights.as_ref().map_or(D::of_real(1.0), |weights| weights[edge]));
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
