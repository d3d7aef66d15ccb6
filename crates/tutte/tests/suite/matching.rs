//! Subgraph matching against brute force, and against counts that are known.

use std::collections::{BTreeSet, HashSet};

use proptest::prelude::*;
use tutte::{
    Graph, MatchGraph, MatchLabels, MatchOptions, MatchStatus, Pattern, check_matches, count_matches,
    count_matches_per_vertex, find_matches, stream_matches,
};

use crate::support::{edge_tensor, graph_of, has, is_slow, noise, seeded, vector};

/// A graph or a pattern. In a graph, everything has a label.
#[derive(Clone, Debug)]
pub struct Drawn {
    pub labels: Vec<Option<u32>>,
    pub edges: Vec<([u32; 2], Option<u32>)>,
}

impl Drawn {
    fn ends(&self) -> Vec<[u32; 2]> {
        self.edges.iter().map(|edge| edge.0).collect()
    }

    pub fn pattern(&self, directed: bool) -> Pattern {
        let build = if directed { Pattern::directed } else { Pattern::undirected };
        let pattern = build(self.labels.len(), &self.ends()).unwrap().vertex_labels(self.labels.clone());
        pattern.unwrap().edge_labels(self.edges.iter().map(|edge| edge.1)).unwrap()
    }

    pub fn graph(&self) -> (Graph, MatchLabels) {
        let weights: Vec<u32> = self.edges.iter().filter_map(|edge| edge.1).collect();
        let labels: Vec<u32> = self.labels.iter().flatten().copied().collect();
        let graph =
            Graph::from_weighted_edges(&edge_tensor(&self.ends()), &vector(&weights), Some(labels.len()));
        (graph.unwrap(), MatchLabels::default().vertices(&vector(&labels)).edges_from_weights())
    }

    /// A matrix of the labels on each pair's edges, which is none where there is no edge.
    fn matrix(&self, directed: bool) -> Vec<Vec<Option<BTreeSet<u32>>>> {
        let mut matrix = vec![vec![None::<BTreeSet<u32>>; self.labels.len()]; self.labels.len()];
        for &([from, to], label) in &self.edges {
            for [from, to] in [[from, to], if directed { [from, to] } else { [to, from] }] {
                matrix[from as usize][to as usize].get_or_insert_default().extend(label);
            }
        }
        matrix
    }
}

/// Every list of `len` different vertices, all of whose beginnings `fit`.
fn arrangements(vertices: usize, len: usize, fit: impl Fn(&[u32]) -> bool) -> Vec<Vec<u32>> {
    (0..len).fold(vec![Vec::new()], |shorter: Vec<Vec<u32>>, _| {
        let longer = shorter.iter().flat_map(|list| {
            (0..vertices as u32).filter(|next| !list.contains(next)).map(|next| [&list[..], &[next]].concat())
        });
        longer.filter(|list| fit(list)).collect()
    })
}

/// The mappings, sorted, and how many symmetries the pattern has.
fn brute_force(graph: &Drawn, pattern: &Drawn, directed: bool, induced: bool) -> (Vec<Vec<u32>>, u64) {
    let (has, wants, len) = (graph.matrix(directed), pattern.matrix(directed), pattern.labels.len());
    let with_last = |last: usize| (0..=last).flat_map(move |other| [(other, last), (last, other)]);
    let mappings = arrangements(graph.labels.len(), len, |image| {
        let last = image.len() - 1;
        [None, graph.labels[image[last] as usize]].contains(&pattern.labels[last])
            && with_last(last).all(|(a, b)| {
                match (&wants[a][b], &has[image[a] as usize][image[b] as usize]) {
                    (Some(wanted), found) => found.as_ref().is_some_and(|found| wanted.is_subset(found)),
                    (None, found) => !induced || found.is_none(),
                }
            })
    });
    let symmetries = arrangements(len, len, |image| {
        let last = image.len() - 1;
        pattern.labels[last] == pattern.labels[image[last] as usize]
            && with_last(last).all(|(a, b)| wants[a][b] == wants[image[a] as usize][image[b] as usize])
    });
    (mappings, symmetries.len() as u64)
}

/// With `labelled` tenths of the vertices and of the edges given one of so many `kinds` of label.
pub fn drawn(vertices: usize, edges: usize, kinds: u32, labelled: u32) -> impl Strategy<Value = Drawn> {
    let label =
        move || (0..10u32, 0..kinds).prop_map(move |(tenth, label)| (tenth < labelled).then_some(label));
    let end = || 0..vertices.max(1) as u32;
    // Most loops are dropped, or few patterns would match.
    let edges = prop::collection::vec(([end(), end()], label(), 0..4), if vertices == 0 { 0 } else { edges });
    (prop::collection::vec(label(), vertices), edges).prop_map(|(labels, edges)| {
        let kept = edges.into_iter().filter(|&([from, to], _, luck)| from != to || luck == 0);
        Drawn { labels, edges: kept.map(|(ends, label, _)| (ends, label)).collect() }
    })
}

fn cases() -> impl Strategy<Value = (Drawn, Drawn)> {
    // Small graphs take larger patterns, and larger graphs have sets of several words.
    let sizes = prop_oneof![(0..9usize, 0..7usize), (9..15usize, 3..6usize), (30..70usize, 1..4usize)];
    (sizes, 1..8usize, 0..9usize, 1..4u32, prop_oneof![Just(0u32), Just(3), Just(10)]).prop_flat_map(
        |((vertices, len), density, edges, kinds, labelled)| {
            (drawn(vertices, density * vertices, kinds, 10), drawn(len, edges.min(2 * len), kinds, labelled))
        },
    )
}

/// The least budget that `call` accepts, which leaves it one stack and one row.
pub fn least_budget<T>(call: impl Fn(u64) -> tutte::Result<T>) -> u64 {
    match call(0) {
        Err(tutte::Error::OverBudget { needed, .. }) => needed,
        other => other.map(|_| 0).unwrap(),
    }
}

proptest! {
    #![proptest_config(seeded(if is_slow() { 40 } else { 250 }))]

    #[test]
    fn every_option_agrees_with_brute_force(
        (target, sought) in cases(),
        limit in 0..40u64,
        balancing: bool,
        spare in prop_oneof![Just(20_000u64), Just(1 << 22)],
    ) {
        let (graph, labels) = target.graph();
        for [directed, induced, distinct] in (0..8).map(|bits| [1, 2, 4].map(|bit| bits & bit != 0)) {
            let prepare = if directed { MatchGraph::directed } else { MatchGraph::undirected };
            let (prepared, pattern) = (prepare(&graph, &labels).unwrap(), sought.pattern(directed));
            let (mappings, symmetries) = brute_force(&target, &sought, directed, induced);
            let each = if distinct { symmetries } else { 1 };
            let count = mappings.len() as u64 / each;
            let options = MatchOptions::default().induced(induced).distinct(distinct).balancing(balancing);
            let budget = least_budget(|bytes| stream_matches(&prepared, &pattern, &options.clone().memory_budget(bytes)));
            let options = options.memory_budget(budget + spare);

            let limited = if count >= limit { (limit, MatchStatus::Limit) } else { (count, MatchStatus::Complete) };
            for (options, expected) in [(options.clone(), (count, MatchStatus::Complete)), (options.clone().limit(limit), limited)] {
                let counted = count_matches(&prepared, &pattern, &options).unwrap();
                prop_assert_eq!((counted.count, counted.status), expected, "{:?}", (directed, &options));
                let found = find_matches(&prepared, &pattern, &options).unwrap();
                prop_assert_eq!((found.vertices.shape()[0] as u64, found.status), expected, "{:?}", (directed, &options));
                prop_assert_eq!(check_matches(&graph, &labels, &pattern, &options, &found.vertices).unwrap(), None);
                let listed = found.vertices.to_vec().unwrap();
                prop_assert!(listed.chunks(sought.labels.len().max(1)).all(|row| mappings.binary_search(&row.to_vec()).is_ok()));
            }
            if has::<u64>(graph.device()) {
                let mut expected = vec![0; target.labels.len()];
                mappings.iter().flatten().for_each(|&vertex| expected[vertex as usize] += 1);
                expected.iter_mut().for_each(|count| *count /= each);
                let found = count_matches_per_vertex(&prepared, &pattern, &options).unwrap();
                prop_assert_eq!((found.count, found.counts.to_vec().unwrap()), (count, expected));
            }
        }
    }
}

pub fn prepared(vertices: usize, edges: &[[u32; 2]]) -> MatchGraph {
    MatchGraph::undirected(&graph_of(vertices, edges, None), &MatchLabels::default()).unwrap()
}

pub fn as_graph(pattern: &Pattern) -> MatchGraph {
    prepared(pattern.vertex_count(), pattern.edges())
}

#[track_caller]
fn count(graph: &MatchGraph, pattern: &Pattern, options: &MatchOptions) -> u64 {
    let found = count_matches(graph, pattern, options).unwrap();
    assert_eq!(found.status, MatchStatus::Complete);
    found.count
}

fn distinct() -> MatchOptions {
    MatchOptions::default().distinct(true)
}

fn choose(all: u64, some: u64) -> u64 {
    (0..some).fold(1, |ways, taken| ways * (all - taken) / (taken + 1))
}

#[test]
fn named_patterns_in_a_clique_have_their_known_counts() {
    let graph = as_graph(&Pattern::clique(34).unwrap());
    let [clique, cycle, path, star] = [Pattern::clique, Pattern::cycle, Pattern::path, Pattern::star];
    for (pattern, symmetries) in [
        (Pattern::triangle(), 6),
        (Pattern::diamond(), 4),
        (Pattern::house(), 2),
        (clique(6).unwrap(), 720),
        (cycle(5).unwrap(), 10),
        (path(4).unwrap(), 2),
        (star(6).unwrap(), 120),
    ] {
        let mappings: u64 = (0..pattern.vertex_count() as u64).map(|taken| 34 - taken).product();
        assert_eq!(count(&graph, &pattern, &distinct()), mappings / symmetries, "{pattern:?}");
        assert_eq!(count(&graph, &pattern, &MatchOptions::default()), mappings);
    }
}

#[test]
fn symmetric_patterns_are_in_themselves_once_for_each_symmetry() {
    let joined = |vertices: u32, rule: &dyn Fn(u32, u32) -> bool| {
        let pairs = (0..vertices).flat_map(|to| (0..to).map(move |from| [from, to]));
        Pattern::undirected(vertices as usize, &pairs.filter(|&[a, b]| rule(a, b)).collect::<Vec<_>>())
            .unwrap()
    };
    let two_of_five: Vec<u32> = (0..32u32).filter(|set| set.count_ones() == 2).collect();
    let step = |a: u32, b: u32| [(b / 4 + 4 - a / 4) % 4, (b + 4 - a % 4) % 4];
    let rook = |a: u32, b: u32| step(a, b).contains(&0);
    let shrikhande = |a, b| [[0, 1], [0, 3], [1, 0], [3, 0], [1, 1], [3, 3]].contains(&step(a, b));
    let ring = |a: u32, b: u32, len: u32| [1, len - 1].contains(&(b - a));
    for (pattern, symmetries) in [
        // Petersen's graph, the 4-cube, and two graphs that colour refinement cannot tell apart.
        (joined(10, &|a, b| two_of_five[a as usize] & two_of_five[b as usize] == 0), 120),
        (joined(16, &|a, b| (a ^ b).count_ones() == 1), 384),
        (joined(16, &rook), 1152),
        (joined(16, &shrikhande), 192),
        // Nor can it tell a ring of six from two of three.
        (joined(12, &|a, b| if b < 6 { ring(a, b, 6) } else { a / 3 == b / 3 }), 12 * 72),
    ] {
        let graph = as_graph(&pattern);
        assert_eq!(count(&graph, &pattern, &distinct()), 1);
        assert_eq!(count(&graph, &pattern, &MatchOptions::default()), symmetries);
        let listed = find_matches(&graph, &pattern, &MatchOptions::default()).unwrap();
        assert_eq!(listed.vertices.shape()[0] as u64, symmetries);
    }
}

#[test]
fn the_largest_patterns_are_found() {
    // Software Vulkan takes a millisecond for each of the many short launches.
    let most = if is_slow() { 256 } else { Pattern::MAX_VERTICES };
    let [clique, cycle, path, star] = [Pattern::clique, Pattern::cycle, Pattern::path, Pattern::star];
    let found = |graph: tutte::Result<Pattern>, pattern: tutte::Result<Pattern>, options: &MatchOptions| {
        count(&as_graph(&graph.unwrap()), &pattern.unwrap(), options)
    };
    assert_eq!(found(path(most), path(most), &distinct().induced(true)), 1);
    assert_eq!(found(cycle(most), path(most), &MatchOptions::default()), 2 * most as u64);
    assert_eq!(found(star(most), star(most - 1), &distinct()), most as u64 - 1);
    assert_eq!(found(clique(most), clique(most), &distinct()), 1);
}

#[test]
fn broken_symmetries_do_not_hide_an_easy_match() {
    let graph = as_graph(&Pattern::clique(200).unwrap());
    let triangles: Vec<_> = (0..45).map(|from| [from, from / 3 * 3 + (from + 1) % 3]).collect();
    for pattern in [Pattern::undirected(45, &triangles), Pattern::cycle(40), Pattern::path(40)] {
        let found = find_matches(&graph, &pattern.unwrap(), &distinct().limit(1)).unwrap();
        assert_eq!(found.status, MatchStatus::Limit);
    }
}

#[test]
fn counts_pass_32_bits() {
    let leaves = if is_slow() { 300 } else { 3000 };
    let graph = prepared(leaves + 1, &(1..=leaves as u32).map(|leaf| [leaf, 0]).collect::<Vec<_>>());
    let (claw, claws) = (Pattern::star(4).unwrap(), choose(leaves as u64, 3));
    assert_eq!(count(&graph, &claw, &distinct()), claws);
    assert!(claws > 1 << 32 || is_slow());
    // Twelve leaves of fourteen, in any order.
    let (small, star) = (as_graph(&Pattern::star(15).unwrap()), Pattern::star(13).unwrap());
    assert_eq!(count(&small, &star, &MatchOptions::default()), 43_589_145_600);
    if has::<u64>(graph.device()) {
        let each = count_matches_per_vertex(&small, &star, &MatchOptions::default()).unwrap();
        assert_eq!(each.counts.to_vec().unwrap()[..2], [43_589_145_600, 43_589_145_600 / 14 * 12]);
    }
}

/// A few hubs, and many vertices of low degree.
pub fn skewed(vertices: usize, edges: usize) -> Vec<[u32; 2]> {
    let end =
        |i: usize| noise(i, 1 + noise(i + (1 << 40), 1 + noise(i + (1 << 41), vertices) as usize) as usize);
    (0..edges).map(|edge| [end(2 * edge), end(2 * edge + 1)]).collect()
}

#[test]
fn shared_work_is_neither_lost_nor_repeated() {
    let vertices = if is_slow() { 700 } else { 5000 };
    let edges = skewed(vertices, 8 * vertices);
    let mut around = vec![HashSet::new(); vertices];
    for &[from, to] in edges.iter().filter(|[from, to]| from != to) {
        around[from as usize].insert(to as usize);
        around[to as usize].insert(from as usize);
    }
    // A diamond is two of the triangles on an edge.
    let pairs = (0..vertices)
        .flat_map(|from| around[from].iter().filter(move |&&to| from < to).map(move |&to| (from, to)));
    let on_edges: Vec<u64> =
        pairs.map(|(from, to)| around[from].intersection(&around[to]).count() as u64).collect();
    let (triangles, diamonds) =
        (on_edges.iter().sum::<u64>() / 3, on_edges.iter().map(|t| t * t.saturating_sub(1) / 2).sum::<u64>());

    let graph = graph_of(vertices, &edges, None);
    let prepared = MatchGraph::undirected(&graph, &MatchLabels::default()).unwrap();
    for options in [distinct(), distinct().balancing(false), distinct().memory_budget(100_000)] {
        assert_eq!(count(&prepared, &Pattern::triangle(), &options), triangles);
        assert_eq!(count(&prepared, &Pattern::diamond(), &options), diamonds);
        let found = find_matches(&prepared, &Pattern::diamond(), &options).unwrap().vertices;
        assert_eq!(found.shape()[0] as u64, diamonds);
        let flaw = check_matches(&graph, &MatchLabels::default(), &Pattern::diamond(), &options, &found);
        assert_eq!(flaw.unwrap(), None);
    }
}

#[test]
fn a_stream_can_go_one_match_at_a_time() {
    let (graph, pattern) = (as_graph(&Pattern::clique(6).unwrap()), Pattern::triangle());
    let open = |bytes| stream_matches(&graph, &pattern, &distinct().memory_budget(bytes));
    let mut stream = open(least_budget(open)).unwrap();
    let mut seen = BTreeSet::new();
    for piece in &mut stream {
        assert!(seen.insert(BTreeSet::from_iter(piece.unwrap().to_vec().unwrap())));
    }
    assert_eq!((seen.len(), stream.listed(), stream.status()), (20, 20, Some(MatchStatus::Complete)));
}
