//! Counts in closed form against listing, and lists of patterns with very many symmetries.

use proptest::prelude::*;
use tutte::{
    MatchGraph, MatchLabels, MatchOptions, MatchStatus, Pattern, check_matches, count_matches,
    count_matches_per_vertex, find_matches,
};

use crate::matching::{as_graph, drawn, prepared};
use crate::support::{assert_refused, device, graph_of, has, is_slow, seeded_for_i64};

proptest! {
    #![proptest_config(seeded_for_i64(if is_slow() { 25 } else { 400 }))]

    /// Counting for each vertex goes through every match.
    #[test]
    fn free_leaves_are_counted_as_a_search_counts_them(
        target in (prop_oneof![6..12usize, 30..45usize], 1..3u32).prop_flat_map(|(vertices, kinds)| drawn(vertices, 50, kinds, 10)),
        core in (1..4usize, prop_oneof![Just(0), Just(4)]).prop_flat_map(|(len, labelled)| drawn(len, len, 2, labelled)),
        leaves in prop::collection::vec((0..3u32, 0..7, prop::option::weighted(0.25, 0..2u32), prop::option::weighted(0.15, 0..2u32)), 1..6),
        directed: bool,
        distinct: bool,
is_large: bool,
    ) {
        let (mut sought, hubs) = (core.clone(), core.labels.len() as u32);
        // Fewer on a larger graph, where loose vertices multiply the matches.
        for (hub, way, label, edge_label) in leaves.into_iter().take(if target.labels.len() < 30 { 5 } else { 3 }) {
            let (hub, leaf) = (hub % hubs, sought.labels.len() as u32);
            sought.labels.push(label);
            sought.edges.extend((way < 4).then_some(([hub, leaf], edge_label)));
            sought.edges.extend((3..6).contains(&way).then_some(([leaf, hub], None)));
        }
        // So many further vertices that a row is counted from the ranks of its words. Loose leaves would take them.
        let mut target = target;
        let is_loose = |vertex: u32| sought.edges.iter().all(|edge| !edge.0.contains(&vertex) || edge.0[0] == edge.0[1]);
        if is_large && !(0..sought.labels.len() as u32).any(is_loose) {
            target.labels.extend((0..4200).map(|vertex| Some(vertex % 2)));
        }
        let (graph, labels) = target.graph();
        let prepare = if directed { MatchGraph::directed } else { MatchGraph::undirected };
        let (graph, pattern) = (prepare(&graph, &labels).unwrap(), sought.pattern(directed));
        let options = MatchOptions::default().distinct(distinct);
        let count = count_matches(&graph, &pattern, &options).unwrap().count;
        prop_assume!(count < 3_000_000);
        prop_assert_eq!(count, count_matches_per_vertex(&graph, &pattern, &options).unwrap().count);
    }
}

fn binomial(all: u128, some: u128) -> u128 {
    (0..some).fold(1, |ways, taken| ways * (all - taken) / (taken + 1))
}

/// No search could go through these.
#[test]
fn stars_are_counted_up_to_64_bits_and_no_further() {
    if !has::<u64>(&device()) {
        return;
    }
    // Two joined hubs that share all their other neighbours.
    let others = 2000;
    let edges: Vec<_> = (2..others + 2).flat_map(|leaf| [[0, leaf], [1, leaf]]).chain([[0, 1]]).collect();
    let (graph, distinct) = (prepared(others as usize + 2, &edges), MatchOptions::default().distinct(true));
    let count =
        |pattern: &Pattern| count_matches(&graph, pattern, &distinct).map(|found| u128::from(found.count));
    assert_eq!(count(&Pattern::star(7).unwrap()).unwrap(), 2 * binomial(2001, 6));
    let double = Pattern::undirected(7, &[[0, 1], [0, 2], [0, 3], [1, 4], [1, 5], [1, 6]]).unwrap();
    assert_eq!(count(&double).unwrap(), 2 * binomial(2000, 2) * binomial(1998, 3));
    assert_refused(count(&Pattern::star(8).unwrap()), "more matches than 64 bits");
    let limited = count_matches(&graph, &Pattern::star(30).unwrap(), &distinct.limit(u64::MAX - 1)).unwrap();
    assert_eq!((limited.count, limited.status), (u64::MAX - 1, MatchStatus::Limit));
}

/// Most of the ways to lay the first dominoes leave cells that no others can cover.
#[test]
fn a_list_finds_its_first_match_as_a_count_does() {
    let side = if is_slow() { 4 } else { 6 };
    let across = (0..side * side).filter(|cell| cell % side > 0).map(|cell| [cell - 1, cell]);
    let board: Vec<_> = across.chain((side..side * side).map(|cell| [cell - side, cell])).collect();
    let (cells, dominoes) =
        ((side * side) as usize, Vec::from_iter((0..side * side / 2).map(|one| [2 * one, 2 * one + 1])));
    let (pattern, graph) = (Pattern::undirected(cells, &dominoes).unwrap(), graph_of(cells, &board, None));
    for limit in [1, 50_000] {
        let options = MatchOptions::default().limit(limit).memory_budget(1 << 21);
        let found = find_matches(&prepared(cells, &board), &pattern, &options).unwrap();
        assert_eq!((found.vertices.shape()[0] as u64, found.status), (limit, MatchStatus::Limit));
        assert_eq!(
            check_matches(&graph, &MatchLabels::default(), &pattern, &options, &found.vertices).unwrap(),
            None
        );
    }
    // Its symmetries are past 64 bits.
    let star = Pattern::star(40).unwrap();
    let found = find_matches(&as_graph(&star), &star, &MatchOptions::default().limit(3)).unwrap();
    assert_eq!(found.vertices.shape(), [3, 40]);
}
