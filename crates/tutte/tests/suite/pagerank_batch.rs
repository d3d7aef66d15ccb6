//! Personalised PageRank for many sets of seeds.

use std::time::Duration;

use tutte::{Control, PageRankBatchOptions, PageRankStatus, Seeds, pagerank_batch};

use crate::local_pagerank::Web;
use crate::support::{assert_refused, edge_tensor, graph_of, noise, vector};

/// Three weighted seeds in each set, some of them the same vertex; and each set's landing.
pub fn seeds(sets: usize, vertices: usize) -> (Seeds, Vec<Vec<f32>>) {
    let pairs: Vec<[u32; 2]> =
        (0..3 * sets).map(|seed| [(seed % sets) as u32, noise(seed % (2 * sets + 1), vertices)]).collect();
    let weights: Vec<f32> = (0..3 * sets).map(|seed| 1.0 + noise(seed, 5) as f32).collect();
    let mut landings = vec![vec![0.0; vertices]; sets];
    pairs
        .iter()
        .zip(&weights)
        .for_each(|(&[set, vertex], weight)| landings[set as usize][vertex as usize] += weight);
    (Seeds::weighted(&edge_tensor(&pairs), &vector(&weights)).unwrap(), landings)
}

#[test]
fn every_set_is_within_its_bound_of_the_exact_scores() {
    let mut with_hub = Web::skewed(2100, 1500, 3000);
    with_hub.edges.extend((0..9000).map(|edge| [noise(edge, 1500), 7]));
    let lone = Web { vertices: 1, edges: vec![], weights: None };
    for (web, sets) in
        [(with_hub.clone(), 33), (with_hub.weighted(), 9), (Web::skewed(70, 70, 900), 3), (lone, 17)]
    {
        let (seeds, landings) = seeds(sets, web.vertices);
        let batch = pagerank_batch(&web.graph(), &seeds, &PageRankBatchOptions::default()).unwrap();
        assert_eq!(
            (batch.status, batch.scores.shape()),
            (PageRankStatus::Converged, &[sets, web.vertices][..])
        );
        for ((row, landing), bound) in
            batch.scores.to_vec().unwrap().chunks(web.vertices).zip(landings).zip(batch.error_bounds)
        {
            let error: f64 = row
                .iter()
                .zip(web.exact(0.85, &landing))
                .map(|(&own, exact)| (f64::from(own) - exact).abs())
                .sum();
            assert!(error <= bound && bound <= 1e-5, "{error} is past {bound}");
        }
    }
}

#[test]
fn the_top_is_the_start_of_each_sorted_vector() {
    let (graph, (seeds, _)) = (Web::skewed(300, 100, 500).graph(), seeds(20, 300));
    let options = PageRankBatchOptions::default().memory_budget(90_000);
    let whole = pagerank_batch(&graph, &seeds, &options).unwrap().scores.to_vec().unwrap();
    for top in [0, 4, 1000] {
        let best = pagerank_batch(&graph, &seeds, &options.clone().top(top)).unwrap();
        let expected = whole.chunks(300).flat_map(|row| {
            let mut ranked: Vec<_> = (0..).zip(row.iter().copied()).collect();
            ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
            ranked.into_iter().take(top)
        });
        assert!(
            best.vertices
                .unwrap()
                .to_vec()
                .unwrap()
                .into_iter()
                .zip(best.scores.to_vec().unwrap())
                .eq(expected)
        );
    }
}

#[test]
fn a_batch_says_why_it_stopped() {
    let (graph, (seeds, _)) = (Web::skewed(50, 50, 300).graph(), seeds(40, 50));
    let by = |options: PageRankBatchOptions| pagerank_batch(&graph, &seeds, &options).unwrap();
    let late = by(PageRankBatchOptions::default().control(Control::default().time_limit(Duration::ZERO)));
    assert_eq!(
        (late.status, late.scores.shape(), late.iterations),
        (PageRankStatus::TimeLimit, &[32, 50][..], 0)
    );
    let short = by(PageRankBatchOptions::default().iterations(2));
    assert_eq!(
        (short.status, short.iterations, short.error_bounds.len()),
        (PageRankStatus::IterationLimit, 2, 40)
    );
    assert_eq!(by(PageRankBatchOptions::default().tolerance(1e-9)).status, PageRankStatus::PrecisionLimit);
}

#[test]
fn bad_seeds_are_named() {
    let (graph, options) = (graph_of(2, &[[0, 1]], None), PageRankBatchOptions::default());
    let (pairs, one) = (edge_tensor(&[[0, 0], [1, 2]]), Seeds::new(&edge_tensor(&[[0, 0]])).unwrap());
    assert_refused(
        Seeds::weighted(&pairs, &vector(&[1, 0])),
        "seed set 1 has no seeds, or their weights add up to zero",
    );
    assert_refused(Seeds::weighted(&pairs, &vector(&[1, -1])), "the weight of seed [1] is negative");
    assert_refused(Seeds::new(&edge_tensor(&[[0, 0], [2, 1]])), "seed set 1");
    assert_refused(Seeds::new(&vector(&[0, 1])), "a row of sets");
    assert_refused(
        pagerank_batch(&graph, &Seeds::new(&pairs).unwrap(), &options),
        "the vertex of seed 1 is 2",
    );
    assert_refused(pagerank_batch(&graph, &one, &options.clone().memory_budget(100)), "budget of 100 bytes");
    let none = pagerank_batch(&graph, &Seeds::new(&edge_tensor::<u32>(&[])).unwrap(), &options).unwrap();
    assert_eq!(none.scores.shape(), [0, 2]);
}
