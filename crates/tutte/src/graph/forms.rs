//! A graph's undirected and simple forms.

use tutte_kernels::ops::number::Operation;

use super::Graph;
use crate::device::Buffer;
use crate::ops::{Csr, Runs, argsort_by, copy, gather, nonzero, read_weights, reduce_segments};
use crate::tensor::View;
use crate::{Result, Tensor};

/// What [`Graph::simple`] keeps of the weights of parallel edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Parallels {
    /// Their sum. One that overflows is an error.
    Sum,
    /// The least.
    Min,
    /// That of the first. In an undirected graph, both directions get the first from the lesser vertex.
    First,
}

struct IsUndirected(bool);

/// Edges as lists, in any order.
struct EdgeList {
    sources: Buffer,
    targets: Buffer,
    weights: Option<Buffer>,
}

impl EdgeList {
    fn of(csr: &Csr) -> Result<Self> {
        Ok(Self { sources: csr.sources()?, targets: csr.targets.clone(), weights: csr.weights.clone() })
    }

    fn ends(&self) -> [Tensor<u32>; 2] {
        [&self.sources, &self.targets].map(|ends| Tensor::vector(ends.clone()))
    }

    fn gather(&self, edges: &Buffer) -> Result<Self> {
        let weights = self.weights.as_ref().map(|weights| gather(weights, edges)).transpose()?;
        Ok(Self { sources: gather(&self.sources, edges)?, targets: gather(&self.targets, edges)?, weights })
    }

    fn into_csr(self, vertices: usize) -> Result<Csr> {
        Csr::from_pairs(vertices, self.sources, self.targets, self.weights.as_ref())
    }
}

impl Graph {
    /// Whether each edge has its own reverse of the same weight. A loop is its own. The first call sorts the edges, unless
    /// the graph was made [`undirected`](Self::undirected).
    #[doc(alias = "is_symmetric")]
    pub fn is_undirected(&self) -> Result<bool> {
        Ok(self.derive(|csr| Ok(IsUndirected(unpaired(csr)?.sources.len() == 0)))?.0)
    }

    /// This graph with the reverse of each edge that lacks one, so that it [is undirected](Self::is_undirected). They
    /// come after their source's other edges. Opposite edges of two weights both stay, until [`simple`](Self::simple)
    /// joins them.
    ///
    /// ```
    /// use tutte::{Device, Graph, Parallels, Tensor};
    ///
    /// let device = Device::auto()?;
    /// let edges = Tensor::from_shape(&device, &[2, 3], &[0u32, 1, 1, /* to */ 1, 0, 1])?;
    /// let graph = Graph::from_weighted_edges(&edges, &Tensor::from_slice(&device, &[2, 3, 9])?, None)?;
    /// let roads = graph.undirected()?.simple(Parallels::Min)?;
    /// assert_eq!(roads.to_adjacency::<i32>()?.to_vec()?, [0, 2, 2, 0]);
    /// # Ok::<(), tutte::Error>(())
    /// ```
    #[doc(alias = "symmetrize", alias = "to_undirected")]
    pub fn undirected(&self) -> Result<Self> {
        if self.is_known_undirected() {
            return Ok(self.clone());
        }
        self.device().exclusive(|| {
            let EdgeList { sources, targets, weights } = unpaired(&self.csr)?;
            if sources.len() == 0 {
                return self.clone().known_undirected(true);
            }
            let reverses =
                EdgeList { sources: targets, targets: sources, weights }.into_csr(self.vertex_count())?;
            Self::new(self.csr.appended(&reverses)?).known_undirected(true)
        })
    }

    /// This graph without loops, and with one edge in place of parallel ones. Each vertex's targets ascend. A graph
    /// without weights stays so, and an undirected one stays undirected.
    #[doc(alias = "coalesce", alias = "simplify")]
    pub fn simple(&self, parallels: Parallels) -> Result<Self> {
        // The two directions could differ in which edge is first, and in how a sum rounds.
        let by_halves = self.csr.weights.is_some() && parallels != Parallels::Min && self.is_undirected()?;
        self.device().exclusive(|| {
            let all = EdgeList::of(&self.csr)?;
            let [sources, targets] = all.ends();
            let is_kept = if by_halves { sources.less(&targets)? } else { sources.not_equal(&targets)? };
            let edges = all.gather(&nonzero(is_kept.buffer())?.positions)?;
            drop((all, sources, is_kept));
            let joined = join_parallels(edges, self.vertex_count(), parallels)?;
            let csr = if by_halves {
                Csr { targets: copy(&joined.targets)?, ..joined.clone() }
                    .into_transposed()?
                    .appended(&joined)?
            } else {
                joined
            };
            Self::new(csr).known_undirected(self.is_known_undirected())
        })
    }

    pub(super) fn is_known_undirected(&self) -> bool {
        self.derived.known::<IsUndirected>().is_some_and(|known| known.0)
    }

    /// Records that the graph is undirected, if that `is_known`.
    pub(super) fn known_undirected(self, is_known: bool) -> Result<Self> {
        if is_known {
            self.derive(|_| Ok(IsUndirected(true)))?;
        }
        Ok(self)
    }
}

fn join_parallels(edges: EdgeList, vertices: usize, parallels: Parallels) -> Result<Csr> {
    let sorted = edges.gather(&argsort_by([&edges.sources, &edges.targets], vertices, None)?)?;
    drop(edges);
    let runs = Runs::of(&[&sorted.sources, &sorted.targets])?;
    let join = |weights: &Buffer| match parallels {
        Parallels::First => runs.first_of(weights),
        Parallels::Min => reduce_segments(weights, &runs.offsets, Operation::Min),
        Parallels::Sum => {
            let sums = reduce_segments(weights, &runs.offsets, Operation::Add)?;
            read_weights("the sum of the weights of edge", &View::vector(&sums))
        }
    };
    let weights = sorted.weights.as_ref().map(join).transpose()?;
    EdgeList { sources: runs.first_of(&sorted.sources)?, targets: runs.first_of(&sorted.targets)?, weights }
        .into_csr(vertices)
}

/// The edges that have no reverse of their own.
///
/// Edges of the same two ends and weight form a run. If it has more that go one way than the other, it gives so many.
fn unpaired(csr: &Csr) -> Result<EdgeList> {
    let all = EdgeList::of(csr)?;
    let [sources, targets] = all.ends();
    let (low, high) = (sources.minimum(&targets)?, sources.maximum(&targets)?);
    let order = argsort_by([low.buffer(), high.buffer()], csr.vertices(), all.weights.as_ref())?;
    let sorted = EdgeList {
        sources: low.buffer().clone(),
        targets: high.buffer().clone(),
        weights: all.weights.clone(),
    }
    .gather(&order)?;
    let runs = Runs::of(
        &[Some(&sorted.sources), Some(&sorted.targets), sorted.weights.as_ref()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>(),
    )?;
    drop((low, high));

    // For each edge, how many of its run go one way.
    let in_run = |goes: Tensor<u32>| {
        let counts = reduce_segments(&gather(goes.buffer(), &order)?, &runs.offsets, Operation::Add)?;
        Result::Ok(Tensor::<u32>::vector(gather(&counts, &runs.numbers)?))
    };
    let (up, down) = (in_run(sources.less(&targets)?)?, in_run(sources.greater(&targets)?)?);
    let excess = up.maximum(&down)?.sub(&up.minimum(&down)?)?;
    let place = Tensor::arange(csr.device(), csr.edges())?
        .sub(&Tensor::vector(gather(&runs.offsets, &runs.numbers)?))?;
    let chosen = place.less(&excess)?.nonzero()?;
    let (edges, goes_down) = (sorted.gather(chosen.buffer())?, up.less(&down)?.gather(0, &chosen)?);
    let [low, high] = edges.ends();
    let (sources, targets) = (low.mask_where(&goes_down, &high)?, high.mask_where(&goes_down, &low)?);
    Ok(EdgeList { sources: sources.buffer().clone(), targets: targets.buffer().clone(), ..edges })
}
