//! Modularity (Newman and Girvan, 2004), and for directed graphs Leicht and Newman's (2008).

use tutte_kernels::algorithms::communities;
use tutte_kernels::ops::number::Operation;

use crate::algorithms::analysis::scaled_weights;
use crate::device::{Buffer, run};
use crate::ops::{Csr, reduce_segments, total};
use crate::{Element, ElementType, Error, Graph, Index, Result, Tensor};

/// The share of the weight that lies within communities, less `resolution` times the share that chance would put there.
///
/// Vertices with equal `labels` are one community. Parallel edges each count, and a loop of an undirected graph has two ends, as in
/// networkx. A graph whose edges weigh nothing has 0.
///
/// ```
/// use tutte::{Device, Graph, Tensor, modularity};
///
/// let device = Device::auto()?;
/// let pairs = Graph::from_edges(&Tensor::from_shape(&device, &[2, 2], &[0u32, 2, /* to */ 1, 3])?, None)?.undirected()?;
/// assert_eq!(modularity(&pairs, &Tensor::from_slice(&device, &[7, 7, -1, -1])?, 1.0)?, 0.5);
/// # Ok::<(), tutte::Error>(())
/// ```
pub fn modularity<I: Index>(graph: &Graph, labels: &Tensor<I>, resolution: f64) -> Result<f64> {
    labels.view().require_vector("the label tensor", graph.device(), graph.vertex_count())?;
    require_resolution(resolution)?;
    let distinct = labels.unique()?;
    of_numbered(graph, &distinct.inverse, distinct.values.len(), resolution)
}

pub(super) fn require_resolution(value: f64) -> Result<()> {
    if (0.0..=1e9).contains(&value) {
        Ok(())
    } else {
        Err(Error::BadArgument { name: "the resolution", value, expected: "from 0 to 10⁹" })
    }
}

/// The labels are below `count`.
pub(super) fn of_numbered(graph: &Graph, labels: &Tensor<u32>, count: usize, resolution: f64) -> Result<f64> {
    let within = if graph.device().supports(ElementType::F64) { shares::<f64> } else { shares::<f32> };
    let [found, expected] = graph.device().exclusive(|| within(graph, labels, count))?;
    Ok(found - resolution * expected)
}

/// The share of the weight that is within communities, and the share that would be by chance.
fn shares<F: Element>(graph: &Graph, labels: &Tensor<u32>, count: usize) -> Result<[f64; 2]> {
    let (device, is_undirected) = (graph.device(), graph.is_undirected()?);
    // The weight within communities, and the weight that leaves each one's vertices.
    let weigh = |graph: &Csr| {
        let graph = Csr {
            weights: graph.weights.as_ref().map(scaled_weights).transpose()?.map(|scaled| scaled.0),
            ..graph.clone()
        };
        let terms = Buffer::new(device, F::TYPE, graph.edges())?;
        let (inner, loop_ends) = (Buffer::new(device, F::TYPE, terms.tiles())?, 1 + u32::from(is_undirected));
        run!(
            device,
            inner.len(),
            communities::weigh_edges(
                graph.arg(),
                labels.buffer().arg(),
                loop_ends,
                terms.arg(),
                inner.arg(),
                device.shape(),
                terms.storage()
            )
        )?;
        let strengths = Tensor::<F>::vector(reduce_segments(&terms, &graph.offsets, Operation::Add)?);
        Result::Ok((
            total(&inner)?,
            Tensor::<F>::zeros(device, &[count])?.scatter_add(0, labels, &strengths)?,
        ))
    };
    let (inner, leaving) = weigh(graph.csr())?;
    let entering = if is_undirected { leaving.clone() } else { weigh(graph.transpose()?.csr())?.1 };
    Ok(match total(leaving.buffer())? {
        0.0 => [0.0; 2],
        all => [inner / all, total(leaving.mul(&entering)?.buffer())? / all / all],
    })
}
