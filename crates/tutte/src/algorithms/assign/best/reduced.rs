//! The reduced costs of an optimum, and the few pairs that are within some reach of it.

use std::collections::HashMap;
use std::ops::Range;

use super::super::sparse::{ExactDuals, Optimum};
use crate::costs::{Number, decode, is_whole};
use crate::ops::run_offsets;
use crate::{ElementType, Result};

/// Gaps on the device are at most 2 to this power, so that three of them add up in a u64.
const GAP_BITS: i32 = 62;
/// A reach for floats is at most this many times the least gap still sought, which so keeps 49 bits.
const MOST_GROWTH: f64 = 4096.0;

/// One problem's vertices in the graph that was solved.
#[derive(Clone, Default)]
struct Vertices {
    rows: Vec<usize>,
    columns: Vec<usize>,
}

/// A batch's costs and reduced costs, on the host. A reduced cost is held as a *key*: a whole one as it is, and a float as its bits.
pub(super) struct ReducedCosts {
    element: ElementType,
    problems: Vec<Vertices>,
    offsets: Vec<u32>,
    /// Each pair's column, stored cost and key.
    pub columns: Vec<u32>,
    costs: Vec<u8>,
    keys: Vec<u64>,
    /// For each vertex, the key of what it adds to the gap by being free.
    losses: Vec<u64>,
    /// Each row's pair in the optimum.
    matched: Vec<u32>,
}

/// The pairs of one problem that are within a reach. Its columns are numbered afresh, and its gaps are whole numbers.
#[derive(Default)]
pub(super) struct PrunedProblem {
    /// The end of each row's pairs.
    pub ends: Vec<u32>,
    /// Each pair's column, its reduced cost, by which a row's pairs ascend, and its number in the whole graph.
    pub targets: Vec<u32>,
    pub weights: Vec<u64>,
    pub originals: Vec<u32>,
    pub losses: Vec<u64>,
    /// Each row's pair in the optimum.
    pub optimum: Vec<u32>,
    /// The greatest gap that is within reach.
    pub top: u64,
    /// About the least gap beyond the reach, or `None` if no solution is.
    pub beyond: Option<f64>,
}

impl ReducedCosts {
    pub fn new(optimum: &Optimum, duals: &ExactDuals, negated: bool) -> Result<Self> {
        let (graph, costs, mates) =
            (&optimum.oriented.graph, &optimum.oriented.costs, &optimum.matched.mates);
        let mut reduced = Self {
            element: costs.element(),
            problems: vec![Vertices::default(); optimum.is_infeasible.len()],
            offsets: run_offsets(&graph.rows, graph.row_count)?.to_vec()?,
            columns: graph.columns.to_vec()?,
            costs: costs.to_bytes()?,
            keys: vec![0; costs.len()],
            losses: vec![0; graph.vertices()],
            matched: vec![0; graph.row_count],
        };
        let places = &optimum.oriented.places;
        for vertex in 0..graph.vertices() {
            // The exits follow the places, in the order of their rows.
            let place = places[vertex.checked_sub(places.len()).unwrap_or(vertex)];
            let own = &mut reduced.problems[optimum.pairs.locate(place as usize).problem];
            if vertex < graph.row_count { own.rows.push(vertex) } else { own.columns.push(vertex) }
        }
        for (row, &mate) in mates.iter().enumerate().take(graph.row_count) {
            for pair in reduced.pairs_of(row) {
                let column = reduced.columns[pair];
                if column == mate {
                    reduced.matched[row] = pair as u32;
                } else {
                    let cost = reduced.cost(pair as u32).negated_if(negated);
                    reduced.keys[pair] = key(duals.reduced(cost, &[row, column as usize]));
                }
            }
        }
        for own in reduced.problems.iter().filter(|own| own.columns.len() > own.rows.len()) {
            for column in own.rows.iter().map(|&row| mates[row] as usize) {
                reduced.losses[column] = key(duals.reduced(Number::zero(reduced.element), &[column]));
            }
        }
        Ok(reduced)
    }

    /// A problem's rows in the graph.
    pub fn rows(&self, problem: usize) -> &[usize] {
        &self.problems[problem].rows
    }

    /// The pairs of a problem's optimum.
    pub fn optimum(&self, problem: usize) -> Vec<u32> {
        self.rows(problem).iter().map(|&row| self.matched[row]).collect()
    }

    /// A pair's cost as it is stored.
    pub fn cost(&self, pair: u32) -> Number {
        let size = self.element.size();
        decode(self.element, &self.costs[pair as usize * size..][..size])
    }

    fn pairs_of(&self, row: usize) -> Range<usize> {
        self.offsets[row] as usize..self.offsets[row + 1] as usize
    }

    fn value(&self, key: u64) -> f64 {
        if is_whole(self.element) { key as f64 } else { f64::from_bits(key) }
    }

    /// The greatest reach that can be ranked.
    pub fn longest_reach(&self) -> f64 {
        if is_whole(self.element) { (1u64 << GAP_BITS) as f64 } else { f64::MAX / 2.0 }
    }

    /// Chooses a reach of at least `floor` that takes in about `wanted` positive reduced costs.
    pub fn reach(&self, problem: usize, wanted: usize, floor: f64) -> f64 {
        let Vertices { rows, columns } = &self.problems[problem];
        let keys = rows.iter().flat_map(|&row| &self.keys[self.pairs_of(row)]);
        let losses = columns.iter().map(|&column| &self.losses[column]);
        let mut positive: Vec<u64> = keys.chain(losses).copied().filter(|&key| key > 0).collect();
        let floor = floor.max(positive.iter().min().map_or(1.0, |&least| self.value(least)));
        let reach = match wanted < positive.len() {
            true => self.value(*positive.select_nth_unstable(wanted).1),
            false => f64::INFINITY,
        };
        let most = if is_whole(self.element) { f64::INFINITY } else { floor * MOST_GROWTH };
        reach.clamp(floor, most).min(self.longest_reach())
    }

    pub fn pruned(&self, problem: usize, reach: f64) -> PrunedProblem {
        let (is_whole, shift) = (is_whole(self.element), GAP_BITS - Number::Real(reach).top_bit());
        let level = |key: u64| if is_whole { key } else { libm::scalbn(f64::from_bits(key), shift) as u64 };
        let last_key = if is_whole { reach as u64 } else { reach.to_bits() };
        let mut pruned = PrunedProblem { top: level(last_key), ..PrunedProblem::default() };
        // The sum of each row's dearest pair and of all losses, which no gap exceeds, and the least key that is out of reach.
        let (mut worst, mut least_out) = (0u128, u64::MAX);
        let mut numbers = HashMap::new();
        for &row in self.rows(problem) {
            let (mut kept, dropped): (Vec<_>, Vec<_>) =
                self.pairs_of(row).partition(|&pair| self.keys[pair] <= last_key);
            least_out = dropped.into_iter().map(|pair| self.keys[pair]).fold(least_out, u64::min);
            kept.sort_by_key(|&pair| self.keys[pair]);
            for pair in kept {
                let column = *numbers.entry(self.columns[pair]).or_insert_with(|| {
                    let loss = self.losses[self.columns[pair] as usize];
                    if loss > last_key {
                        least_out = least_out.min(loss);
                        pruned.losses.push(pruned.top + 1);
                    } else {
                        worst += u128::from(level(loss));
                        pruned.losses.push(level(loss));
                    }
                    pruned.losses.len() as u32 - 1
                });
                if pair as u32 == self.matched[row] {
                    pruned.optimum.push(pruned.targets.len() as u32);
                }
                pruned.targets.push(column);
                pruned.weights.push(level(self.keys[pair]));
                pruned.originals.push(pair as u32);
            }
            pruned.ends.push(pruned.targets.len() as u32);
            worst += pruned.weights.last().map_or(0, |&dearest| u128::from(dearest));
        }
        pruned.beyond = match worst > pruned.top.into() {
            true => Some(2.0 * reach),
            false => (least_out < u64::MAX).then(|| self.value(least_out).max(2.0 * reach)),
        };
        pruned
    }
}

/// A float's reduced cost may be below zero by less than the rounding of the matched costs.
fn key(reduced: Number) -> u64 {
    match reduced {
        Number::Whole(value) => value.clamp(0, (u64::MAX - 1).into()) as u64,
        Number::Real(value) if value > 0.0 => value.to_bits(),
        Number::Real(_) => 0,
    }
}
