//! The host's part of the network simplex: the first trees, and rounds of pricing and pivoting on whole costs, called *levels*.

use tutte_kernels::algorithms::transport::pivot::{self, PivotRoomLaunch, SpanningTreesLaunch, step};
use tutte_kernels::algorithms::transport::pricing::{self, PotentialsLaunch, PricedArcsLaunch};
use tutte_kernels::algorithms::transport::{CandidatePoolLaunch, DimensionsLaunch, candidate, link, state};

use super::amounts::Units;
use super::tuning::{Pricing, places_per_launch};
use crate::call::{Call, Outcome};
use crate::costs::Pairs;
use crate::device::{Buffer, Paced, Portable, run};
use crate::ops::{gather, run_offsets, zeros};
use crate::tensor::View;
use crate::{ElementType, Error, Result, Tensor};

/// The loop iterations that a pivot may take for each node that is awake.
const PIVOT_ITERATIONS: usize = 16;

/// For each node of a batch: its parent, the arc to that with its flow, and its potential.
pub(super) struct Basis {
    pub parents: Vec<u32>,
    pub links: Vec<u32>,
    pub flows: Vec<i64>,
    pub potentials: Vec<i64>,
}

impl Basis {
    /// Every node hangs from its root, and falls short by nothing.
    fn blank(problems: usize, nodes: usize) -> Self {
        let all = problems * nodes;
        Self {
            parents: (0..all).map(|node| (node / nodes * nodes) as u32).collect(),
            links: vec![link::SHORTFALL; all],
            flows: vec![0; all],
            potentials: vec![0; all],
        }
    }

    fn hang(&mut self, node: usize, link: u32, flow: i64, potential: i64) {
        (self.links[node], self.flows[node], self.potentials[node]) = (link, flow, potential);
    }
}

/// The kernels' `SpanningTrees`: a [`Basis`] on the device, and the preorder of the nodes that are awake.
struct Trees {
    parents: Buffer,
    links: Buffer,
    flows: Buffer,
    potentials: Buffer,
    places: Buffer,
    sizes: Buffer,
    depths: Buffer,
    order: Buffer,
}

impl Trees {
    /// All columns hang from their root, and all rows sleep. A problem's preorder has so many `places`.
    fn new(pairs: &Pairs, basis: &Basis, places: usize) -> Result<Self> {
        let (device, [problems, rows, columns]) = (pairs.device(), pairs.stacked());
        let nodes = 1 + columns + rows;
        let each = |len: usize, value: &dyn Fn(usize, usize) -> usize| {
            let all = (0..problems).flat_map(|problem| (0..len).map(move |own| value(problem, own) as u32));
            Buffer::from_slice(device, &Vec::from_iter(all))
        };
        Ok(Self {
            parents: Buffer::from_slice(device, &basis.parents)?,
            links: Buffer::from_slice(device, &basis.links)?,
            flows: Buffer::from_slice(device, &basis.flows)?,
            potentials: Buffer::from_slice(device, &basis.potentials)?,
            places: each(nodes, &|problem, own| problem * places + own.min(columns))?,
            sizes: each(nodes, &|_, own| if own == 0 { 1 + columns } else { 1 })?,
            depths: each(nodes, &|_, own| own.min(1))?,
            order: each(places, &|problem, own| problem * nodes + own.min(columns))?,
        })
    }

    fn arg(&self) -> SpanningTreesLaunch<Portable> {
        SpanningTreesLaunch::new(
            self.parents.arg(),
            self.links.arg(),
            self.flows.arg(),
            self.potentials.arg(),
            self.places.arg(),
            self.sizes.arg(),
            self.depths.arg(),
            self.order.arg(),
        )
    }
}

/// The pairs of a batch that has no more columns than rows, and its trees.
pub(super) struct Simplex<'a> {
    pairs: &'a Pairs,
    levels: Tensor<i64>,
    slack_levels: Buffer,
    pricing: Pricing,
    cuts: Buffer,
    pool: [Buffer; 2],
    states: Vec<u32>,
    trees: Trees,
}

impl<'a> Simplex<'a> {
    /// Starts with each row's amount at its cheapest column. Arcs at the `artificial` level make up the differences.
    pub fn new(pairs: &'a Pairs, levels: Tensor<i64>, units: &[Units], artificial: i64) -> Result<Self> {
        let (device, [problems, rows, columns]) = (pairs.device(), pairs.stacked());
        let nodes = 1 + columns + rows;
        let mut basis = Basis::blank(problems, nodes);
        let mut states = Vec::new();
        for (root, units) in (0..).step_by(nodes).zip(units) {
            states.extend([1 + columns as u32, 0, units.rows_are_spare().into(), 0]);
            basis.potentials[root + 1 + columns..][..rows].fill(-artificial);
            // A column that wants nothing must stay a leaf, so no row may choose it.
            for column in (0..columns).filter(|&column| units.rows_are_spare() && units.sides[1][column] == 0)
            {
                basis.potentials[root + 1 + column] = -2 * artificial;
            }
        }
        let (offsets, none) =
            (run_offsets(&pairs.rows, problems * rows)?, zeros(device, ElementType::I64, 1)?.prefix(0));
        let mut simplex = Self {
            pairs,
            levels,
            slack_levels: none,
            pricing: Pricing::by_row(rows),
            cuts: offsets.clone(),
            pool: empty_pool(pairs, rows)?,
            states,
            trees: Trees::new(pairs, &basis, 0)?,
        };
        // A round of pricing by row finds the cheapest columns.
        simplex.price(&Buffer::from_slice(device, &simplex.states)?, 0)?;
        let (cheapest, levels) = (simplex.pool[0].to_vec::<u32>()?, simplex.pool[1].to_vec::<i64>()?);
        for (problem, units) in units.iter().enumerate() {
            let own = cheapest.chunks_exact(candidate::LEN).zip(&levels).skip(problem * rows).take(rows);
            start_tree(&mut basis, problem * nodes, units, own, artificial);
        }

        let starts = View::strided(&offsets, 0, problems + 1, rows).pack()?.to_vec::<u32>()?;
        let most_pairs = starts.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0);
        let pricing = Pricing::new(device, [rows, columns], most_pairs as usize);
        let cut = |ends: &[u32], group: usize| {
            ends[0] + ((ends[1] - ends[0]) as usize * group / pricing.groups) as u32
        };
        let cuts = starts.windows(2).flat_map(|ends| (0..pricing.groups).map(move |group| cut(ends, group)));
        simplex.cuts = Buffer::from_slice(device, &Vec::from_iter(cuts.chain(starts.last().copied())))?;
        (simplex.pricing, simplex.pool) = (pricing, empty_pool(pairs, pricing.slots())?);
        simplex.slack_levels = zeros(device, ElementType::I64, problems * nodes)?;
        let most = device.limits().launch_budget as usize / (4 * PIVOT_ITERATIONS) * device.shape().units;
        let places = simplex.places();
        Error::at_most("rows and columns in a tree", places, most)?;
        Error::at_most("rows and columns of a batch", problems * places.max(pricing.slots()), 1 << 29)?;
        Ok(Self { trees: Trees::new(pairs, &basis, places)?, ..simplex })
    }

    pub fn download(&self) -> Result<Basis> {
        let Trees { parents, links, flows, potentials, .. } = &self.trees;
        Ok(Basis {
            parents: parents.to_vec()?,
            links: links.to_vec()?,
            flows: flows.to_vec()?,
            potentials: potentials.to_vec()?,
        })
    }

    /// The places of a problem's preorder. Fewer rows than columns are no leaves, and a candidate wakes at most one more.
    fn places(&self) -> usize {
        let [_, rows, columns] = self.pairs.stacked();
        2 + columns + rows.min(columns + self.pricing.slots())
    }

    fn dimensions(&self) -> DimensionsLaunch<Portable> {
        let ([_, rows, columns], Pricing { groups, ages, windows, .. }) =
            (self.pairs.stacked(), self.pricing);
        DimensionsLaunch::new(rows, columns, groups, ages, windows)
    }

    fn price(&self, states: &Buffer, round: usize) -> Result<()> {
        let (device, Trees { parents, links, potentials, .. }) = (states.device(), &self.trees);
        let (rows, columns, levels) =
            (self.pairs.rows.arg(), self.pairs.columns.arg(), self.levels.buffer().arg());
        run!(
            device,
            self.cuts.len() - 1,
            pricing::price_arcs(
                PricedArcsLaunch::new(rows, columns, levels, self.slack_levels.arg(), self.cuts.arg()),
                PotentialsLaunch::new(parents.arg(), links.arg(), potentials.arg()),
                states.arg(),
                CandidatePoolLaunch::new(self.pool[0].arg(), self.pool[1].arg()),
                self.dimensions(),
                round,
                device.shape()
            )
        )
    }

    /// Runs rounds until every problem is optimal. The trees are whole whenever it stops.
    pub fn optimize(&mut self, call: &Call) -> Outcome<()> {
        let (device, problems, places) = (self.pairs.device(), self.pairs.stacked()[0], self.places());
        let words = |each: usize| zeros(device, ElementType::U32, each * problems * places);
        let (next_order, counts, steps) = (words(1)?, words(1)?, words(step::LEN)?);
        let stem_flows = Buffer::new(device, ElementType::I64, problems * places)?;
        let (mut states, shape) =
            (Buffer::from_slice(device, &self.states)?, self.pricing.pivot_shape(device));
        let iterations = PIVOT_ITERATIONS * (1 + places / shape.units) + self.pricing.slots() / shape.units;
        for round in 0.. {
            let next = self.pricing.in_round(round);
            if next.windows != self.pricing.windows {
                // The idle rounds so far say nothing of the new windows.
                for own in self.states.chunks_exact_mut(state::LEN) {
                    own[state::IDLE] =
                        if own[state::IDLE] as usize >= self.pricing.windows { u32::MAX } else { 0 };
                }
                (self.pricing, states) = (next, Buffer::from_slice(device, &self.states)?);
            }
            let is_open = |own: &&[u32]| (own[state::IDLE] as usize) < self.pricing.windows;
            let open = self.states.chunks_exact(state::LEN).filter(is_open).count();
            if open == 0 {
                break;
            }
            call.poll(1.0 - open as f64 / problems as f64, round as u64)?;
            let most = (places_per_launch(device, open) / (open * places))
                .min(device.limits().launch_budget as usize / (2 * iterations));
            let pace = device.pace(Paced::Pivot, open * places, most as u64);
            self.states = device.exclusive(|| {
                self.price(&states, round % (1 << 30))?;
                run!(
                    device,
                    problems,
                    pivot::pivot_on_candidates(
                        self.trees.arg(),
                        PivotRoomLaunch::new(next_order.arg(), counts.arg(), steps.arg(), stem_flows.arg()),
                        CandidatePoolLaunch::new(self.pool[0].arg(), self.pool[1].arg()),
                        states.arg(),
                        self.dimensions(),
                        pace.steps as u32,
                        shape
                    )
                )?;
                states.to_vec()
            })?;
            let pivots = self.states.chunks_exact(state::LEN).map(|own| u64::from(own[state::PIVOTS]));
            pace.finish_after(pivots.sum::<u64>() * self.places() as u64);
        }
        Ok(())
    }

    /// Goes on to finer costs from the optimal `basis`: each reduced cost is cut to 2^`cap_bits` after its `shift`, and then
    /// gets its `digits`. Only the problems that `are_open` are solved again.
    pub fn refine(
        &mut self,
        basis: &Basis,
        digits: &Tensor<i64>,
        [shift, cap_bits]: [i32; 2],
        are_open: &[bool],
    ) -> Result<()> {
        let (device, [_, rows, columns]) = (self.pairs.device(), self.pairs.stacked());
        let (nodes, shift) = (1 + columns + rows, shift.min(cap_bits));
        let most = 1i64 << (cap_bits - shift);
        let potentials_at = |ends: &Buffer, first: usize, len: usize| {
            let side = basis.potentials.chunks_exact(nodes).flat_map(|own| &own[first..][..len]);
            gather(&Buffer::from_slice(device, &Vec::from_iter(side.copied()))?, ends)
                .map(Tensor::<i64>::vector)
        };
        let reduced = self.levels.add(&potentials_at(&self.pairs.rows, 1 + columns, rows)?)?;
        let reduced = reduced.sub(&potentials_at(&self.pairs.columns, 1, columns)?)?;
        self.levels = reduced.minimum(most)?.mul(1 << shift)?.add(digits)?;
        let mut slack_levels = self.slack_levels.to_vec::<i64>()?;
        for (node, (level, potential)) in slack_levels.iter_mut().zip(&basis.potentials).enumerate() {
            let reduced = if node % nodes > columns { *level + potential } else { *level - potential };
            *level = reduced.clamp(0, most) << shift;
        }
        self.slack_levels = Buffer::from_slice(device, &slack_levels)?;

        // Arcs of the tree now have only their digits, and pricing gives the sleepers their potentials.
        let (link_levels, order) =
            (at_links(self.levels.buffer(), &basis.links)?, self.trees.order.to_vec::<u32>()?);
        let (mut potentials, places) = (vec![0; basis.links.len()], self.places());
        let problems = self.states.chunks_exact_mut(state::LEN).zip(order.chunks_exact(places));
        let link_levels = link_levels.to_vec::<i64>()?;
        for ((own, order), _) in problems.zip(are_open).filter(|(_, is_open)| **is_open) {
            own[state::IDLE] = 0;
            for node in order[..own[state::AWAKE] as usize].iter().map(|&node| node as usize) {
                if basis.links[node] < link::OVERFLOW {
                    let level = if node % nodes > columns { -link_levels[node] } else { link_levels[node] };
                    potentials[node] = potentials[basis.parents[node] as usize] + level;
                }
            }
        }
        self.trees.potentials = Buffer::from_slice(device, &potentials)?;
        self.pool = empty_pool(self.pairs, self.pricing.slots())?;
        Ok(())
    }
}

/// The value of each link that is a pair, and any value for the others.
pub(super) fn at_links(values: &Buffer, links: &[u32]) -> Result<Buffer> {
    if values.len() == 0 {
        return zeros(values.device(), values.element(), links.len());
    }
    let pairs = Vec::from_iter(links.iter().map(|&link| if link < link::OVERFLOW { link } else { 0 }));
    gather(values, &Buffer::from_slice(values.device(), &pairs)?)
}

fn empty_pool(pairs: &Pairs, slots: usize) -> Result<[Buffer; 2]> {
    let (device, all) = (pairs.device(), pairs.stacked()[0] * slots);
    Ok([zeros(device, ElementType::U32, candidate::LEN * all)?, zeros(device, ElementType::I64, all)?])
}

/// Writes the first tree of the problem at `root`, given each row's `cheapest` candidate and its level. It is strongly feasible.
fn start_tree<'c>(
    basis: &mut Basis,
    root: usize,
    units: &Units,
    cheapest: impl Iterator<Item = (&'c [u32], &'c i64)>,
    artificial: i64,
) {
    let ([supplies, demands], rows_are_spare) = (&units.sides, units.rows_are_spare());
    // If most of the supply will stay where it is, it starts there.
    let most_stays = units.totals[0] > 2 * units.totals[1];
    let mut surpluses = Vec::from_iter(demands.iter().map(|demand| -demand));
    let mut placed = Vec::new();
    for (row, (&supply, (words, &level))) in (root + 1 + demands.len()..).zip(supplies.iter().zip(cheapest)) {
        if words[candidate::TAIL] != 0 && !most_stays {
            basis.parents[row] = words[candidate::HEAD];
            surpluses[words[candidate::HEAD] as usize - root - 1] += supply;
            placed.push((row, words[candidate::LINK], supply, level));
        } else if rows_are_spare {
            basis.hang(row, link::SLACK, supply, 0);
        } else {
            basis.hang(row, link::SHORTFALL, supply, -artificial);
        }
    }
    for (column, (surplus, &demand)) in (root + 1..).zip(surpluses.into_iter().zip(demands)) {
        if surplus > 0 || (surplus == 0 && rows_are_spare && demand > 0) {
            basis.hang(column, link::OVERFLOW, surplus, -artificial);
        } else if rows_are_spare {
            basis.hang(column, link::SHORTFALL, -surplus, artificial);
        } else {
            basis.hang(column, link::SLACK, -surplus, 0);
        }
    }
    for (row, pair, supply, level) in placed {
        basis.hang(row, pair, supply, basis.potentials[basis.parents[row] as usize] - level);
    }
}
