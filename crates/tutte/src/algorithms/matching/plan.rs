//! The matching order, and the table that describes it to the kernels.

use std::cmp::Reverse;
use std::ops::Range;

use tutte_kernels::algorithms::matching::NONE;
use tutte_kernels::algorithms::matching::plan::{level, test};
use tutte_kernels::algorithms::matching::sink::Purpose;

use super::MatchGraph;
use super::leaves::{Cell, Leaves, members};
use super::query::Query;
use super::symmetry::Symmetry;

/// Chooses the matching order. It starts at the vertex with the fewest candidates per edge, and continues with the
/// vertex joined to the most earlier ones. Leaves prune nothing, so they are put off.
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

type Test = [u32; test::LEN];

pub(super) struct MatchPlan {
    pub table: Vec<u32>,
    pub levels: usize,
    /// The number of graph vertices with the first level's label.
    pub roots: usize,
    /// The number of leaf cells. `formula` has the table offsets of the differences, the factors, and their end.
    pub cells: usize,
    pub formula: [usize; 3],
    pub needs_ranks: bool,
}

impl MatchPlan {
    pub fn new(
        graph: &MatchGraph,
        query: &Query,
        order: &[usize],
        leaves: Option<&Leaves>,
        symmetry: &Symmetry,
        induced: bool,
        purpose: Purpose,
    ) -> Self {
        let searched = leaves.map_or(order.len(), |leaves| leaves.classes[0].level);
        // The kernels need two levels, so the extra vertex may have to go first.
        let (before, extra) = (usize::from(searched == 1), graph.vertex_count() as u32);
        let (levels, cells) = (before + searched, leaves.map_or(&[][..], |leaves| &leaves.cells));
        let mut table = vec![0; (levels + cells.len()) * level::LEN];
        let mut set_level =
            |at: usize, set: usize, range: &Range<u32>, tests: &[Test], [orbit, least]: [usize; 2]| {
                let start = table.len() as u32;
                for mut test in tests.iter().copied() {
                    test[test::LEVEL] += before as u32;
                    table.extend(test);
                }
                let end = table.len() as u32;
                let tallies = purpose == Purpose::Tally && at + 1 == levels;
                let fields = &mut table[at * level::LEN..];
                fields[level::SET] = (set * graph.words()) as u32;
                (fields[level::LOW], fields[level::PAST]) = (range.start, range.end);
                (fields[level::TESTS], fields[level::TESTS_END]) = (start, end);
                // In a smaller orbit, finding the candidates to reserve for later levels costs more than trying them.
                let spare = if orbit > 4 { orbit - 1 } else { 0 };
                fields[level::DESCENDS] = u32::from(orbit > 1);
                fields[level::SPARE] = spare as u32;
                fields[level::COST] =
                    (4 + tests.len() + at.min(levels) / 2 + spare / 8 + 16 * usize::from(tallies)) as u32;
                fields[level::COLUMN] = if set < order.len() { set as u32 } else { NONE };
                fields[level::JOINS] =
                    tests.iter().filter(|test| test[test::KIND] == test::JOINED).count() as u32;
                fields[level::LEAST] = least as u32;
            };
        if before == 1 {
            set_level(0, order.len(), &(extra..extra + 1), &[], [1, 0]);
        }
        let tests_after = |earlier: usize, at: usize| {
            tests(graph, query, &order[..earlier], order[at], symmetry.below[at], symmetry, induced)
        };
        for (at, &vertex) in order[..searched].iter().enumerate() {
            set_level(
                before + at,
                vertex,
                &query.ranges[vertex],
                &tests_after(at, at),
                [symmetry.orbits[at], 0],
            );
        }
        for (at, Cell { classes, range }) in cells.iter().enumerate() {
            let classes: Vec<_> =
                members(*classes).filter_map(|class| Some(leaves?.classes[class])).collect();
            let tests = merged(classes.iter().flat_map(|class| tests_after(searched, class.level)).collect());
            let least = if let [only] = classes[..] { only.leaves } else { 0 };
            set_level(levels + at, order[classes[0].level], range, &tests, [1, least]);
        }
        let mut formula = [table.len(); 3];
        if let Some(leaves) = leaves {
            table.extend(leaves.differences().as_flattened());
            formula[1] = table.len();
            table.extend(leaves.factors.as_flattened());
            formula[2] = table.len();
        }
        let roots = if before == 1 { 1 } else { query.ranges[order[0]].len() };
        Self {
            table,
            levels,
            roots,
            cells: cells.len(),
            formula,
            needs_ranks: leaves.is_some_and(Leaves::needs_ranks),
        }
    }
}

/// Merges several levels' tests into one list, without repeats and with the latest level first.
fn merged(mut tests: Vec<Test>) -> Vec<Test> {
    tests.sort_by_key(|test| (Reverse(test[test::LEVEL]), *test));
    tests.dedup();
    tests
}

/// The tests of a `vertex` that comes after those in `order`, and must be less than that of the level `below`.
fn tests(
    graph: &MatchGraph,
    query: &Query,
    order: &[usize],
    vertex: usize,
    below: Option<usize>,
    symmetry: &Symmetry,
    induced: bool,
) -> Vec<Test> {
    let rows = &[0, graph.inward()][..1 + usize::from(graph.is_directed())];
    let mut tests = Vec::new();
    // The next earlier level whose vertex is known to be greater.
    let mut greater = below;
    for earlier in (0..order.len()).rev() {
        let mut add = |kind, row, shift| {
            let mut fields = [0; test::LEN];
            (fields[test::KIND], fields[test::LEVEL]) = (kind, earlier as u32);
            (fields[test::ROW], fields[test::SHIFT]) = (row, shift);
            tests.push(fields);
        };
        let links = query.between(order[earlier], vertex);
        links.iter().for_each(|link| add(test::JOINED, link.row, link.shift));
        let unjoined = rows.iter().filter(|&&row| induced && links.iter().all(|link| link.row != row));
        unjoined.for_each(|&row| add(test::APART, row, 0));
        let [a, b] = [order[earlier], vertex].map(|vertex| &query.ranges[vertex]);
        if greater == Some(earlier) {
            if greater == below {
                add(test::BELOW, 0, 0);
            }
            greater = symmetry.below[earlier];
        } else if links.is_empty() && !induced && a.start < b.end && b.start < a.end {
            add(test::OTHER, 0, 0);
        }
    }
    tests
}
