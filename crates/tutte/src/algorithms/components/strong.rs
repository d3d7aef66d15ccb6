//! Strongly connected components, in three steps (Slota, Rajamanickam and Madduri's Multistep, 2014).
//!
//! Trimming peels the vertices with no edge in or no edge out. A search each way from a hub then finds the largest component.
//! The rest is split as ECL-SCC does (Alabandi and others, 2023): each vertex learns the least priority that reaches it, and
//! the least that it reaches. If both are one vertex's, it is in that one's component. Otherwise the pair is its class, and
//! edges between classes are ignored from then on. Priorities are random, so a chain of components takes few rounds.

use tutte_kernels::algorithms::components::{self, PropagationLaunch, SETTLED, SplitLaunch};

use super::Components;
use crate::algorithms::analysis::least_members;
use crate::algorithms::cores::peel_levels;
use crate::algorithms::distances::{self, SearchGraph};
use crate::call::{Call, Outcome, Stop};
use crate::device::{Buffer, run};
use crate::ops::{Csr, Traversal, copy, gather, iota, sort_pairs, zeros};
use crate::tensor::View;
use crate::{AnalysisOptions, ElementType, Graph, Partition, Result, SearchStatus, Tensor};

/// Each band of priorities is so many times as large as the last.
const BAND_GROWTH: usize = 8;

/// The strongly connected components: the largest sets in which each vertex has a path to each other.
///
/// ```
/// use tutte::{AnalysisOptions, Device, Graph, Tensor, strong_components};
///
/// let edges = Tensor::from_shape(&Device::auto()?, &[2, 3], &[0u32, 1, 2, /* to */ 1, 2, 1])?;
/// let found = strong_components(&Graph::from_edges(&edges, None)?, &AnalysisOptions::default())?;
/// assert_eq!(found.parts.labels.to_vec()?, [1, 0, 0]);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "scc")]
pub fn strong_components(graph: &Graph, options: &AnalysisOptions) -> Result<Components> {
    if graph.is_undirected()? {
        return super::components(graph, options);
    }
    let (call, device, vertices) = (options.call(), graph.device(), graph.vertex_count());
    let (both, labels) = ([graph.csr(), &graph.incoming()?].map(Csr::unweighted), iota(device, vertices)?);
    let _budget = call.reserve(device, 64 * vertices + graph.edge_count() / 8)?;
    let status = Stop::status(label(&both, &labels, &call), SearchStatus::Complete)?;
    Ok(Components { parts: Partition::of_least_members(&least_members(&labels, vertices)?)?, status })
}

/// Labels each vertex with one of its component. `both` has the edges out and in.
fn label(both: &[Csr; 2], labels: &Buffer, call: &Call) -> Outcome<()> {
    let (device, vertices, shape) = (labels.device(), labels.len(), labels.device().shape());
    let classes = Buffer::indices(device, vertices)?;
    let split = || SplitLaunch::new(labels.arg(), classes.arg());
    {
        let degrees = trim(both, &call.silent())?;
        let pivot = degrees.argmax()?;
        let [forward, backward] =
            [0, 1].map(|way| reach(&both[way], &both[1 - way], pivot.buffer(), &call.silent()));
        let (forward, backward, pivot) = (forward?, backward?, pivot.to_scalar()?);
        run!(
            device,
            labels.tiles(),
            components::split_by_pivot(
                degrees.buffer().arg(),
                pivot,
                forward.arg(),
                backward.arg(),
                split(),
                shape
            )
        )?;
    }

    let mut open = Tensor::<u32>::vector(classes.clone()).not_equal(SETTLED)?.nonzero()?.buffer().clone();
    let mut traversal = Traversal::repeating(device, vertices, 1)?;
    for round in 0u32.. {
        if open.len() == 0 {
            call.report(1.0, round.into());
            break;
        }
        call.poll(1.0 - open.len() as f64 / vertices as f64, round.into())?;
        let salt = round.wrapping_mul(0x85eb_ca6b);
        let mut spread = |graph: &Csr| {
            let least = Buffer::indices(device, vertices)?;
            run!(device, open.tiles(), components::draw_priorities(open.arg(), salt, least.arg(), shape))?;
            let entered = copy(&least)?;
            for seeds in bands(&open, &least)? {
                traversal.seed(seeds.buffer())?;
                traversal.finish(graph, call, |cubes, advance, step| {
                    let state = PropagationLaunch::new(classes.arg(), entered.arg(), least.arg());
                    run!(device, cubes, components::propagate_priorities(advance, state, step))
                })?;
            }
            Outcome::Ok(least)
        };
        let (forward, backward) = (spread(&both[0])?, spread(&both[1])?);
        let (rest, count) = (Buffer::indices(device, open.len())?, zeros(device, ElementType::U32, 1)?);
        run!(
            device,
            open.tiles(),
            components::split_by_priorities(
                open.arg(),
                salt,
                forward.arg(),
                backward.arg(),
                split(),
                rest.arg(),
                count.arg(),
                shape
            )
        )?;
        open = rest.prefix(count.to_vec::<u32>()?[0] as usize);
    }
    Ok(())
}

/// The open vertices by priority, in ever larger bands. Spreading one band at a time spares most vertices the priorities that a
/// lesser one would replace, which takes a third off the time of a long chain of components.
fn bands(open: &Buffer, priorities: &Buffer) -> Result<Vec<Tensor<u32>>> {
    let sorted = sort_pairs(gather(priorities, open)?, copy(open)?, u32::MAX)?.1;
    let starts = std::iter::successors(Some(0), |start| Some(BAND_GROWTH * start + 1));
    let band = |start: usize| {
        Tensor::of(View::strided(&sorted, start, (BAND_GROWTH * start + 1).min(open.len()) - start, 1))
            .contiguous()
    };
    starts.take_while(|&start| start < open.len()).map(band).collect()
}

/// For each vertex, the lesser of its edges in and out that trimming leaves. One for which it is zero is on no cycle.
fn trim(both: &[Csr; 2], call: &Call) -> Outcome<Tensor<u32>> {
    let left = |way: usize| {
        let degrees = both[1 - way].out_degrees()?;
        peel_levels(&both[way], &degrees, 0, call).map(|()| Tensor::<u32>::vector(degrees))
    };
    Ok(left(0)?.minimum(&left(1)?)?)
}

/// Each vertex's hops from the pivot.
fn reach(graph: &Csr, reversed: &Csr, pivot: &Buffer, call: &Call) -> Outcome<Buffer> {
    let hops = |graph: &Csr| SearchGraph::hops(graph.clone(), u64::from(u32::MAX - 1));
    let searched = distances::search(&hops(graph), &|| Ok(hops(reversed)), None, pivot, None, call)?;
    searched.status.into_outcome().map(|()| searched.keys)
}
