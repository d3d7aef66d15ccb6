//! PageRank's answers, against a serial reference.

use proptest::prelude::*;
use tutte::{Element, PageRank, PageRankOptions, PageRankStatus, check_pagerank, pagerank, pagerank_f64};

use crate::support::{SIZES, device, graph_of, has, noise, seeded, vector};

#[derive(Clone, Debug, Default)]
struct Problem {
    vertices: usize,
    edges: Vec<[u32; 2]>,
    weights: Option<Vec<f32>>,
    landing: Option<Vec<f32>>,
}

impl Problem {
    fn new(vertices: usize, edges: impl IntoIterator<Item = [u32; 2]>) -> Self {
        Self { vertices, edges: edges.into_iter().collect(), ..Self::default() }
    }

    /// `steps` power steps in f64, from equal scores.
    fn reference(&self, damping: f64, steps: usize) -> Vec<f64> {
        let weight = |edge: usize| self.weights.as_ref().map_or(1.0, |weights| f64::from(weights[edge]));
        let landing: Vec<f64> =
            (0..self.vertices).map(|v| self.landing.as_ref().map_or(1.0, |all| all[v].into())).collect();
        let landing_total: f64 = landing.iter().sum();
        let mut out = vec![0.0; self.vertices];
        self.edges.iter().enumerate().for_each(|(edge, [from, _])| out[*from as usize] += weight(edge));
        let mut scores = vec![1.0 / self.vertices as f64; self.vertices];
        for _ in 0..steps {
            let dangling: f64 =
                scores.iter().zip(&out).filter(|(_, out)| **out == 0.0).map(|(score, _)| score).sum();
            let mut next: Vec<f64> = landing
                .iter()
                .map(|each| (1.0 - damping + damping * dangling) * each / landing_total)
                .collect();
            for (edge, &[from, to]) in self.edges.iter().enumerate().filter(|(edge, _)| weight(*edge) > 0.0) {
                next[to as usize] += damping * scores[from as usize] * weight(edge) / out[from as usize];
            }
            scores = next;
        }
        scores
    }

    fn graph(&self) -> tutte::Graph {
        graph_of(self.vertices, &self.edges, self.weights.as_deref())
    }

    fn options(&self) -> PageRankOptions {
        let options = PageRankOptions::default();
        self.landing.iter().fold(options, |options, landing| options.personalization(&vector(landing)))
    }

    /// Solves with the defaults, and holds the answer to its own bound and to the checker.
    #[track_caller]
    fn check(&self) {
        let (graph, options) = (self.graph(), self.options());
        let ranks = pagerank(&graph, &options).unwrap();
        let error = distance(&ranks, &self.reference(0.85, 150));
        assert_eq!(ranks.status, PageRankStatus::Converged, "{ranks:?}");
        assert!(error <= ranks.error_bound && ranks.error_bound <= 1e-5, "error {error:e} in {ranks:?}");
        assert!(check_pagerank(&graph, &options, &ranks.scores).unwrap().agrees_with(ranks.error_bound));
    }
}

fn distance<F: Element + Into<f64>>(ranks: &PageRank<F>, exact: &[f64]) -> f64 {
    let scores = ranks.scores.to_vec().unwrap();
    assert_eq!(scores.len(), exact.len());
    scores.into_iter().zip(exact).map(|(score, exact)| (score.into() - exact).abs()).sum()
}

/// Row lengths on both sides of every class, from none to hubs of several pieces.
fn every_class() -> Problem {
    let degrees = (0..=14).flat_map(|log| [(1 << log) - 1, 1 << log, (1 << log) + 1]);
    let edges = degrees
        .zip(0..)
        .flat_map(|(degree, row)| (0..degree).map(move |i| [noise(i + row, 5000), 100 * row as u32]));
    Problem::new(5000, edges)
}

fn with_weights(problem: Problem) -> Problem {
    let weights = (0..problem.edges.len()).map(|edge| noise(edge, 1000) as f32 / 7.0).collect();
    Problem { weights: Some(weights), ..problem }
}

#[test]
fn a_lone_loop_has_all_the_rank() {
    let ranks = pagerank(&graph_of(1, &[[0, 0]], None), &PageRankOptions::default()).unwrap();
    assert!(distance(&ranks, &[1.0]) < 1e-6);
}

#[test]
fn sizes_at_every_boundary_meet_their_bound() {
    for vertices in SIZES {
        Problem::new(
            vertices,
            (0..3 * vertices).map(|i| [noise(2 * i, vertices), noise(2 * i + 1, vertices)]),
        )
        .check();
    }
}

#[test]
fn rows_of_every_length_meet_their_bound() {
    every_class().check();
    with_weights(every_class()).check();
    let reversed = every_class().edges.into_iter().map(|[from, to]| [to, from]);
    with_weights(Problem::new(5000, reversed)).check();
}

#[test]
fn paths_and_graphs_without_edges_meet_their_bound() {
    Problem::new(10_000, (1..10_000).map(|v| [v - 1, v])).check();
    Problem::new(3000, []).check();
    Problem { weights: Some(vec![0.0; 2]), ..Problem::new(3, [[0, 1], [1, 2]]) }.check();
}

/// Equal terms make rounding errors pile up instead of cancelling, and a star never stops swinging.
#[test]
fn a_large_star_meets_its_bound() {
    let star = Problem::new(300_000, (1..300_000).flat_map(|leaf| [[leaf, 0], [0, leaf]]));
    star.check();
    Problem { weights: Some(vec![0.1; star.edges.len()]), ..star }.check();
}

/// Each small term is under half an ulp of the first. A sum that drops them, as one would if the
/// device's compiler folded the compensation away, is off by some hundred roundings.
#[test]
fn small_terms_beside_a_large_one_are_not_lost() {
    let vertices = 1025;
    let mut start = vec![2.9e-8f32; vertices];
    (start[0], start[1]) = (0.0, 1.0);
    let graph = graph_of(vertices, &(1..vertices as u32).map(|leaf| [leaf, 0]).collect::<Vec<_>>(), None);
    let options = PageRankOptions::default().damping(0.5).iterations(1).warm_start(&vector(&start));
    let hub = f64::from(pagerank(&graph, &options).unwrap().scores.to_vec().unwrap()[0]);
    assert!((hub - (0.5 + 0.5 / vertices as f64)).abs() < 1.5e-7, "{hub}");
}

fn problems() -> impl Strategy<Value = Problem> {
    (1..40u32).prop_flat_map(|vertices| {
        let weight = || prop_oneof![Just(0.0f32), 1e-6..1f32, 1f32..1e9];
        let edges = prop::collection::vec(([0..vertices, 0..vertices], weight()), 0..200);
        let landing = prop::option::of(prop::collection::vec(weight(), vertices as usize));
        (edges, any::<bool>(), landing).prop_map(move |(edges, weighted, landing)| {
            let (edges, weights) = edges.into_iter().unzip();
            let landing = landing.filter(|landing| landing.iter().any(|&weight| weight > 0.0));
            Problem { vertices: vertices as usize, edges, weights: weighted.then_some(weights), landing }
        })
    })
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_problem_meets_its_bound(problem in problems()) {
        problem.check();
    }

    #[test]
    fn fixed_steps_are_plain_power_steps_with_a_true_bound(problem in problems(), steps in 0..12usize, damping in 0.0..0.95) {
        let ranks = pagerank(&problem.graph(), &problem.options().damping(damping).iterations(steps as u64)).unwrap();
        prop_assert_eq!(ranks.iterations, steps as u64);
        prop_assert!(distance(&ranks, &problem.reference(damping, steps)) < 3e-6);
        prop_assert!(distance(&ranks, &problem.reference(damping, 600)) <= ranks.error_bound);
    }
}

#[test]
fn every_run_gives_the_same_bits() {
    let problem = with_weights(every_class());
    let solve = || pagerank(&problem.graph(), &problem.options()).unwrap().scores.to_vec().unwrap();
    let first = solve();
    assert!((0..3).all(|_| solve() == first));
}

#[test]
fn a_warm_start_saves_steps_and_any_start_gives_the_answer() {
    let problem = Problem::new(500, (1..500).flat_map(|v| [[v - 1, v], [v, v / 2]]));
    let (graph, exact) = (problem.graph(), problem.reference(0.85, 150));
    let cold = pagerank(&graph, &PageRankOptions::default()).unwrap();
    let warm = pagerank(&graph, &PageRankOptions::default().warm_start(&cold.scores)).unwrap();
    assert!(warm.iterations <= 3 && cold.iterations > 20, "{warm:?} {cold:?}");
    let lopsided: Vec<u32> = (0..500).map(|v| if v == 7 { 1000 } else { 0 }).collect();
    let far = pagerank(&graph, &PageRankOptions::default().warm_start(&vector(&lopsided))).unwrap();
    assert!(distance(&warm, &exact) <= warm.error_bound && distance(&far, &exact) <= far.error_bound);
    assert_eq!(far.status, PageRankStatus::Converged);
}

#[test]
fn a_tolerance_below_rounding_is_reported_and_f64_reaches_it() {
    let problem = with_weights(every_class());
    let (graph, exact) = (problem.graph(), problem.reference(0.85, 250));
    let options = PageRankOptions::default().tolerance(1e-11);
    assert!(PageRankOptions::default().suits_f32(&graph) && !options.suits_f32(&graph));
    let narrow = pagerank(&graph, &options).unwrap();
    assert_eq!(narrow.status, PageRankStatus::PrecisionLimit);
    assert!(distance(&narrow, &exact) <= narrow.error_bound && narrow.iterations < 150);
    if has::<f64>(&device()) {
        let wide = pagerank_f64(&graph, &options.personalization(&vector(&[3u32; 5000]))).unwrap();
        assert_eq!(wide.status, PageRankStatus::Converged);
        assert!(distance(&wide, &exact) <= wide.error_bound && wide.error_bound <= 1e-11);
    }
}

#[test]
fn the_checker_brackets_the_error_and_rejects_damage() {
    let problem = every_class();
    let (graph, options) = (problem.graph(), problem.options());
    let ranks = pagerank(&graph, &options).unwrap();
    let good = ranks.scores.to_vec().unwrap();
    let check = |change: f32| {
        let mut scores = good.clone();
        (scores[4200], scores[1]) = (scores[4200] - change, scores[1] + change);
        check_pagerank(&graph, &options, &vector(&scores)).unwrap()
    };
    let damaged = check(1e-3);
    assert!(damaged.least_error <= 2e-3 && 2e-3 <= damaged.most_error);
    assert!(check(0.0).agrees_with(ranks.error_bound));
    assert!(!damaged.agrees_with(ranks.error_bound) && !check(f32::NAN).agrees_with(1.0));
}
