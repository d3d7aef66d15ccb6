//! A minimum or maximum spanning forest, by Borůvka's method with a filter, as in ECL-MST (Fallin and others, 2023).
//!
//! In each round every tree takes its best edge to another, which at least halves the trees. A dense graph is first solved on
//! its best edges alone, after which few of the others still join two trees. Of equal weights the edge that comes first wins, so
//! the forest is Kruskal's, on every device.

mod check;

use std::fmt;

use tutte_kernels::algorithms::forest::{self, CandidatesLaunch, KeyedEdgesLaunch, TreesLaunch};
use tutte_kernels::ops::number::{NumberKind, Operation};

pub use self::check::check_spanning_forest;
use crate::algorithms::analysis::{call_options, widest_float};
use crate::call::{Call, Outcome, Stop};
use crate::device::{Buffer, Portable, run};
use crate::ops::{Csr, cast_rounded, copy, csr_arg, fill, filled, gather, iota, reduce_all, shortcut, zeros};
use crate::tensor::View;
use crate::{AnyWeights, Control, Element, ElementType, Result, SearchStatus, Side, Tensor};

/// The edges for each vertex that are tried first, and the edges sampled to find where they end.
const FIRST_EDGES: usize = 4;
const SAMPLE: usize = 1024;

/// Options for [`spanning_forest`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ForestOptions {
    maximum: bool,
    memory_budget: Option<u64>,
    control: Control,
}

call_options!(ForestOptions);

impl ForestOptions {
    /// Finds the forest of the greatest weight, and not of the least.
    #[must_use]
    pub fn maximum(self, maximum: bool) -> Self {
        Self { maximum, ..self }
    }
}

/// A tree for each component.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpanningForest {
    /// `[2, edges]`: a row of each edge's lesser end, which ascend, and a row of its greater.
    pub edges: Tensor<u32>,
    /// Each edge's place in [`Graph::edges`](crate::Graph::edges).
    pub positions: Tensor<u32>,
    /// The sum of the weights, in the device's widest float.
    pub weight: f64,
    /// Whether the call ran to its end. If not, the edges are part of the forest.
    pub status: SearchStatus,
    weights: Option<Untyped>,
}

/// A vector whose element type is the graph's.
#[derive(Clone)]
struct Untyped(Buffer);

impl fmt::Debug for Untyped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}]", self.0.element(), self.0.len())
    }
}

impl SpanningForest {
    /// The type of the weights, if the graph has any.
    pub fn weight_type(&self) -> Option<ElementType> {
        self.weights.as_ref().map(|weights| weights.0.element())
    }

    /// Each edge's weight, if the graph has any. `W` must be [their type](Self::weight_type).
    pub fn weights<W: Element>(&self) -> Result<Option<Tensor<W>>> {
        let typed = |Untyped(weights): &Untyped| {
            weights.require_type::<W>("the forest's weights").map(|()| Tensor::vector(weights.clone()))
        };
        self.weights.as_ref().map(typed).transpose()
    }
}

/// The spanning forest of the least weight, of an undirected graph. Without weights each edge counts 1.
///
/// ```
/// use tutte::{Device, ForestOptions, Graph, Tensor, spanning_forest};
///
/// let device = Device::auto()?;
/// let edges = Tensor::from_shape(&device, &[2, 3], &[0u32, 1, 0, /* to */ 1, 2, 2])?;
/// let graph = Graph::from_weighted_edges(&edges, &Tensor::from_slice(&device, &[5, 2, 4])?, None)?.undirected()?;
/// let forest = spanning_forest(&graph, &ForestOptions::default())?;
/// assert_eq!((forest.edges.to_vec()?, forest.weight), (vec![0, 1, /* to */ 2, 2], 6.0));
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "mst", alias = "msf", alias = "minimum_spanning_tree", alias = "boruvka", alias = "kruskal")]
pub fn spanning_forest(graph: &impl AnyWeights, options: &ForestOptions) -> Result<SpanningForest> {
    graph.rows().require_undirected("a spanning forest")?;
    solve(graph.rows().csr(), options)
}

fn solve(graph: &Csr, options: &ForestOptions) -> Result<SpanningForest> {
    let (call, device) = (options.call(), graph.device());
    let _budget = call.reserve(device, 8 * graph.edges() + 48 * graph.vertices())?;
    let chosen = filled(device, ElementType::U32, graph.vertices(), u32::MAX.into())?;
    let status =
        Stop::status(Boruvka::new(graph, options.maximum)?.grow(&chosen, &call), SearchStatus::Complete)?;

    let chosen = Tensor::<u32>::vector(chosen);
    let positions = chosen.compress(0, &chosen.not_equal(u32::MAX)?)?.sort(0)?;
    let sources =
        Tensor::<u32>::vector(graph.offsets.clone()).searchsorted(&positions, Side::Right)?.sub(1)?;
    let edges = Tensor::stack(0, &[sources, Tensor::vector(gather(&graph.targets, positions.buffer())?)])?;
    let weights = graph.weights.as_ref().map(|all| gather(all, positions.buffer())).transpose()?;
    let sum = |weights| {
        reduce_all(&cast_rounded(&View::vector(weights), widest_float(device))?.buffer, Operation::Add)
    };
    let weight = weights.as_ref().map_or(Ok(positions.len() as f64), sum)?;
    Ok(SpanningForest { edges, positions, weight, status, weights: weights.map(Untyped) })
}

struct Boruvka<'a> {
    graph: &'a Csr,
    weights: (Option<Buffer>, usize, NumberKind),
    flip: u32,
    /// The fields of the kernels' `Candidates`.
    candidates: [Buffer; 3],
    best: Buffer,
}

impl<'a> Boruvka<'a> {
    fn new(graph: &'a Csr, maximum: bool) -> Result<Self> {
        let (weights, list) = (graph.weight_words()?, |len| Buffer::indices(graph.device(), len));
        Ok(Self {
            graph,
            flip: if maximum { u32::MAX } else { 0 },
            candidates: [list(graph.targets.tiles())?, list(graph.edges())?, list(graph.edges())?],
            best: list((weights.1 + 1) * graph.vertices())?,
            weights,
        })
    }

    /// Writes at each vertex that stops being a root the edge by which it did.
    fn grow(&self, chosen: &Buffer, call: &Call) -> Outcome<()> {
        let (device, mut roots) = (chosen.device(), iota(chosen.device(), chosen.len())?);
        let mut rounds = 0;
        for greatest in self.first_keys()?.into_iter().chain([u32::MAX]) {
            let mut fresh = Some(greatest);
            loop {
                call.poll(1.0 - 0.8f64.powi(rounds), rounds as u64)?;
                let Some(joined) = device.exclusive(|| self.round(&roots, fresh.take(), chosen))? else {
                    break;
                };
                (roots, rounds) = (joined, rounds + 1);
            }
        }
        call.report(1.0, rounds as u64);
        Ok(())
    }

    /// The first word of the key at which the edges to try first end, if the graph is dense.
    fn first_keys(&self) -> Result<Option<u32>> {
        let (device, edges, first) =
            (self.graph.device(), self.graph.edges(), FIRST_EDGES * self.graph.vertices());
        if edges <= 2 * first || self.graph.weights.is_none() {
            return Ok(None);
        }
        let keys = Buffer::indices(device, SAMPLE.min(edges))?;
        run!(
            device,
            keys.tiles(),
            forest::sample_keys(self.edges_arg(), edges / keys.len(), keys.arg(), device.shape())
        )?;
        Ok(Some(*keys.to_vec::<u32>()?.select_nth_unstable(keys.len() * first / edges).1))
    }

    /// Gives the roots after a round, unless no edge joins two trees. It takes `fresh` edges up to that key from the graph.
    fn round(&self, roots: &Buffer, fresh: Option<u32>, chosen: &Buffer) -> Result<Option<Buffer>> {
        let (device, shape, tiles) = (roots.device(), roots.device().shape(), self.graph.targets.tiles());
        let [counts, sources, edges] = &self.candidates;
        let candidates = || CandidatesLaunch::new(counts.arg(), sources.arg(), edges.arg());
        let trees = || TreesLaunch::new(roots.arg(), self.best.arg(), self.best.arg());
        let is_busy = zeros(device, ElementType::U32, 1)?;
        fill(&self.best, u32::MAX.into())?;
        run!(
            device,
            tiles,
            forest::keep_crossing(
                self.edges_arg(),
                fresh.unwrap_or(0),
                candidates(),
                trees(),
                is_busy.arg(),
                fresh.is_some(),
                shape
            )
        )?;
        if is_busy.to_vec::<u32>()? == [0] {
            return Ok(None);
        }
        for word in 1..=self.weights.1 {
            run!(device, tiles, forest::break_ties(self.edges_arg(), candidates(), trees(), word, shape))?;
        }
        let parents = copy(roots)?;
        run!(
            device,
            tiles,
            forest::hook_trees(self.edges_arg(), candidates(), trees(), parents.arg(), chosen.arg(), shape)
        )?;
        shortcut(&parents).map(|()| Some(parents))
    }

    fn edges_arg(&self) -> KeyedEdgesLaunch<Portable> {
        let (words, width, kind) = &self.weights;
        KeyedEdgesLaunch::new(
            csr_arg(&self.graph.offsets, &self.graph.targets, words.as_ref()),
            self.flip,
            *width,
            *kind,
        )
    }
}
