//! The Leiden method (Traag, Waltman and van Eck, 2019), with the greedy refinement of GVE-Leiden (Sahu, 2024).
//!
//! On each level, vertices *move* to the neighbouring community that gains the most modularity. Each community is then *refined*
//! into groups, which are *aggregated* into the next level's vertices. Since groups are smaller than communities, a later level can
//! still take a community apart. Last, any community that is not connected is split, which never loses modularity.

use tutte_kernels::algorithms::communities::tally::Rule;
use tutte_kernels::ops::number::Operation;

use super::Communities;
use super::modularity::require_resolution;
use super::voting::{self, Ballot, Sweeper, merged, quantized, totals_by_label};
use crate::algorithms::analysis::{call_options, least_members};
use crate::algorithms::components::find_roots;
use crate::call::{Call, Outcome, Stop};
use crate::device::Buffer;
use crate::ops::{Csr, copy, gather, iota, nonzero, reduce_all};
use crate::{Control, Graph, IterationStatus, Result, Tensor};

/// The most sweeps of moves on a level. They end sooner once fewer than one vertex in `SETTLED` moves.
const MOVING_SWEEPS: u32 = 20;
const SETTLED: usize = 1000;

/// A second sweep joins the vertices whose choices left in the first.
const REFINING_SWEEPS: u32 = 2;

/// Options for [`leiden`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LeidenOptions {
    pub(super) resolution: f64,
    seed: u64,
    iterations: u64,
    memory_budget: Option<u64>,
    control: Control,
}

call_options!(LeidenOptions);

impl Default for LeidenOptions {
    fn default() -> Self {
        Self { resolution: 1.0, seed: 0, iterations: 2, memory_budget: None, control: Control::default() }
    }
}

impl LeidenOptions {
    /// The [modularity](crate::modularity())'s resolution. The default is 1, and more gives smaller communities.
    #[must_use]
    pub fn resolution(self, resolution: f64) -> Self {
        Self { resolution, ..self }
    }

    /// Chooses the order of the moves. The default is 0. One seed always gives one answer on one device.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The most iterations, each of which starts from the last one's communities and mostly gains a little. The default is 2.
    #[must_use]
    pub fn iterations(self, iterations: u64) -> Self {
        Self { iterations, ..self }
    }
}

/// Connected communities of a high modularity, in an undirected graph. Weights are strengths.
///
/// ```
/// use tutte::{Device, Graph, LeidenOptions, Tensor, leiden};
///
/// // Two triangles and an edge between them.
/// let edges = Tensor::from_shape(&Device::auto()?, &[2, 7], &[0u32, 1, 2, 3, 4, 5, 2, /* to */ 1, 2, 0, 4, 5, 3, 3])?;
/// let found = leiden(&Graph::from_edges(&edges, None)?.undirected()?, &LeidenOptions::default())?;
/// assert_eq!(found.parts.labels.to_vec()?, [0, 0, 0, 1, 1, 1]);
/// assert!((found.modularity - (6.0 / 7.0 - 0.5)).abs() < 1e-6);
/// # Ok::<(), tutte::Error>(())
/// ```
#[doc(alias = "louvain", alias = "community_detection")]
pub fn leiden(graph: &Graph, options: &LeidenOptions) -> Result<Communities> {
    let (call, device) = (options.call(), graph.device());
    require_resolution(options.resolution)?;
    graph.require_undirected("Leiden")?;
    let _budget = call.reserve(device, voting::bytes(graph, 48))?;
    let (mut labels, mut iterations) = (iota(device, graph.vertex_count())?, 0);
    let status = improve(graph, &mut labels, &mut iterations, options, &call)
        .or_else(|stop| stop.into_interruption().map(Into::into))?;

    let least = Buffer::indices(device, labels.len())?;
    Stop::status(find_roots(graph.csr(), true, Some(&labels), &least, &call.uninterruptible()), status)?;
    Communities::new(graph, &least, options.resolution, iterations, status)
}

/// Runs the iterations. `labels` has the least vertex of each vertex's community, whenever it stops.
fn improve(
    graph: &Graph,
    labels: &mut Buffer,
    iterations: &mut u64,
    options: &LeidenOptions,
    call: &Call,
) -> Outcome<IterationStatus> {
    let whole = quantized(graph.csr())?;
    let strengths = whole.edge_ends()?;
    let penalty = (options.resolution / reduce_all(&strengths, Operation::Add)?.max(1.0)) as f32;
    let mut random = fastrand::Rng::with_seed(options.seed);
    while *iterations < options.iterations {
        call.check()?;
        let call = call.of_part(*iterations as usize..*iterations as usize + 1, options.iterations as usize);
        *iterations += 1;
        let mut level = LeidenLevel {
            graph: whole.clone(),
            strengths: strengths.clone(),
            labels: copy(labels)?,
            vertex_of: iota(graph.device(), labels.len())?,
            penalty,
        };
        let climbed = level.climb(&mut random, &call);
        let found = least_members(&gather(&level.labels, &level.vertex_of)?, labels.len())?;
        let before = Tensor::<u32>::vector(std::mem::replace(labels, found));
        climbed?;
        if before.not_equal(&Tensor::vector(labels.clone()))?.sum()?.to_scalar()? == 0 {
            return Ok(IterationStatus::Converged);
        }
    }
    Ok(IterationStatus::IterationLimit)
}

struct LeidenLevel {
    graph: Csr,
    /// The weight of each vertex's edges in the caller's graph, and its community, which is named after a vertex.
    strengths: Buffer,
    labels: Buffer,
    /// For each of the caller's vertices, the vertex here that it is part of.
    vertex_of: Buffer,
    penalty: f32,
}

impl LeidenLevel {
    /// Goes from level to level until no vertices form a group.
    fn climb(&mut self, random: &mut fastrand::Rng, call: &Call) -> Outcome<()> {
        for height in 1.. {
            let sweeper = Sweeper::new(&self.graph)?;
            self.move_vertices(&sweeper, random, call)?;
            let Some(groups) = self.refine(&sweeper, random, call)? else { break };
            drop(sweeper);
            *self = self.graph.device().exclusive(|| self.aggregated(&groups))?;
            call.report(1.0 - 0.5f64.powi(height), height as u64);
        }
        call.report(1.0, 0);
        Ok(())
    }

    fn ballot<'a>(&'a self, rule: Rule, labels: &'a Buffer, totals: &'a Buffer, salt: u32) -> Ballot<'a> {
        let weighed = Some([&self.strengths, totals]);
        Ballot {
            bounds: Some(&self.labels),
            weighed,
            penalty: self.penalty,
            salt,
            ..Ballot::new(&self.graph, rule, labels)
        }
    }

    fn move_vertices(&self, sweeper: &Sweeper, random: &mut fastrand::Rng, call: &Call) -> Outcome<()> {
        let totals = totals_by_label(&self.labels, &self.strengths, self.labels.len())?;
        for _ in 0..MOVING_SWEEPS {
            call.check()?;
            if sweeper.sweep(&self.ballot(Rule::Move, &self.labels, &totals, random.u32(..)), &self.labels)?
                <= totals.len() / SETTLED
            {
                break;
            }
        }
        Ok(())
    }

    /// Each vertex's group, named after a member, unless all stay alone.
    fn refine(&self, sweeper: &Sweeper, random: &mut fastrand::Rng, call: &Call) -> Outcome<Option<Buffer>> {
        let (groups, totals, mut joined) =
            (iota(self.graph.device(), self.labels.len())?, copy(&self.strengths)?, 0);
        for _ in 0..REFINING_SWEEPS {
            call.check()?;
            joined += sweeper.sweep(&self.ballot(Rule::Refine, &groups, &totals, random.u32(..)), &groups)?;
        }
        Ok((joined > 0).then_some(groups))
    }

    fn aggregated(&self, groups: &Buffer) -> Result<Self> {
        let is_named =
            Tensor::<u32>::vector(groups.clone()).equal(&Tensor::arange(groups.device(), groups.len())?)?;
        let named = nonzero(is_named.buffer())?;
        let (numbers, count) = (gather(&named.ranks, groups)?, named.positions.len());
        Ok(Self {
            graph: merged(&self.graph, &numbers, count)?,
            strengths: totals_by_label(&numbers, &self.strengths, count)?,
            labels: least_members(&gather(&self.labels, &named.positions)?, groups.len())?,
            vertex_of: gather(&numbers, &self.vertex_of)?,
            penalty: self.penalty,
        })
    }
}
