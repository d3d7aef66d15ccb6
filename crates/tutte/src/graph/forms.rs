//! A graph's undirected and simple forms.

use tutte_kernels::ops::number::Operation;

use super::Graph;
use crate::Result;
use crate::device::Buffer;
use crate::ops::{
    Csr, EqualRuns, argsort_by, combine, copy, find, gather, nonzero, read_weights, reduce_segments,
};
use crate::tensor::View;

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
    /// A copy of the edges whose source compares so with their target.
    fn of(csr: &Csr, comparison: Operation) -> Result<Self> {
        let all =
            Self { sources: csr.sources()?, targets: csr.targets.clone(), weights: csr.weights.clone() };
        let is_kept = combine(&View::vector(&all.sources), &View::vector(&all.targets), comparison)?;
        let kept = nonzero(&is_kept.buffer)?.positions;
        all.gather(&kept)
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
    /// Whether each edge has its own reverse of the same weight. A loop is its own. The first call may sort the edges, unless
    /// the graph was made [`undirected`](Self::undirected).
    #[doc(alias = "is_symmetric")]
    pub fn is_undirected(&self) -> Result<bool> {
        Ok(self.derive(|csr| Ok(IsUndirected(is_symmetric(csr)?)))?.0)
    }

    /// This graph with each edge going both ways. The reverses come after their source's other edges, and a loop stays one
    /// edge. Two opposite edges become two parallel ones, until [`simple`](Self::simple) joins them. A graph that
    /// [is undirected](Self::is_undirected) already stays as it is.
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
        if self.is_undirected()? {
            return Ok(self.clone());
        }
        self.device().exclusive(|| {
            let EdgeList { sources, targets, weights } = EdgeList::of(&self.csr, Operation::NotEqual)?;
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
            let edges =
                EdgeList::of(&self.csr, if by_halves { Operation::Less } else { Operation::NotEqual })?;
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
    let runs = EqualRuns::of(&[&sorted.sources, &sorted.targets])?;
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

/// Whether the edges and their reverses are the same, once both are sorted.
fn is_symmetric(csr: &Csr) -> Result<bool> {
    let differ = |one: &Buffer, other: &Buffer| {
        let flags = combine(&View::vector(one), &View::vector(other), Operation::NotEqual)?;
        Result::Ok(find(&flags.buffer, 1)?.is_some())
    };
    if differ(&csr.out_degrees()?, &csr.in_degrees()?)? {
        return Ok(false);
    }
    // With equal degrees, both lists have the same sources.
    let (sources, targets) = (&csr.sources()?, &csr.targets);
    let sorted = |ends| argsort_by(ends, csr.vertices(), csr.weights.as_ref());
    let (own, reversed) = (sorted([sources, targets])?, sorted([targets, sources])?);
    let columns_differ = |one, other| differ(&gather(one, &own)?, &gather(other, &reversed)?);
    let weights_differ = csr.weights.as_ref().map_or(Ok(false), |weights| columns_differ(weights, weights));
    Ok(!(weights_differ? || columns_differ(targets, sources)?))
}
