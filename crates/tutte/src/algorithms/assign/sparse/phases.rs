//! A parallel Hungarian method for whole costs, called *levels*, on a sparse graph, in which every row is to be matched.
//!
//! A *phase* searches from all free vertices of one side by the reduced costs, and adds the distances to the duals. It then
//! grows a forest of the edges that this makes tight, and augments along one path in each tree. The search starts from the
//! columns, so that the free ones keep a dual of zero. If none is to stay free, the sides take turns, which on 65,536 rows with
//! 17 random pairs each takes 17 phases in place of 59.

use std::ops::Range;

use tutte_kernels::algorithms::assign::sparse::{self, PathsLaunch};
use tutte_kernels::ops::number::Operation;

use super::Bipartite;
use super::residual::{
    ALL_HOPS, NARROW_REACH, WIDE_REACH, key_scalar, residual, search, tight_edges, within,
};
use crate::call::{Call, Outcome};
use crate::device::{Buffer, run};
use crate::ops::{
    Csr, concat, copy, filled, gather, iota, nonzero, reduce_segments, run_offsets, shortcut, zeros,
};
use crate::tensor::View;
use crate::{ElementType, NO_VERTEX, Result, Tensor};

/// The first search reaches as far as about so many of a row's pairs would cost if they were spread evenly, and a quarter of the
/// greatest level at most. It then scans a fifth of the edges on `assign-sparse1m` and a ninth on `assign-gated`, for one more phase.
const FIRST_PAIRS_IN_REACH: f64 = 4.0;

/// How the phases ended.
pub(in super::super) enum Ending {
    /// Every row is matched, at the least cost.
    Full,
    /// The matching is a largest one, but leaves some row free.
    Deficient,
    /// Paths are so long that their sums could overflow. The levels must be smaller.
    TooWide,
}

/// A matching, and duals under which its pairs are tight.
pub(in super::super) struct Phases<'a> {
    graph: &'a Bipartite,
    /// The edges from the rows, and from the columns.
    edges: [Csr; 2],
    /// Each vertex's mate, or [`NO_VERTEX`].
    pub mates: Buffer,
    pub duals: Buffer,
    /// The free rows, and the free columns.
    free: [Buffer; 2],
    /// No level or dual has a greater magnitude.
    bound: i64,
    level_bound: i64,
    /// Whether the duals are as small as the matching allows.
    is_tightened: bool,
    /// How far the next search looks. It grows while searches reach under three quarters of the free rows.
    reach: i64,
}

impl<'a> Phases<'a> {
    /// No pair is matched. No level is beyond ±`level_bound`. `prices` are the columns' duals, which must be zero unless the graph is square.
    pub fn new(
        graph: &'a Bipartite,
        levels: &Tensor<i64>,
        level_bound: i64,
        prices: Option<&[i64]>,
    ) -> Result<Self> {
        let (device, vertices, levels) = (graph.device(), graph.vertices(), levels.contiguous()?);
        let weights = Some(levels.buffer().clone());
        let from_rows =
            Csr { offsets: run_offsets(&graph.rows, vertices)?, targets: graph.columns.clone(), weights };
        let from_columns =
            Csr::from_pairs(vertices, copy(&graph.columns)?, copy(&graph.rows)?, Some(levels.buffer()))?;
        let all = iota(device, vertices)?;
        let side =
            |side: usize| View::strided(&all, graph.side(side).start, graph.side(side).len(), 1).pack();
        let reached_part =
            (FIRST_PAIRS_IN_REACH * graph.row_count as f64 / graph.rows.len().max(1) as f64).min(0.25);
        let mut phases = Self {
            graph,
            edges: [from_rows, from_columns],
            mates: filled(device, ElementType::U32, vertices, NO_VERTEX.into())?,
            duals: zeros(device, ElementType::I64, vertices)?,
            free: [side(0)?, side(1)?],
            bound: 0,
            level_bound,
            is_tightened: false,
            reach: (level_bound as f64 * reached_part) as i64,
        };
        if let Some(prices) = prices {
            View::vector(&Buffer::from_slice(device, prices)?).copy_to(&View::strided(
                &phases.duals,
                graph.row_count,
                prices.len(),
                1,
            ))?;
        }
        phases.raise_rows(prices.is_some())?;
        Ok(phases)
    }

    /// Runs phases until no augmenting path is left. The matching is valid whenever it stops.
    pub fn augment_all(&mut self, call: &Call) -> Outcome<Ending> {
        for phase in 0u32.. {
            if self.free[0].len() == 0 {
                break;
            }
            call.poll(1.0 - self.free[0].len() as f64 / self.graph.row_count as f64, phase.into())?;
            if let Some(ending) = self.graph.device().exclusive(|| self.run_phase(phase, call))? {
                return Ok(ending);
            }
        }
        Ok(Ending::Full)
    }

    fn run_phase(&mut self, phase: u32, call: &Call) -> Outcome<Option<Ending>> {
        let (near, reach) = (usize::from(!self.graph.is_square() || phase.is_multiple_of(2)), self.reach);
        let residual = residual(&self.edges[near], &self.duals, &self.mates, reach)?;
        let keys = search(&residual, &self.free[near], reach, call)?;
        let distances = within(&gather(&keys, &self.free[1 - near])?, reach)?;
        let Some(&cap) = distances.iter().max() else { return self.look_further(near, call) };
        if 4 * distances.len() < 3 * self.free[0].len() {
            self.reach = (2 * reach + 1).min(if reach <= NARROW_REACH { NARROW_REACH } else { WIDE_REACH });
        }
        self.move_duals(&keys, near, cap, 0)?;
        self.augment(&tight_edges(&residual, &keys, cap)?, near, phase, call)?;
        (self.bound, self.is_tightened) = (self.bound + cap, false);
        if self.bound > 2 * WIDE_REACH { self.make_room(call) } else { Ok(None) }
    }

    /// Follows a search that reached no free vertex.
    fn look_further(&mut self, near: usize, call: &Call) -> Outcome<Option<Ending>> {
        if within(&gather(&self.hops(near, call)?, &self.free[1 - near])?, ALL_HOPS)?.is_empty() {
            Ok(Some(Ending::Deficient))
        } else if self.reach < WIDE_REACH {
            self.reach = (8 * self.reach + 1).min(WIDE_REACH);
            Ok(None)
        } else if self.is_tightened {
            Ok(Some(Ending::TooWide))
        } else {
            self.make_room(call)
        }
    }

    /// Brings the duals as near to zero as they can be, since they or the paths have grown too large.
    fn make_room(&mut self, call: &Call) -> Outcome<Option<Ending>> {
        self.tighten_duals(call)?;
        self.raise_rows(true)?;
        self.is_tightened = true;
        Ok((self.bound > WIDE_REACH).then_some(Ending::TooWide))
    }

    /// Gives the columns the greatest duals that are at most zero and suit the matching, whatever the phases have added up.
    pub fn tighten_duals(&mut self, call: &Call) -> Outcome<()> {
        let (graph, device, rows) = (self.graph, self.graph.device(), &self.edges[0]);
        if graph.column_count == 0 {
            return Ok(());
        }
        let prices = Tensor::<i64>::of(View::strided(&self.duals, graph.row_count, graph.column_count, 1));
        let greatest = prices.max()?.to_scalar()?;
        let reach = greatest - prices.min()?.to_scalar()?;
        // The search starts at a further vertex, with an edge to each column as long as its dual is below the greatest.
        let joined =
            |first: &Buffer, second: Tensor<i64>| Tensor::concat(0, &[Tensor::vector(first.clone()), second]);
        let columns =
            View::strided(&iota(device, graph.vertices())?, graph.row_count, graph.column_count, 1).pack()?;
        let end = Buffer::from_slice(device, &[(rows.edges() + graph.column_count) as u32])?;
        let levels = rows
            .weights
            .as_ref()
            .map(|levels| joined(levels, Tensor::zeros(device, &[graph.column_count])?))
            .transpose()?;
        let edges = Csr {
            offsets: concat(device, [&rows.offsets, &end].into_iter())?,
            targets: concat(device, [&rows.targets, &columns].into_iter())?,
            weights: levels.map(|levels| levels.buffer().clone()),
        };
        let duals = joined(&self.duals, Tensor::full(device, &[1], -greatest)?)?;
        let source = Buffer::from_slice(device, &[graph.vertices() as u32])?;
        let keys = search(&residual(&edges, duals.buffer(), &self.mates, reach)?, &source, reach, call)?;
        Ok(self.move_duals(&keys, 0, reach, greatest)?)
    }

    /// Each vertex's hops from the free ones of the `near` side, along alternating paths of any cost.
    fn hops(&self, near: usize, call: &Call) -> Outcome<Buffer> {
        let (mates, edges) = (Tensor::<u32>::vector(self.mates.clone()), &self.edges[near]);
        let stand_ins =
            mates.mask_where(&mates.equal(NO_VERTEX)?, &Tensor::arange(mates.device(), mates.len())?)?;
        let targets = gather(stand_ins.buffer(), &edges.targets)?;
        search(&Csr { targets, ..edges.unweighted() }, &self.free[near], ALL_HOPS, call)
    }

    /// Whether an alternating path leads to each vertex from a free row.
    pub fn reached_from_free_rows(&self, call: &Call) -> Outcome<Vec<bool>> {
        let hops = self.hops(0, call)?.to_vec::<u32>()?;
        let is_reached = |(vertex, mate): (usize, u32)| {
            hops[if vertex < self.graph.row_count || mate == NO_VERTEX { vertex } else { mate as usize }]
                != NO_VERTEX
        };
        Ok(self.mates.to_vec()?.into_iter().enumerate().map(is_reached).collect())
    }

    /// Gives each row the greatest dual that is feasible, or zero if it has no pair, and measures the bound afresh.
    fn raise_rows(&mut self, has_prices: bool) -> Result<()> {
        let (rows, count) = (&self.edges[0], self.graph.row_count);
        if let Some(mut rest) = rows.weights.clone().filter(|_| rows.edges() > 0).map(Tensor::<i64>::vector) {
            if has_prices {
                rest = rest.sub(&Tensor::vector(gather(&self.duals, &rows.targets)?))?;
            }
            let least = reduce_segments(rest.buffer(), &rows.offsets.prefix(count + 1), Operation::Min)?;
            let least = Tensor::<i64>::vector(least.prefix(count));
            least.mask_where(&least.equal(i64::MAX)?, 0)?.view().copy_to(&View::strided(
                &self.duals,
                0,
                count,
                1,
            ))?;
        }
        self.bound = self.level_bound;
        if has_prices && self.duals.len() > 0 {
            self.bound = self.bound.max(Tensor::<i64>::vector(self.duals.clone()).abs()?.max()?.to_scalar()?);
        }
        Ok(())
    }

    fn move_duals(&self, keys: &Buffer, near: usize, cap: i64, shift: i64) -> Result<()> {
        let (device, Range { start, end }, cap) =
            (keys.device(), self.graph.side(near), key_scalar(keys, cap));
        let (mates, duals) = (self.mates.arg(), self.duals.arg());
        run!(
            device,
            self.duals.tiles(),
            sparse::move_duals(
                keys.arg(),
                mates,
                start,
                end,
                cap,
                shift,
                duals,
                device.shape(),
                keys.storage()
            )
        )
    }

    /// Grows a forest of `tight` edges from the free vertices of the `near` side, and augments along a path in each tree.
    fn augment(&mut self, tight: &Csr, near: usize, phase: u32, call: &Call) -> Outcome<()> {
        let (device, shape, ends) = (tight.device(), tight.device().shape(), &self.free[1 - near]);
        let (hops, salt) =
            (search(tight, &self.free[near], ALL_HOPS, call)?, phase.wrapping_mul(0x85eb_ca6b));
        let none = || filled(device, ElementType::U32, hops.len(), NO_VERTEX.into());
        let (parents, claims) = (none()?, none()?);
        run!(
            device,
            tight.targets.tiles(),
            sparse::draw_links(tight.arg(), hops.arg(), salt, parents.arg(), shape)
        )?;
        run!(device, parents.tiles(), sparse::links_to_parents(hops.arg(), salt, parents.arg(), shape))?;
        let (roots, takers, stand_ins) = (copy(&parents)?, copy(ends)?, copy(ends)?);
        shortcut(&roots)?;
        run!(device, ends.tiles(), sparse::claim_roots(ends.arg(), roots.arg(), claims.arg(), shape))?;
        run!(
            device,
            ends.tiles(),
            sparse::start_paths(ends.arg(), roots.arg(), claims.arg(), takers.arg(), shape)
        )?;
        loop {
            let is_unfinished = zeros(device, ElementType::U32, 1)?;
            let paths = PathsLaunch::new(
                parents.arg(),
                takers.arg(),
                stand_ins.arg(),
                is_unfinished.arg(),
                device.wave_budget(),
            );
            run!(device, ends.tiles(), sparse::flip_paths(paths, self.mates.arg(), shape))?;
            if is_unfinished.to_vec::<u32>()? == [0] {
                break;
            }
        }
        let still_free = |listed: &Buffer| {
            let is_free = Tensor::<u32>::vector(gather(&self.mates, listed)?).equal(NO_VERTEX)?;
            gather(listed, &nonzero(is_free.buffer())?.positions)
        };
        self.free = [still_free(&self.free[0])?, still_free(&self.free[1])?];
        Ok(())
    }
}
