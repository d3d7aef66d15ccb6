//! The order of matching, and the table that tells it to the kernels.

use std::cmp::Reverse;
use std::ops::Range;

use tutte_kernels::matching::NONE;
use tutte_kernels::matching::plan::{level, test};
use tutte_kernels::matching::sink::Purpose;

use super::MatchGraph;
use super::query::Query;
use super::symmetry::Symmetry;

/// Starts where there are the fewest candidates for each edge, and goes on with the vertex that is joined
/// to the most earlier ones. Leaves, which rule nothing out, wait.
pub(super) fn order(query: &Query, candidates: &[usize]) -> Vec<usize> {
    let mut left: Vec<usize> = (0..query.len()).collect();
    let (mut joined, mut first_joined) = (vec![0usize; query.len()], vec![usize::MAX; query.len()]);
    let mut order = Vec::new();
    loop {
        let rank = |vertex: usize| {
            let degree = query.neighbours[vertex].len();
            let size = match joined[vertex] {
                0 => (candidates[vertex] << 10).checked_div(degree).unwrap_or(usize::MAX),
                _ => candidates[vertex],
            };
            (Reverse(joined[vertex]), degree <= 1, size, first_joined[vertex], vertex)
        };
        let Some(best) = (0..left.len()).min_by_key(|&at| rank(left[at])) else {
            return order;
        };
        let vertex = left.swap_remove(best);
        for &other in &query.neighbours[vertex] {
            joined[other] += 1;
            first_joined[other] = first_joined[other].min(order.len());
        }
        order.push(vertex);
    }
}

pub(super) struct Plan {
    pub table: Vec<u32>,
    pub levels: usize,
    /// The vertices that have the first level's label.
    pub roots: usize,
}

impl Plan {
    pub fn new(
        graph: &MatchGraph,
        query: &Query,
        order: &[usize],
        symmetry: &Symmetry,
        induced: bool,
        purpose: Purpose,
    ) -> Self {
        let levels = order.len().max(2);
        let mut table = vec![0; levels * level::LEN];
        let extra = graph.vertex_count() as u32;
        let mut set_level =
            |at: usize, set: usize, range: &Range<u32>, tests: &[[u32; test::LEN]], orbit: usize| {
                let start = table.len() as u32;
                table.extend(tests.as_flattened());
                let end = table.len() as u32;
                let tallies = purpose == Purpose::Tally && at + 1 == levels;
                let fields = &mut table[at * level::LEN..];
                fields[level::SET] = (set * graph.words()) as u32;
                (fields[level::LOW], fields[level::PAST]) = (range.start, range.end);
                (fields[level::TESTS], fields[level::TESTS_END]) = (start, end);
                // For fewer, finding the candidates to spare costs more than trying them.
                let spare = if orbit > 4 { orbit - 1 } else { 0 };
                fields[level::DESCENDS] = u32::from(orbit > 1);
                fields[level::SPARE] = spare as u32;
                fields[level::COST] =
                    (4 + tests.len() + at / 2 + spare / 8 + 16 * usize::from(tallies)) as u32;
                fields[level::COLUMN] = if set < order.len() { set as u32 } else { NONE };
            };
        if let [only] = *order {
            // The kernels need two levels, so the extra vertex goes first.
            set_level(0, 1, &(extra..extra + 1), &[], 1);
            set_level(1, only, &query.ranges[only], &[], 1);
            return Self { table, levels, roots: 1 };
        }
        for (at, &vertex) in order.iter().enumerate() {
            let tests = tests(graph, query, &order[..=at], symmetry, induced);
            set_level(at, vertex, &query.ranges[vertex], &tests, symmetry.orbits[at]);
        }
        Self { table, levels, roots: query.ranges[order[0]].len() }
    }
}

/// The tests of the last level in `order`.
fn tests(
    graph: &MatchGraph,
    query: &Query,
    order: &[usize],
    symmetry: &Symmetry,
    induced: bool,
) -> Vec<[u32; test::LEN]> {
    let last = order.len() - 1;
    let rows = &[0, graph.inward()][..1 + usize::from(graph.is_directed())];
    let mut tests = Vec::new();
    // The next earlier level whose vertex is known to be greater.
    let mut greater = symmetry.below[last];
    for earlier in (0..last).rev() {
        let mut add = |kind, row, shift| {
            let mut fields = [0; test::LEN];
            (fields[test::KIND], fields[test::LEVEL]) = (kind, earlier as u32);
            (fields[test::ROW], fields[test::SHIFT]) = (row, shift);
            tests.push(fields);
        };
        let links = query.between(order[earlier], order[last]);
        links.iter().for_each(|link| add(test::JOINED, link.row, link.shift));
        let unjoined = rows.iter().filter(|&&row| induced && links.iter().all(|link| link.row != row));
        unjoined.for_each(|&row| add(test::APART, row, 0));
        let [a, b] = [earlier, last].map(|level| &query.ranges[order[level]]);
        if greater == Some(earlier) {
            if greater == symmetry.below[last] {
                add(test::BELOW, 0, 0);
            }
            greater = symmetry.below[earlier];
        } else if links.is_empty() && !induced && a.start < b.end && b.start < a.end {
            add(test::OTHER, 0, 0);
        }
    }
    tests
}
