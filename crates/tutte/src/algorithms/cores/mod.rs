//! Core numbers, by peeling in parallel (Kabir and Madduri's PKC, 2017).
//!
//! At each level, the vertices whose degree has fallen to it are removed, and then those whose degree falls by that. A vertex's
//! core number is the level at which it goes. Levels that no vertex has are skipped, and each looks only at what remains.

mod check;

use tutte_kernels::algorithms::cores::{self, PeelingLaunch};

pub use self::check::check_cores;
use crate::call::{Call, Outcome, Stop};
use crate::device::{Buffer, run};
use crate::ops::{Csr, Traversal, iota, zeros};
use crate::{AnalysisOptions, ElementType, Graph, Result, SearchStatus, Tensor};

/// Each vertex's core number.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cores {
    /// The greatest k for which the vertex is in a subgraph whose degrees are all at least k.
    pub cores: Tensor<u32>,
    /// Whether the call ran to its end. If not, no number is too low.
    pub status: SearchStatus,
}

/// The core number of each vertex of an undirected graph. It sees no weights and no loops, and parallel edges as one.
///
/// ```
/// use tutte::{AnalysisOptions, Device, Graph, Tensor, cores};
///
/// // A triangle with a tail.
/// let edges = Tensor::from_shape(&Device::auto()?, &[2, 4], &[0u32, 1, 2, 2, /* to */ 1, 2, 0, 3])?;
/// let graph = Graph::from_edges(&edges, None)?.undirected()?;
/// assert_eq!(cores(&graph, &AnalysisOptions::default())?.cores.to_vec()?, [2, 2, 2, 1]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "k_core", alias = "core_number", alias = "coreness", alias = "degeneracy")]
pub fn cores(graph: &Graph, options: &AnalysisOptions) -> Result<Cores> {
    let (call, graph) = (options.call(), graph.skeleton()?);
    graph.require_undirected("finding cores")?;
    let _budget = call.reserve(graph.device(), (Traversal::BYTES + 16) * graph.vertex_count())?;
    let degrees = graph.csr().out_degrees()?;
    let status = Stop::status(peel_levels(graph.csr(), &degrees, u32::MAX, &call), SearchStatus::Complete)?;
    Ok(Cores { cores: Tensor::vector(degrees), status })
}

/// Peels the levels up to `last`. Removing a vertex lowers the `degrees` of its targets, which must count those edges.
pub(crate) fn peel_levels(graph: &Csr, degrees: &Buffer, last: u32, call: &Call) -> Outcome<()> {
    let (device, vertices) = (graph.device(), graph.vertices());
    let (mut traversal, at_level) = (Traversal::once(device, vertices)?, Buffer::indices(device, vertices)?);
    let mut lists = [iota(device, vertices)?, Buffer::indices(device, vertices)?];
    let (mut level, mut remaining) = (0, vertices);
    while remaining > 0 && level <= last {
        call.poll(1.0 - remaining as f64 / vertices as f64, level.into())?;
        let counts = device.exclusive(|| {
            let (counts, open) = (zeros(device, ElementType::U32, 3)?, lists[0].prefix(remaining));
            run!(
                device,
                open.tiles(),
                cores::split_by_degree(
                    open.arg(),
                    degrees.arg(),
                    level,
                    at_level.arg(),
                    lists[1].arg(),
                    counts.arg(),
                    device.shape()
                )
            )?;
            counts.to_vec::<u32>()
        })?;
        lists.swap(0, 1);
        remaining = counts[1] as usize;
        if counts[0] == 0 {
            level = !counts[2];
            continue;
        }
        traversal.seed(&at_level.prefix(counts[0] as usize))?;
        traversal.finish(graph, call, |cubes, advance, step| {
            run!(
                device,
                cubes,
                cores::peel(advance, PeelingLaunch::new(degrees.arg(), degrees.arg(), level), step)
            )
        })?;
        level += 1;
    }
    call.report(1.0, level.into());
    Ok(())
}
