//! A graph's undirected and simple forms.

use std::hash::{BuildHasher, RandomState};

use tutte_kernels::graph::symmetry;
use tutte_kernels::ops::number::{NumberKind, Operation};

use super::Graph;
use crate::device::{Buffer, run};
use crate::ops::{Csr, EqualRuns, combine, csr_arg, kind, read_weights, reduce_segments, run_offsets, zeros};
use crate::tensor::View;
use crate::{ElementType, Error, Result};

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

/// The simple form of a graph without its weights.
struct Skeleton(Graph);

impl Graph {
    /// Whether each edge has its own reverse of the same weight. A loop is its own. The first call reads the edges once, and
    /// compares a 64-bit fingerprint of them with that of their reverses. The keys are random, so no input can be made to fool it.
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
            let reverses = self.csr.where_ends_are(Operation::NotEqual)?.into_transposed()?;
            Self::new(self.csr.appended(&reverses)?).known_undirected(true)
        })
    }

    /// This graph without loops, and with one edge in place of parallel ones. Each vertex's targets ascend. A graph
    /// without weights stays so, and an undirected one stays undirected.
    #[doc(alias = "coalesce", alias = "simplify")]
    pub fn simple(&self, parallels: Parallels) -> Result<Self> {
        let is_undirected = self.is_undirected()?;
        // The two directions could differ in which edge is first, and in how a sum rounds.
        let by_halves = is_undirected && self.csr.weights.is_some() && parallels != Parallels::Min;
        self.device().exclusive(|| {
            let kept =
                self.csr.where_ends_are(if by_halves { Operation::Less } else { Operation::NotEqual })?;
            let joined = kept.into_transposed()?.join_parallels(parallels)?;
            let csr = match (by_halves, is_undirected) {
                (true, _) => joined.appended(&joined.transposed()?)?,
                (false, true) => joined,
                (false, false) => joined.into_transposed()?,
            };
            Self::new(csr).known_undirected(is_undirected)
        })
    }

    /// The simple form without weights, which the graph keeps.
    pub(crate) fn skeleton(&self) -> Result<Self> {
        Ok(self.derive(|_| self.unweighted().simple(Parallels::First).map(Skeleton))?.0.clone())
    }

    /// Refuses a graph that is not undirected. `what` names the call.
    pub(crate) fn require_undirected(&self, what: &'static str) -> Result<()> {
        if self.is_undirected()? { Ok(()) } else { Err(Error::Directed { what }) }
    }

    /// The edges that enter each vertex, as a graph.
    pub(crate) fn reversed(&self) -> Result<Self> {
        if self.is_undirected()? { Ok(self.clone()) } else { self.transpose() }
    }

    pub(super) fn is_known_undirected(&self) -> bool {
        self.derived.known::<IsUndirected>().is_some_and(|known| known.0)
    }

    /// Records that the graph is undirected, if that `is_known`.
    pub(crate) fn known_undirected(self, is_known: bool) -> Result<Self> {
        if is_known {
            self.derive(|_| Ok(IsUndirected(true)))?;
        }
        Ok(self)
    }
}

impl Csr {
    /// A copy of the edges whose source compares so with their target.
    fn where_ends_are(&self, comparison: Operation) -> Result<Self> {
        self.filtered(
            &combine(&View::vector(&self.sources()?), &View::vector(&self.targets), comparison)?.buffer,
        )
    }

    /// Makes parallel edges one. Each row's targets must ascend.
    pub(crate) fn join_parallels(&self, parallels: Parallels) -> Result<Self> {
        let sources = self.sources()?;
        let runs = EqualRuns::of(&[&sources, &self.targets])?;
        let join = |weights: &Buffer| match parallels {
            Parallels::First => runs.first_of(weights),
            Parallels::Min => reduce_segments(weights, &runs.offsets, Operation::Min),
            Parallels::Sum => {
                let sums = reduce_segments(weights, &runs.offsets, Operation::Add)?;
                read_weights("the sum of the weights of edge", &View::vector(&sums))
            }
        };
        Ok(Self {
            offsets: run_offsets(&runs.first_of(&sources)?, self.vertices())?,
            targets: runs.first_of(&self.targets)?,
            weights: self.weights.as_ref().map(join).transpose()?,
        })
    }

    /// The weights as words, the words of each, and what they stand for.
    pub(crate) fn weight_words(&self) -> Result<(Option<Buffer>, usize, NumberKind)> {
        let Some(weights) = &self.weights else {
            return Ok((None, 0, NumberKind::Unsigned));
        };
        Ok((Some(weights.words()?), weights.element().size() / 4, kind(weights.element())))
    }
}

fn is_symmetric(csr: &Csr) -> Result<bool> {
    let (device, (words, width, kind)) = (csr.device(), csr.weight_words()?);
    let (sums, key) = (zeros(device, ElementType::U32, 2)?, RandomState::new().hash_one(()));
    run!(
        device,
        csr.targets.tiles(),
        symmetry::fingerprint_asymmetry(
            csr_arg(&csr.offsets, &csr.targets, words.as_ref()),
            key as u32,
            (key >> 32) as u32,
            sums.arg(),
            width,
            kind == NumberKind::Float,
            device.shape()
        )
    )?;
    Ok(sums.to_vec::<u32>()? == [0, 0])
}
