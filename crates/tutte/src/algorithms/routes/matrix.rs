//! Many-to-many shortest paths: the matrix of distances from each source to each target.

use super::batch::{Batch, Goals};
use super::{DistanceMatrixOptions, Network, RouteMethod, too_far};
use crate::algorithms::distances::limit_key;
use crate::device::MAX_ELEMENTS;
use crate::{Distance, Error, Index, Result, SearchStatus, Tensor};

/// The distance from each source to each target.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DistanceMatrix<D: Distance> {
    /// `[sources, targets]`, with [`Distance::UNREACHED`] where there is no path within the limit, and
    /// outside what was [`searched`](Self::searched).
    pub distances: Tensor<D>,
    /// How many sources and how many targets, from the first, have known distances: all of them, unless the call was
    /// stopped.
    pub searched: [usize; 2],
    /// Whether the call ran to its end.
    pub status: SearchStatus,
    /// The method of the last search.
    pub method: RouteMethod,
}

/// The distance from each of `sources` to each of `targets`, on a [`Graph`](crate::Graph) or a
/// [`Grid`](crate::Grid). The types are as for [`routes`](crate::routes()).
///
/// It runs one search from each source or, if there are fewer targets, one backwards from each target. Floats are then
/// added from the target on, which may change their last bits.
///
/// ```
/// use tutte::ndarray::{Array2, array};
/// use tutte::{Device, Graph, DistanceMatrixOptions, Tensor, distance_matrix};
///
/// let device = Device::auto()?;
/// let ring = Graph::from_edges(&Tensor::from_shape(&device, &[2, 3], &[0u32, 1, 2, /* to */ 1, 2, 0])?, None)?;
/// let (sources, targets) = (Tensor::from_slice(&device, &[0u32, 1])?, Tensor::from_slice(&device, &[0u32, 1, 2])?);
/// let found: Array2<u32> = distance_matrix(&ring, &sources, &targets, &DistanceMatrixOptions::default())?.distances.to_ndarray()?;
/// assert_eq!(found, array![[0, 1, 2], [2, 0, 1]]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "many_to_many", alias = "od_matrix")]
pub fn distance_matrix<D: Distance, I: Index>(
    network: &dyn Network,
    sources: &Tensor<I>,
    targets: &Tensor<I>,
    options: &DistanceMatrixOptions<D>,
) -> Result<DistanceMatrix<D>> {
    let (network, call) = (network.kind(), &options.plan.call());
    let limit = limit_key(options.limit)?;
    let (rows, columns) = (sources.len(), targets.len());
    Error::at_most("distances", rows.saturating_mul(columns), MAX_ELEMENTS)?;
    let sources = network.read_vertices("source", &sources.view())?;
    let targets = network.read_vertices("target", &targets.view())?;

    let backwards = columns < rows;
    let problem = network.problem::<D>(limit, backwards)?;
    let (starts, goals, strides) =
        if backwards { (&targets, &sources, [1, columns]) } else { (&sources, &targets, [columns, 1]) };
    let reversed_graph = &|| network.problem::<D>(limit, !backwards);
    let batch = Batch { strides, ..Batch::of_costs(&problem, starts, goals, Goals::Shared) };
    let solved = batch.solve(reversed_graph, &options.plan, call)?;
    if let Some(place) = problem.first_too_far(&solved.costs)? {
        return Err(too_far::<D>(&targets, place % columns));
    }
    let distances = Tensor::new(problem.metric.distances::<D>(solved.costs, true)?, &[rows, columns]);
    let searched = match solved.status {
        SearchStatus::Complete => [rows, columns],
        _ if backwards => [rows, solved.finished],
        _ => [solved.finished, columns],
    };
    Ok(DistanceMatrix { distances, searched, status: solved.status, method: solved.method })
}
