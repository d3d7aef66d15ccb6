//! Adds up each vertex's edges by their targets' labels, and finds the label with the best score.
//!
//! Votes are whole numbers and ties have a fixed order, so no order of work changes the winner. A cube of one unit takes a
//! row at a time, with a count for every label. Larger cubes take equal numbers of edges, and each row has a hash table. A
//! label enters that by atomic maxima, pushing lesser ones along (Shun and Blelloch, 2014), so it needs no compare-exchange.

use cubecl::prelude::*;

use crate::device::tile::unit_share;
use crate::ops::advance::FrontierEdges;
use crate::ops::csr::Csr;
use crate::ops::random::{SCRAMBLE, UNSCRAMBLE, mixed};

/// No label, and no vertex.
pub const NONE: u32 = u32::MAX;

/// The rows that a cube of one unit takes at a time.
const RUN: usize = 32;

/// What a vote is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// The label with the most votes wins, and the least of equals.
    Commonest,
    /// The greatest gain in modularity wins.
    Move,
    /// The same, among the neighbours that have the vertex's bound.
    Refine,
    /// Nothing wins: the vertices of one label vote together, which gives the edges between labels.
    Merge,
}

#[derive(CubeLaunch, CubeType)]
pub struct Ballot {
    pub labels: Array<u32>,
    /// When refining, each vertex's community. When merging, the edges of the labels before each, and then all.
    pub bounds: Array<u32>,
    /// Each edge's votes, or nothing if each has one.
    pub weights: Array<u32>,
    /// The weight of each vertex's edges, and of each label's.
    pub strengths: Array<u32>,
    pub totals: Array<u32>,
    /// The resolution ÷ the weight of all edges.
    pub penalty: f32,
    pub salt: u32,
    #[cube(comptime)]
    pub rule: Rule,
}

#[cube]
impl Ballot {
    /// The votes of an edge for its target's label.
    fn votes(&self, vertex: u32, target: u32, edge: u32) -> u32 {
        let mut counts = vertex != target;
        if comptime!(self.rule == Rule::Refine) {
            counts = counts && self.bounds[vertex as usize] == self.bounds[target as usize];
        } else if comptime!(self.rule == Rule::Merge) {
            counts = self.labels[vertex as usize] != self.labels[target as usize];
        }
        let mut weight = 1u32;
        if self.weights.len() > 0 {
            weight = self.weights[edge as usize];
        }
        select(counts, weight, 0u32)
    }

    /// A word that ascends with a label's worth to a vertex. Its own label wins a tie of gains.
    pub(super) fn score(&self, vertex: u32, label: u32, votes: u32) -> u32 {
        let mut score = votes;
        if comptime!(self.rule != Rule::Commonest) {
            let strength = self.strengths[vertex as usize];
            let is_own = self.labels[vertex as usize] == label;
            let others = self.totals[label as usize] - select(is_own, strength, 0u32);
            // `abs` keeps the product from being fused with the difference, in some kernels and not in others.
            let expected = f32::abs(self.penalty * f32::cast_from(strength) * f32::cast_from(others));
            let bits = u32::reinterpret(f32::cast_from(votes) - expected);
            score = (select(bits >> 31 == 1, u32::MAX - bits, bits | 0x8000_0000u32) >> 1 << 1)
                | u32::cast_from(is_own);
        }
        score
    }

    /// Of labels with one score, that with the greatest of these wins.
    fn tie(&self, label: u32) -> u32 {
        if comptime!(self.rule == Rule::Commonest) { NONE - label } else { (label + self.salt) * SCRAMBLE }
    }

    pub(super) fn label_of_tie(&self, tie: u32) -> u32 {
        if comptime!(self.rule == Rule::Commonest) { NONE - tie } else { tie * UNSCRAMBLE - self.salt }
    }
}

/// For each cube of one unit: a count for every label, all zero between rows, and a list of the labels that have votes.
#[derive(CubeLaunch, CubeType)]
pub struct Counts {
    pub votes: Array<u32>,
    pub listed: Array<u32>,
    /// The places that each cube has in both, which is more than there are labels.
    pub stride: usize,
}

#[cube]
impl Counts {
    /// Adds a row's votes, and returns where the list then ends.
    fn add_row(&mut self, graph: &Csr<u32>, ballot: &Ballot, vertex: u32, listed: usize) -> usize {
        let base = CUBE_POS * self.stride;
        let mut end = listed;
        for edge in graph.first_edge(vertex)..graph.first_edge(vertex + 1) {
            let target = graph.target(edge);
            let label = ballot.labels[target as usize];
            let votes = ballot.votes(vertex, target, edge);
            let before = self.votes[base + label as usize];
            self.votes[base + label as usize] = before + votes;
            self.listed[end] = label;
            end += usize::cast_from(before == 0 && votes != 0);
        }
        end
    }

    fn take(&mut self, label: u32) -> u32 {
        let place = CUBE_POS * self.stride + label as usize;
        let votes = self.votes[place];
        self.votes[place] = 0u32;
        votes
    }
}

/// Writes each entry's winner, as its score and its tie. A cube has one unit.
#[cube(launch_unchecked)]
pub fn vote_by_rows(
    graph: &Csr<u32>,
    ballot: &Ballot,
    entries: &Array<u32>,
    counts: &mut Counts,
    winners: &mut Array<u32>,
) {
    let base = CUBE_POS * counts.stride;
    for first in range_stepped(CUBE_POS * RUN, entries.len(), CUBE_COUNT * RUN) {
        for entry in first..min(first + RUN, entries.len()) {
            let vertex = entries[entry];
            if vertex != NONE {
                let mut best = 0u32;
                let mut best_tie = 0u32;
                for place in base..counts.add_row(graph, ballot, vertex, base) {
                    let label = counts.listed[place];
                    let score = ballot.score(vertex, label, counts.take(label));
                    let tie = ballot.tie(label);
                    best_tie = select(score > best || (score == best && tie > best_tie), tie, best_tie);
                    best = max(best, score);
                }
                winners[2 * entry] = best;
                winners[2 * entry + 1] = best_tie;
            }
        }
    }
}

/// Writes each label's edges at the start of its bounds in `targets` and `weights`. Its vertices are
/// `members.targets[members.offsets[label]..members.offsets[label + 1]]`. A cube has one unit.
#[cube(launch_unchecked)]
pub fn merge_by_rows(
    graph: &Csr<u32>,
    ballot: &Ballot,
    members: &Csr<u32>,
    counts: &mut Counts,
    targets: &mut Array<u32>,
    weights: &mut Array<u32>,
) {
    let base = CUBE_POS * counts.stride;
    for first in range_stepped(CUBE_POS * RUN, members.vertex_count(), CUBE_COUNT * RUN) {
        for label in first..min(first + RUN, members.vertex_count()) {
            let mut end = base;
            for member in members.offsets[label]..members.offsets[label + 1] {
                end = counts.add_row(graph, ballot, members.target(member), end);
            }
            let start = ballot.bounds[label] as usize;
            for place in base..end {
                let other = counts.listed[place];
                targets[start + (place - base)] = other;
                weights[start + (place - base)] = counts.take(other);
            }
        }
    }
}

/// The launches of a vote by edges. Merging has only the first two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Insert,
    Add,
    Score,
    /// Breaks ties, and empties the tables.
    Pick,
}

/// Two views of the same words. Each stage reads plainly what the one before it wrote by atomics.
#[derive(CubeLaunch, CubeType)]
pub struct TwoViews {
    pub atomic: Array<Atomic<u32>>,
    pub plain: Array<u32>,
}

/// The slots of so many edges.
#[cube]
fn slots(edges: usize) -> usize {
    edges + edges / 2
}

/// Enters a key in the table at the slots `start..end`, or adds votes for one that has entered.
#[cube]
fn probe(tables: &mut TwoViews, start: usize, end: usize, key: u32, votes: u32, #[comptime] stage: Stage) {
    let mut slot = start + mixed(key) as usize % (end - start);
    if comptime!(stage == Stage::Insert) {
        let mut carried = key;
        while carried != 0 {
            let before = tables.atomic[2 * slot].fetch_max(carried);
            carried = select(before == carried, 0u32, min(before, carried));
            slot = select(slot + 1 == end, start, slot + 1);
        }
    } else {
        while tables.plain[2 * slot] != key {
            slot = select(slot + 1 == end, start, slot + 1);
        }
        tables.atomic[2 * slot + 1].fetch_add(votes);
    }
}

/// One stage of finding each entry's winner, as its score and its tie. A slot of the `tables` has a key, which is its label
/// plus one, and its votes. An empty one is zero.
#[cube(launch_unchecked)]
pub fn vote_by_edges(
    frontier: &FrontierEdges,
    ballot: &Ballot,
    tables: &mut TwoViews,
    winners: &mut TwoViews,
    #[comptime] stage: Stage,
) {
    let mut entry = 0usize;
    for nth in unit_share(frontier.edges()) {
        entry = frontier.entry_of(entry, nth);
        let vertex = frontier.vertex(entry);
        if comptime!(stage == Stage::Insert || stage == Stage::Add) {
            let edge = frontier.edge(entry, nth);
            let target = frontier.graph.target(edge);
            let votes = ballot.votes(vertex, target, edge);
            if votes != 0 {
                let mut start = frontier.starts[entry + 1];
                let mut end = frontier.starts[entry + 2];
                if comptime!(ballot.rule == Rule::Merge) {
                    let label = ballot.labels[vertex as usize] as usize;
                    start = ballot.bounds[label];
                    end = ballot.bounds[label + 1];
                }
                probe(
                    tables,
                    slots(start as usize),
                    slots(end as usize),
                    ballot.labels[target as usize] + 1,
                    votes,
                    stage,
                );
            }
        } else {
            for slot in slots(nth)..slots(nth + 1) {
                let key = tables.plain[2 * slot];
                if key != 0 {
                    let score = ballot.score(vertex, key - 1, tables.plain[2 * slot + 1]);
                    let best = winners.plain[2 * entry];
                    if comptime!(stage == Stage::Pick) {
                        if score == best {
                            winners.atomic[2 * entry + 1].fetch_max(ballot.tie(key - 1));
                        }
                        tables.plain[2 * slot] = 0u32;
                        tables.plain[2 * slot + 1] = 0u32;
                    } else if score > best {
                        winners.atomic[2 * entry].fetch_max(score);
                    }
                }
            }
        }
    }
}
