//! Local PageRank: its intervals must hold the true score as often as they claim.

use std::time::Duration;

use tutte::LocalPageRankMethod::{Full, Walks};
use tutte::WalkStrategy::{LowDiscrepancy, Reordering, UniformTransitions, VarianceAware};
use tutte::{
    Cancel, Control, Graph, LocalPageRank, LocalPageRankOptions, PageRankStatus, ScoreEstimate,
    local_pagerank,
};

use crate::support::{assert_refused, graph_of, noise, vector};

/// A graph on the host.
#[derive(Clone)]
pub struct Web {
    pub vertices: usize,
    pub edges: Vec<[u32; 2]>,
    pub weights: Option<Vec<f32>>,
}

impl Web {
    /// Only the first `linking` vertices have out-edges, and low numbers get the most.
    pub fn skewed(vertices: usize, linking: usize, edges: usize) -> Self {
        let end = |edge: usize, salt: usize, limit: usize| {
            noise(edge + salt, 1 + noise(edge + 2 * salt, limit) as usize)
        };
        let edges =
            (0..edges).map(|edge| [end(edge, 1 << 20, linking), end(edge, 1 << 24, vertices)]).collect();
        Self { vertices, edges, weights: None }
    }

    pub fn undirected(self) -> Self {
        Self { edges: self.edges.iter().flat_map(|&[from, to]| [[from, to], [to, from]]).collect(), ..self }
    }

    /// A tenth of the weights are zero, and the rest span a factor of 512.
    pub fn weighted(self) -> Self {
        let weights = (0..self.edges.len()).map(|edge| (1u32 << noise(edge, 10) >> 1) as f32 / 7.0).collect();
        Self { weights: Some(weights), ..self }
    }

    pub fn graph(&self) -> Graph {
        graph_of(self.vertices, &self.edges, self.weights.as_deref())
    }

    pub fn exact(&self, damping: f64, landing: &[f32]) -> Vec<f64> {
        let weight = |edge: usize| self.weights.as_ref().map_or(1.0, |weights| f64::from(weights[edge]));
        let mut out = vec![0.0; self.vertices];
        self.edges.iter().enumerate().for_each(|(edge, ends)| out[ends[0] as usize] += weight(edge));
        let total: f64 = landing.iter().copied().map(f64::from).sum();
        let start: Vec<f64> = landing.iter().map(|&own| f64::from(own) / total).collect();
        (0..(40.0 / (1.0 - damping)) as usize).fold(start.clone(), |ranks, _| {
            let stranded: f64 =
                ranks.iter().zip(&out).filter(|&(_, &out)| out == 0.0).map(|(rank, _)| rank).sum();
            let mut next: Vec<f64> =
                start.iter().map(|own| own * (1.0 - damping + damping * stranded)).collect();
            for (edge, ends) in self.edges.iter().enumerate().filter(|&(edge, _)| weight(edge) > 0.0) {
                next[ends[1] as usize] +=
                    damping * ranks[ends[0] as usize] * weight(edge) / out[ends[0] as usize];
            }
            next
        })
    }
}

fn walks() -> LocalPageRankOptions {
    LocalPageRankOptions::default().method(Walks)
}

fn holds(estimate: &ScoreEstimate, score: f64) -> bool {
    (estimate.low - 1e-15..=estimate.high + 1e-15).contains(&score)
}

fn estimate(graph: &Graph, vertices: &[u32], options: &LocalPageRankOptions) -> LocalPageRank {
    local_pagerank(graph, &vector(vertices), options).unwrap()
}

/// The vertices whose scores are missed.
fn misses(found: &LocalPageRank, vertices: &[u32], exact: &[f64]) -> usize {
    found
        .estimates
        .iter()
        .zip(vertices)
        .filter(|&(estimate, &vertex)| !holds(estimate, exact[vertex as usize]))
        .count()
}

#[test]
fn intervals_hold_the_score_as_often_as_they_claim() {
    let vertices = 600;
    let even = vec![1.0; vertices];
    let seeded: Vec<f32> =
        (0..vertices).map(|vertex| if vertex % 50 == 3 { 1.0 + vertex as f32 } else { 0.0 }).collect();
    let (directed, mostly_dangling) =
        (Web::skewed(vertices, vertices, 3000), Web::skewed(vertices, 60, 2000));
    let cases = [
        (Web::skewed(vertices, vertices, 1200).undirected(), &even),
        (directed.clone(), &even),
        (directed.clone().weighted(), &even),
        (mostly_dangling.clone(), &even),
        (mostly_dangling.weighted(), &seeded),
        (directed.undirected(), &seeded),
    ];
    // Hubs, and mostly low-ranked vertices. Each call has its own estimate of the total.
    let (mut asked, mut missed) = (0, 0);
    for (case, (web, landing)) in cases.iter().enumerate() {
        let (graph, exact, mut own_missed) = (web.graph(), web.exact(0.85, landing), 0);
        for seed in 0..5 {
            let some: Vec<u32> =
                (0..16).map(|at| if at < 2 { seed + 5 * at } else { 37 * at + seed }).collect();
            let options = walks().relative_error(0.03).confidence(0.8).seed(seed.into());
            let found = estimate(
                &graph,
                &some,
                &if *landing == &even { options } else { options.personalization(&vector(landing)) },
            );
            assert_eq!(
                (found.status, found.method, found.pushes == 0),
                (PageRankStatus::Converged, Walks, case == 0)
            );
            assert!(
                found.estimates.iter().all(|own| own.high - own.low <= 0.07 * own.score + 2e-12),
                "{found:?}"
            );
            own_missed += misses(&found, &some, &exact);
        }
        // 16 of 80 may miss on average, and 28 is over three deviations more.
        assert!(own_missed <= 28, "case {case}: {own_missed} of 80 miss");
        (asked, missed) = (asked + 80, missed + own_missed);
    }
    // None at all would mean intervals that are far wider than they need be, or a test that cannot fail.
    assert!((1..=asked / 5).contains(&missed), "{missed} of {asked} miss");
}

#[test]
fn each_strategy_can_be_turned_off() {
    let (some, even) = ([0, 9, 120, 299], vec![1.0; 300]);
    for web in [Web::skewed(300, 300, 500).undirected(), Web::skewed(300, 100, 1500).weighted()] {
        let (graph, exact, options) =
            (web.graph(), web.exact(0.85, &even), walks().confidence(0.9999).relative_error(0.03));
        let all = estimate(&graph, &some, &options);
        for strategy in [VarianceAware, Reordering, LowDiscrepancy, UniformTransitions] {
            let found = estimate(&graph, &some, &options.clone().without(strategy));
            assert_eq!(
                (found.status, misses(&found, &some, &exact)),
                (PageRankStatus::Converged, 0),
                "{strategy:?}"
            );
            let idle = if web.weights.is_some() { UniformTransitions } else { Reordering };
            assert_eq!(found.estimates == all.estimates, strategy == idle, "{strategy:?}");
        }
    }
}

#[test]
fn a_seed_repeats_the_answer_and_another_does_not() {
    let graph = Web::skewed(2000, 1500, 20_000).weighted().graph();
    let [first, again, other] = [7, 7, 8].map(|seed| estimate(&graph, &[1, 700, 1900], &walks().seed(seed)));
    assert_eq!((&first.estimates, first.walks, first.pushes), (&again.estimates, again.walks, again.pushes));
    assert_ne!(first.estimates, other.estimates);
}

#[test]
fn odd_graphs_and_dampings_are_answers() {
    let star: Vec<[u32; 2]> = (1..200).map(|leaf| [0, leaf]).collect();
    // One edge of the hub weighs as much as all the others, so most tries at a step are rejected.
    let lopsided = (1..200).map(|leaf| if leaf == 1 { 198.0 } else { 1.0 }).collect();
    let webs = [
        Web { vertices: 3, edges: vec![], weights: None },
        Web { vertices: 3, edges: vec![[0, 0], [0, 1], [0, 1]], weights: None },
        Web { vertices: 3, edges: vec![[0, 1], [1, 2], [2, 2]], weights: Some(vec![0.0, 1e-19, 1e19]) },
        Web { vertices: 200, edges: star.clone(), weights: Some(lopsided) },
        Web { vertices: 200, edges: star, weights: None }.undirected(),
    ];
    for (web, damping) in webs.iter().flat_map(|web| [0.0, 0.85, 0.98].map(|damping| (web, damping))) {
        let from_second: Vec<f32> = (0..web.vertices).map(|vertex| f32::from(vertex == 1)).collect();
        let options = walks().damping(damping).confidence(0.9999).relative_error(0.3);
        for (options, landing) in [
            (options.clone(), vec![1.0; web.vertices]),
            (options.personalization(&vector(&from_second)), from_second),
        ] {
            let found = estimate(&web.graph(), &[0, 1, 2, 1], &options);
            let missed = misses(&found, &[0, 1, 2, 1], &web.exact(damping, &landing));
            assert_eq!(
                (found.status, missed),
                (PageRankStatus::Converged, 0),
                "{damping} {:?} {found:?}",
                web.edges.len()
            );
        }
    }
    assert!(estimate(&webs[0].graph(), &[], &walks()).estimates.is_empty());
}

#[test]
fn the_default_takes_the_cheaper_method_and_says_which() {
    let small = Web::skewed(50, 40, 200);
    let found = estimate(&small.graph(), &[0, 49], &LocalPageRankOptions::default());
    assert_eq!((found.method, found.status, found.walks), (Full, PageRankStatus::Converged, 0));
    assert_eq!(misses(&found, &[0, 49], &small.exact(0.85, &[1.0; 50])), 0);
    let large = Web::skewed(20_000, 20_000, 100_000).undirected().graph();
    assert_eq!(estimate(&large, &[5], &LocalPageRankOptions::default()).method, Walks);
}

#[test]
fn an_accuracy_that_is_not_reached_gives_a_wider_interval_and_says_why() {
    let web = Web::skewed(300, 200, 1500);
    let (graph, exact) = (web.graph(), web.exact(0.85, &[1.0; 300]));
    for method in [Walks, Full] {
        let late = LocalPageRankOptions::default()
            .method(method)
            .control(Control::default().time_limit(Duration::ZERO));
        let found = estimate(&graph, &[0, 250], &late);
        assert_eq!((found.status, misses(&found, &[0, 250], &exact)), (PageRankStatus::TimeLimit, 0));
    }
    let found = estimate(&graph_of(2, &[], None), &[0], &walks().relative_error(1e-9));
    assert!(found.status == PageRankStatus::PrecisionLimit && holds(&found.estimates[0], 0.5));
}

#[test]
fn under_a_time_limit_every_vertex_gets_a_coarse_score_first() {
    let (web, some) = (Web::skewed(300, 200, 1500), [0, 40, 120, 250]);
    let (graph, limited) = (web.graph(), Control::default().time_limit(Duration::from_secs(3600)));
    let options = walks().confidence(0.9999).relative_error(0.02);
    let (plain, whole) = (
        estimate(&graph, &some, &options),
        estimate(&graph, &some, &options.clone().control(limited.clone())),
    );
    assert_eq!(plain.estimates, whole.estimates);

    // It stops where the last pass would begin.
    let (cancel, coarse) = (Cancel::default(), whole.walks - plain.walks);
    let control = limited.cancel(&cancel).progress(move |progress| {
        if progress.steps >= coarse {
            cancel.cancel();
        }
    });
    let found = estimate(&graph, &some, &options.control(control));
    assert_eq!(
        (found.status, misses(&found, &some, &web.exact(0.85, &[1.0; 300]))),
        (PageRankStatus::Cancelled, 0)
    );
    assert!(found.estimates.iter().all(|own| own.high < 1.2 * own.low), "{found:?}");
}

#[test]
fn a_push_works_in_waves_within_its_budget() {
    let web = Web::skewed(500, 500, 3000);
    let (some, options) = ([0, 30, 200, 400, 499], walks().confidence(0.9999));
    let found = estimate(&web.graph(), &some, &options.clone().memory_budget(40_000));
    assert_eq!(misses(&found, &some, &web.exact(0.85, &[1.0; 500])), 0);
    assert_refused(
        local_pagerank(&web.graph(), &vector(&some), &options.memory_budget(1000)),
        "budget of 1000 bytes",
    );
}

#[test]
fn bad_input_is_named() {
    let graph = graph_of(2, &[[0, 1]], None);
    let refused = |options: LocalPageRankOptions, words| {
        assert_refused(local_pagerank(&graph, &vector(&[0]), &options), words)
    };
    assert_refused(local_pagerank(&graph, &vector(&[0, 2]), &walks()), "the vertex at 1 is 2");
    refused(walks().relative_error(1.0), "the relative error is 1");
    refused(walks().confidence(f64::NAN), "the confidence is NaN");
    refused(walks().damping(0.99999), "at most 0.9999 for walks");
    refused(walks().personalization(&vector(&[0, 0])), "must add up to");
}
