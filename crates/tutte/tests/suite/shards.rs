//! Graphs in shards: on one device, on two kinds of device, and over a team of threads.

use std::time::Duration;

use proptest::prelude::*;
use tutte::kernel::cubecl::{self, prelude::*};
use tutte::kernel::{EdgeOp, advance_in, arg};
use tutte::team::in_threads;
use tutte::{
    Alone, AnalysisOptions, Control, Device, Distance, DistanceMethod, DistanceOptions, Element, Error,
    Graph, MinPlus, PageRankOptions, PageRankStatus, Parallels, PlusTimes, SearchStatus, ShardOptions,
    ShardedGraph, Team, Tensor, check_pagerank, components, components_in, distances, distances_in,
    pagerank_f64_in, pagerank_in,
};

use crate::analysis::graphs::{Listed, large, random_graphs};
use crate::support::{
    assert_refused, device, edge_tensor, has, is_slow, noise, observed_device, seeded, vector,
};

/// A way to cut a graph: the members, the most edges of a shard, and whether each member uses the CPU too.
#[derive(Clone, Copy, Debug)]
struct Cut(usize, usize, bool);

const WHOLE_SHARE: usize = usize::MAX;

fn cuts() -> impl Strategy<Value = Cut> {
    (1..=4usize, prop::sample::select(&[40, WHOLE_SHARE][..]), any::<bool>())
        .prop_map(|(members, most, is_mixed)| Cut(members, most, is_mixed))
}

impl Cut {
    fn options(self) -> ShardOptions {
        let others = Vec::from_iter(self.2.then(|| Device::open("cpu").unwrap()));
        ShardOptions::on(&observed_device()).also_on(&others).most_edges(self.1)
    }

    /// Has every member `work` on the graph. The last member brings no edges.
    fn run<W: Element, T: Send>(
        self,
        listed: &Listed,
        weights: Option<&[W]>,
        work: impl Fn(&mut dyn Team, &ShardedGraph) -> T + Sync,
    ) -> Vec<T> {
        in_threads(self.0, |team| {
            let (rank, bringers) = (team.rank(), (team.size() - 1).max(1));
            let own = || (0..listed.edges.len()).filter(|edge| edge % bringers == rank);
            let (edges, options) = (own().map(|edge| listed.edges[edge]).collect(), self.options());
            let graph = match weights.map(|all| own().map(|edge| all[edge]).collect()) {
                Some(own) => ShardedGraph::from_weighted_edges(team, edges, own, listed.vertices, &options),
                None => ShardedGraph::from_edges(team, edges, listed.vertices, &options),
            };
            work(team, &graph.unwrap())
        })
    }
}

const UNWEIGHTED: Option<&[u32]> = None;

fn weights_of<W>(listed: &Listed, kinds: usize, weight: impl Fn(u32) -> W) -> Vec<W> {
    (0..listed.edges.len()).map(|edge| weight(noise(edge, kinds))).collect()
}

fn whole<W: Element>(listed: &Listed, weights: Option<&[W]>) -> Graph {
    let Some(weights) = weights else { return listed.directed() };
    Graph::from_weighted_edges(&edge_tensor(&listed.edges), &vector(weights), Some(listed.vertices)).unwrap()
}

fn assert_same_distances<D: Distance + std::fmt::Debug>(
    listed: &Listed,
    weights: Option<&[D]>,
    cut: Cut,
    options: DistanceOptions<D>,
) {
    let (sources, options) = (vector(&[0, listed.vertices as u32 / 2, 0]), options.predecessors(true));
    let lists = |found: tutte::Distances<D>| {
        (found.distances.to_vec().unwrap(), found.predecessors.unwrap().to_vec().unwrap())
    };
    let expected = lists(distances(&whole(listed, weights), &sources, &options).unwrap());
    let search =
        |team: &mut dyn Team, graph: &_| lists(distances_in(team, graph, &sources, &options).unwrap());
    assert!(cut.run(listed, weights, search).iter().all(|found| *found == expected), "{cut:?} {options:?}");
}

fn assert_same_components(listed: &Listed, cut: Cut) {
    let options = AnalysisOptions::default();
    let expected = components(&listed.directed(), &options).unwrap().parts.labels.to_vec().unwrap();
    let find =
        |team: &mut dyn Team, graph: &_| components_in(team, graph, &options).unwrap().parts.labels.to_vec();
    assert!(
        cut.run(listed, UNWEIGHTED, find).iter().all(|labels| *labels == Ok(expected.clone())),
        "{cut:?}"
    );
}

fn assert_ranked_within_the_bound(
    listed: &Listed,
    weights: Option<&[f32]>,
    cut: Cut,
    options: &PageRankOptions,
) {
    let ranked = cut.run(listed, weights, |team, graph| pagerank_in(team, graph, options).unwrap());
    for ranks in &ranked {
        assert_eq!((ranks.status, ranks.iterations), (PageRankStatus::Converged, ranked[0].iterations));
        let check = check_pagerank(&whole(listed, weights), options, &ranks.scores).unwrap();
        assert!(check.agrees_with(ranks.error_bound) && ranks.error_bound <= 1e-5, "{cut:?} {check:?}");
    }
}

proptest! {
    #![proptest_config(seeded(if is_slow() { 6 } else { 40 }))]

    #[test]
    fn distances_and_predecessors_are_those_of_one_device(
        listed in random_graphs(), cut in cuts(), is_reversed in any::<bool>(), limit in 0..12u32,
    ) {
        // A third of the weights are zero.
        let (whole, real) = (weights_of(&listed, 3, |kind| kind), weights_of(&listed, 9, |kind| kind as f32 / 7.0));
        for method in [DistanceMethod::NearFar, DistanceMethod::Mask] {
            let options = DistanceOptions::default().method(method).reversed(is_reversed);
            assert_same_distances(&listed, UNWEIGHTED, cut, options.clone());
            assert_same_distances(&listed, Some(&whole), cut, options.max_distance(limit));
            assert_same_distances(&listed, Some(&real), cut, DistanceOptions::default().method(method));
        }
        if has::<u64>(&device()) {
            let wide = weights_of(&listed, 5, |kind| u64::from(kind) << 33);
            assert_same_distances(&listed, Some(&wide), cut, DistanceOptions::default().reversed(is_reversed));
        }
    }

    #[test]
    fn components_are_those_of_one_device(listed in random_graphs(), cut in cuts()) {
        assert_same_components(&listed, cut);
    }

    #[test]
    fn pagerank_is_within_its_bound(listed in random_graphs(), cut in cuts()) {
        assert_ranked_within_the_bound(&listed, None, cut, &PageRankOptions::default());
        let seeds = vector(&Vec::from_iter((0..listed.vertices).map(|vertex| u32::from(vertex % 3 == 0))));
        let weights = weights_of(&listed, 4, |kind| kind as f32 / 3.0);
        assert_ranked_within_the_bound(&listed, Some(&weights), cut, &PageRankOptions::default().personalization(&seeds));
    }

    #[test]
    fn products_and_simple_forms_are_those_of_one_device(listed in random_graphs(), cut in cuts()) {
        let (weights, vertices) = (weights_of(&listed, 9, |kind| kind), listed.vertices);
        let x = vector(&Vec::from_iter((0..2 * vertices).map(|at| noise(at, 50)))).reshape(&[vertices, 2]).unwrap();
        let (mask, graph) = (vector(&Vec::from_iter((0..vertices).map(|at| noise(at, 3)))), whole(&listed, Some(&weights)));
        let simple = graph.simple(Parallels::Sum).unwrap();
        let expected = [
            graph.spmv(PlusTimes, &x, None),
            graph.transpose().unwrap().spmv(MinPlus, &x, Some(&mask)),
            simple.spmv(MinPlus, &x, None),
        ]
        .map(|product| product.unwrap().to_vec().unwrap());
        cut.run(&listed, Some(&weights), |team, shards| {
            let (transpose, joined) = (shards.transpose(team).unwrap(), shards.simple(team, Parallels::Sum).unwrap());
            assert_eq!((shards.edge_count(), joined.edge_count()), (graph.edge_count(), simple.edge_count()));
            let products = [
                shards.spmv(team, PlusTimes, &x, None),
                transpose.spmv(team, MinPlus, &x, Some(&mask)),
                joined.spmv(team, MinPlus, &x, None),
            ];
            assert_eq!(products.map(|product| product.unwrap().to_vec().unwrap()), expected);
        });
    }
}

/// Hubs that come first, as a file's do, and more vertices than there are buckets to cut at.
fn skewed() -> Listed {
    let vertices = large(600_000);
    let end = |at: usize| (f64::from(noise(at, 1 << 20)) / f64::from(1 << 20)).powi(3) * f64::from(vertices);
    Listed::of(
        vertices,
        (0..4 * vertices as usize).map(|edge| [end(2 * edge) as u32, end(2 * edge + 1) as u32]),
    )
}

#[test]
fn large_graphs_have_even_shards_and_the_same_answers() {
    let (hubs, side) = (skewed(), large(160));
    let cut = Cut(3, hubs.edges.len() / 5, false);
    let shares =
        cut.run(&hubs, UNWEIGHTED, |_, graph| Vec::from_iter(graph.shards().iter().map(Graph::edge_count)));
    assert_eq!(shares.iter().flatten().sum::<usize>(), hubs.edges.len());
    assert!(shares.iter().all(|own| own.iter().sum::<usize>() < hubs.edges.len() / 3 * 5 / 4), "{shares:?}");
    assert!(shares.iter().flatten().all(|&edges| edges < cut.1 * 21 / 20), "{shares:?}");

    let steps =
        (0..side * side).flat_map(|at| [[at, at + 1], [at, at + side]]).filter(|[_, to]| *to < side * side);
    let grid = Listed::of(side * side, steps.flat_map(|[from, to]| [[from, to], [to, from]]));
    let star = Listed::of(3000, (1..3000).map(|leaf| [leaf, 0]));
    let path = Listed::of(200, (1..200).map(|to| [to - 1, to])).shuffled();
    for listed in [hubs, grid, star, path] {
        let weights = weights_of(&listed, 200, |kind| kind + 1);
        assert_same_distances(&listed, Some(&weights), cut, DistanceOptions::default());
        assert_same_distances(&listed, UNWEIGHTED, cut, DistanceOptions::default().reversed(true));
        assert_same_components(&listed, cut);
        assert_ranked_within_the_bound(&listed, None, cut, &PageRankOptions::default());
    }
}

#[test]
fn a_graph_without_vertices_has_empty_answers() {
    Cut(2, WHOLE_SHARE, true).run(&Listed::of(0, []), UNWEIGHTED, |team, graph| {
        assert!(pagerank_in(team, graph, &PageRankOptions::default()).unwrap().scores.is_empty());
        assert_eq!(components_in(team, graph, &AnalysisOptions::default()).unwrap().parts.count(), 0);
        let found = distances_in(
            team,
            graph,
            &vector::<u32>(&[]),
            &DistanceOptions::<u32>::default().predecessors(true),
        );
        assert!(found.unwrap().distances.is_empty());
    });
}

#[test]
fn out_weights_are_judged_by_their_total_over_all_shards() {
    let (listed, cut) = (Listed::of(4, [[0, 0], [0, 3], [1, 2], [2, 1]]), Cut(2, WHOLE_SHARE, false));
    assert_ranked_within_the_bound(&listed, Some(&[1e-30, 1.0, 1.0, 1.0]), cut, &PageRankOptions::default());
    cut.run(&listed, Some(&[0.9e20f32, 0.9e20, 1.0, 1.0]), |team, graph| {
        assert!(matches!(
            pagerank_in(team, graph, &PageRankOptions::default()),
            Err(Error::OutWeight { vertex: 0, .. })
        ));
        if has::<f64>(&device()) {
            let ranks = pagerank_f64_in(team, graph, &PageRankOptions::default().tolerance(1e-12)).unwrap();
            assert_eq!(ranks.status, PageRankStatus::Converged);
        }
    });
}

struct Count;

#[cube]
impl EdgeOp for Count {
    type State = Array<Atomic<u32>>;

    fn visit(arrivals: &mut Self::State, _source: u32, target: u32, _edge: u32) -> bool {
        arrivals[target as usize].fetch_add(1u32) < u32::MAX
    }
}

#[test]
fn an_operator_of_ones_own_advances_over_shards() {
    let listed = Listed::of(50, (0..400).map(|edge| [noise(edge, 50), noise(edge + 400, 50)]));
    let mut expected = vec![0; 50];
    listed.edges.iter().filter(|[from, _]| *from < 4).for_each(|&[_, to]| expected[to as usize] += 1);
    Cut(2, 80, true).run(&listed, UNWEIGHTED, |team, graph| {
        let (arrivals, first) = (vector(&[0u32; 50]), vector(&[3u32, 0, 1, 2, 3]));
        let next =
            advance_in::<Count, _, _>(team, graph, &first, &arrivals, |_, arrivals| arg(arrivals)).unwrap();
        assert_eq!(arrivals.to_vec().unwrap(), expected);
        assert_eq!(next.to_vec().unwrap(), arrivals.nonzero().unwrap().to_vec().unwrap());
    });
}

#[test]
fn one_members_time_limit_stops_all_and_they_can_go_on() {
    let ring = Listed::of(90, (0..90).map(|from| [from, (from + 1) % 90]));
    Cut(3, WHOLE_SHARE, false).run(&ring, UNWEIGHTED, |team, graph| {
        let after =
            |limit| Control::default().time_limit(if team.rank() == 1 { limit } else { Duration::MAX });
        let (soon, now) = (after(Duration::from_millis(20)), after(Duration::ZERO));
        let endless = PageRankOptions::default().iterations(u64::MAX).control(soon);
        assert_eq!(pagerank_in(team, graph, &endless).unwrap().status, PageRankStatus::TimeLimit);
        for method in [DistanceMethod::NearFar, DistanceMethod::Mask] {
            let options = DistanceOptions::<u32>::default().method(method).control(now.clone());
            assert_eq!(
                distances_in(team, graph, &vector(&[0u32]), &options).unwrap().status,
                SearchStatus::TimeLimit
            );
        }
        let found = components_in(team, graph, &AnalysisOptions::default().control(now)).unwrap();
        assert_eq!(found.status, SearchStatus::TimeLimit);
        assert_eq!(components_in(team, graph, &AnalysisOptions::default()).unwrap().parts.count(), 1);
    });
}

#[test]
fn one_members_failure_reaches_all() {
    in_threads(3, |team| {
        let (is_odd_one, options) = (team.rank() == 2, ShardOptions::on(&device()));
        let either = |odd: u32, usual: u32| if is_odd_one { odd } else { usual };
        let told =
            |words: &str| if is_odd_one { words.to_owned() } else { format!("rank 2 failed: {words}") };
        let past = ShardedGraph::from_edges(team, vec![[0, 1], [1, either(9, 0)]], 3, &options);
        assert_refused(past, &told("the target of edge 1 is 9"));
        let negative = vec![if is_odd_one { -1.0f32 } else { 1.0 }];
        assert_refused(
            ShardedGraph::from_weighted_edges(team, vec![[0, 1]], negative, 3, &options),
            &told("the weight of edge"),
        );
        let unlike = ShardedGraph::from_edges(team, vec![], either(4, 3) as usize, &options);
        assert_refused(unlike, "rank 2 failed: its number of vertices");

        let graph = ShardedGraph::from_weighted_edges(team, vec![[0, 1]], vec![1u32], 3, &options).unwrap();
        let from = |source: u32| Tensor::from_slice(&device(), &[source]).unwrap();
        let search = DistanceOptions::<u32>::default();
        assert_refused(distances_in(team, &graph, &from(either(7, 0)), &search), &told("source 0 is 7"));
        assert_refused(
            distances_in(team, &graph, &from(either(1, 0)), &search),
            "rank 2 failed: its sources or options",
        );
        let damped = PageRankOptions::default().damping(f64::from(either(5, 6)) / 10.0);
        assert_refused(pagerank_in(team, &graph, &damped), "rank 2 failed: its options");
        assert_refused(graph.simple(team, Parallels::First), "cannot keep the first");
        assert_refused(pagerank_in(&mut Alone, &graph, &damped), "cut for another team");

        // The odd one gives up between calls, while the others go on to the next.
        let outcome = if is_odd_one { Err("no luck") } else { Ok(pagerank_in(team, &graph, &damped)) };
        outcome.iter().for_each(|ranked| assert_refused(ranked.clone(), "rank 2 failed: no luck"));
        assert_eq!(tutte::team::agree(team, &outcome).unwrap(), [(2, "no luck".to_owned())]);
    });
}

/// Counts the words that a member sends to others.
struct Metered<'a>(&'a mut dyn Team, usize);

impl Team for Metered<'_> {
    fn rank(&self) -> usize {
        self.0.rank()
    }

    fn size(&self) -> usize {
        self.0.size()
    }

    fn exchange(&mut self, messages: Vec<Vec<u32>>) -> Result<Vec<Vec<u32>>, String> {
        self.1 += messages.iter().map(Vec::len).sum::<usize>() - messages[self.rank()].len();
        self.0.exchange(messages)
    }
}

/// The formulas of the manual.
#[test]
fn rounds_send_the_bytes_that_are_stated() {
    let (vertices, members) = (20_000, 4);
    let star = Listed::of(vertices as u32, (1..vertices as u32).map(|leaf| [0, leaf]));
    let sent = Cut(members, WHOLE_SHARE, false).run(&star, UNWEIGHTED, |team, graph| {
        let mut bytes_of = |call: &dyn Fn(&mut dyn Team)| {
            let mut metered = Metered(team, 0);
            call(&mut metered);
            4 * metered.1
        };
        let step = |team: &mut dyn Team| {
            _ = pagerank_in(team, graph, &PageRankOptions::default().iterations(1)).unwrap()
        };
        let search = |team: &mut dyn Team| {
            distances_in(team, graph, &vector(&[0u32]), &DistanceOptions::<u32>::default()).unwrap();
        };
        bytes_of(&step);
        [
            bytes_of(&step),
            bytes_of(&search),
            bytes_of(&|team| _ = components_in(team, graph, &AnalysisOptions::default()).unwrap()),
        ]
    });
    let stated = [4 * vertices * (members - 1), 8 * vertices * (members - 1), 4 * vertices * 2 * members];
    for (call, stated) in stated.into_iter().enumerate() {
        let all: usize = sent.iter().map(|bytes| bytes[call]).sum();
        assert!(all.abs_diff(stated) < stated / 100, "{call}: {all} and {stated}");
    }
}
