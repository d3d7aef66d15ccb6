//! Communities: vertices take the label that their neighbours [vote](tally) for.
//!
//! Vertices that moved at once would each act on what the others are leaving. So a sweep has several *turns*, and each block
//! of so many vertices deals its own out among them at random. A turn's *entries* are one vertex of each block, or none.

pub mod tally;

use cubecl::prelude::*;

use self::tally::{Ballot, NONE, Rule};
use crate::device::cube::cube_sum;
use crate::device::tile::{CubeShape, unit_items, unit_share};
use crate::ops::advance::FrontierEdges;
use crate::ops::csr::{Csr, row_of};
use crate::ops::random::mixed;
use crate::ops::sum::Sum;

/// The turns of a sweep.
pub const TURNS: u32 = 8;

/// Lists a turn's entries, and clears their winners. When moving, only vertices that are awake take part, and fall asleep.
/// When refining, only those that are still alone do.
#[cube(launch_unchecked)]
pub fn deal_turn(
    ballot: &Ballot,
    turn: u32,
    is_awake: &mut Array<u32>,
    entries: &mut Array<u32>,
    winners: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for block in unit_items(entries.len(), shape) {
        let vertex = block * TURNS as usize + ((turn + mixed(block as u32 ^ ballot.salt)) % TURNS) as usize;
        let mut takes_part = vertex < ballot.labels.len();
        if takes_part {
            if comptime!(ballot.rule == Rule::Move) {
                takes_part = is_awake[vertex] != 0 && ballot.strengths[vertex] > 0;
                is_awake[vertex] = 0u32;
            } else if comptime!(ballot.rule == Rule::Refine) {
                takes_part =
                    ballot.strengths[vertex] > 0 && ballot.totals[vertex] == ballot.strengths[vertex];
            }
        }
        entries[block] = select(takes_part, vertex as u32, NONE);
        winners[2 * block] = 0u32;
        winners[2 * block + 1] = 0u32;
    }
}

/// Writes the label that each entry wants: its vote's winner, unless it does better to stay, or to be alone.
#[cube(launch_unchecked)]
pub fn choose_labels(
    ballot: &Ballot,
    entries: &Array<u32>,
    winners: &Array<u32>,
    choices: &mut Array<u32>,
    #[comptime] shape: CubeShape,
) {
    for entry in unit_items(entries.len(), shape) {
        let vertex = entries[entry];
        if vertex != NONE {
            let mut choice = ballot.labels[vertex as usize];
            let mut score = ballot.score(vertex, choice, 0u32);
            if comptime!(ballot.rule == Rule::Move) {
                let alone = ballot.score(vertex, vertex, 0u32);
                if ballot.totals[vertex as usize] == 0 && alone > score {
                    choice = vertex;
                    score = alone;
                }
            }
            choices[entry] =
                select(winners[2 * entry] > score, ballot.label_of_tie(winners[2 * entry + 1]), choice);
        }
    }
}

/// What a turn changes.
#[derive(CubeLaunch, CubeType)]
pub struct Membership {
    pub labels: Array<u32>,
    /// Each label's total strength. It is empty when the commonest label wins.
    pub totals: Array<Atomic<u32>>,
    /// Its one word counts the moves.
    pub moves: Array<Atomic<u32>>,
}

/// Gives the entries their choices, and lists those that moved. When refining, none joins a vertex that is leaving; of two
/// that chose each other, the lesser stays.
#[cube(launch_unchecked)]
#[allow(clippy::too_many_arguments)]
pub fn apply_choices(
    entries: &Array<u32>,
    choices: &Array<u32>,
    strengths: &Array<u32>,
    members: &mut Membership,
    movers: &mut Array<u32>,
    #[comptime] rule: Rule,
    #[comptime] shape: CubeShape,
) {
    let mut moves = 0u32;
    for entry in unit_items(entries.len(), shape) {
        let vertex = entries[entry];
        let mut has_moved = false;
        if vertex != NONE {
            let choice = choices[entry];
            let before = members.labels[vertex as usize];
            has_moved = choice != before;
            if comptime!(rule == Rule::Refine) {
                let other = (choice / TURNS) as usize;
                if entries[other] == choice {
                    has_moved = has_moved
                        && (choices[other] == choice || (choices[other] == vertex && choice < vertex));
                }
            }
            if has_moved {
                members.labels[vertex as usize] = choice;
                if comptime!(rule != Rule::Commonest) {
                    members.totals[before as usize].fetch_sub(strengths[vertex as usize]);
                    members.totals[choice as usize].fetch_add(strengths[vertex as usize]);
                }
            }
        }
        movers[entry] = select(has_moved, vertex, NONE);
        moves += u32::cast_from(has_moved);
    }
    let all = cube_sum::<u32>(moves, shape);
    if UNIT_POS == 0 && all > 0 {
        members.moves[0].fetch_add(all);
    }
}

/// Wakes the neighbours that the movers did not join. All that race write the same value.
#[cube(launch_unchecked)]
pub fn wake_neighbours(movers: &FrontierEdges, labels: &Array<u32>, is_awake: &mut Array<u32>) {
    let mut entry = 0usize;
    for nth in unit_share(movers.edges()) {
        entry = movers.entry_of(entry, nth);
        let target = movers.graph.target(movers.edge(entry, nth)) as usize;
        if is_awake[target] == 0 {
            let is_apart = labels[target] != labels[movers.vertex(entry) as usize];
            if is_apart {
                is_awake[target] = 1u32;
            }
        }
    }
}

/// Adds each vertex's amount to its label's total.
#[cube(launch_unchecked)]
pub fn total_by_label(
    labels: &Array<u32>,
    amounts: &Array<u32>,
    totals: &mut Array<Atomic<u32>>,
    #[comptime] shape: CubeShape,
) {
    for vertex in unit_items(labels.len(), shape) {
        totals[labels[vertex] as usize].fetch_add(amounts[vertex]);
    }
}

/// Rounds each scaled weight up to a whole number, which is zero only if the weight is.
#[cube(launch_unchecked)]
pub fn quantize_weights<W: Numeric, F: Float>(
    weights: &Array<W>,
    scaled: &Array<F>,
    factor: InputScalar,
    whole: &mut Array<u32>,
    #[comptime] shape: CubeShape,
    #[define(W, F)] _types: [StorageType; 2],
) {
    for edge in unit_items(whole.len(), shape) {
        let exact = scaled[edge] * factor.get::<F>();
        let below = u32::cast_from(exact);
        whole[edge] = max(
            below + u32::cast_from(F::cast_from(below) < exact),
            u32::cast_from(weights[edge] > W::from_int(0)),
        );
    }
}

/// Writes each edge's weight, a loop's times `loop_ends`, and each tile's sum of those within a community.
#[cube(launch_unchecked)]
pub fn weigh_edges<F: Float>(
    graph: &Csr<F>,
    labels: &Array<u32>,
    loop_ends: u32,
    terms: &mut Array<F>,
    inner: &mut Array<F>,
    #[comptime] shape: CubeShape,
    #[define(F)] _float: StorageType,
) {
    let mut sum = Sum::<F>::zero();
    let mut row = 0usize;
    for edge in unit_items(terms.len(), shape) {
        row = row_of(&graph.offsets, row, edge as u32);
        let target = graph.targets[edge] as usize;
        let term = graph.weight(edge as u32) * F::cast_from(select(target == row, loop_ends, 1u32));
        terms[edge] = term;
        sum.add(select(labels[target] == labels[row], term, F::new(0.0)));
    }
    sum.join_cube(shape);
    if UNIT_POS == 0 && CUBE_POS < inner.len() {
        inner[CUBE_POS] = sum.value();
    }
}
