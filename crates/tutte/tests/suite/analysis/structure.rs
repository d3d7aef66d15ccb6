//! Components, cores and clustering.

use proptest::prelude::*;
use tutte::AnalysisFlaw::{Disconnected, Numbering, Split, Total, Value};
use tutte::*;

use super::graphs::{Listed, changed, hard_graphs, large, path, random_graphs, triangles};
use crate::support::{assert_refused, seeded, vector};

fn passes_every_check(name: &str, listed: &Listed) {
    let options = AnalysisOptions::default();
    for graph in [listed.directed(), listed.undirected()] {
        assert_eq!(check_components(&graph, &components(&graph, &options).unwrap()), Ok(None), "{name}");
        assert_eq!(
            check_strong_components(&graph, &strong_components(&graph, &options).unwrap()),
            Ok(None),
            "{name}"
        );
        assert_eq!(check_clustering(&graph, &clustering(&graph, &options).unwrap()), Ok(None), "{name}");
    }
    let graph = listed.undirected();
    assert_eq!(check_cores(&graph, &cores(&graph, &options).unwrap()), Ok(None), "{name}");
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn random_graphs_pass_every_check(listed in random_graphs()) {
        passes_every_check("random", &listed);
    }
}

#[test]
fn hard_graphs_pass_every_check() {
    hard_graphs(large(40_000)).iter().for_each(|(name, listed)| passes_every_check(name, listed));
}

#[test]
fn weights_loops_and_parallel_edges_change_no_core_and_no_coefficient() {
    let options = AnalysisOptions::default();
    let once = [[0, 1], [1, 2], [2, 0], [2, 3]];
    let messy =
        Listed::of(5, once.into_iter().flat_map(|[from, to]| [[from, to], [to, from], [from, to], [to, to]]));
    let graph = messy.weighted(9, |weight| weight);
    assert_eq!(cores(&graph, &options).unwrap().cores.to_vec().unwrap(), [2, 2, 2, 1, 0]);
    let coefficients = clustering(&graph, &options).unwrap().coefficients.to_vec().unwrap();
    assert_eq!(format!("{coefficients:.4?}"), "[1.0000, 1.0000, 0.3333, 0.0000, 0.0000]");
    // Each pair of neighbours has one of its two directions.
    let directed = clustering(&Listed::of(5, once).directed(), &options).unwrap();
    assert!((directed.average - (0.5 + 0.5 + 1.0 / 6.0) / 5.0).abs() < 1e-6);
    assert_refused(
        cores(&Listed::of(5, once).directed(), &options),
        "finding cores needs an undirected graph",
    );
}

#[test]
fn damaged_answers_are_rejected() {
    let (options, chain) = (AnalysisOptions::default(), triangles(2, true).directed());
    let (weak, strong) =
        (components(&chain, &options).unwrap(), strong_components(&chain, &options).unwrap());
    assert_eq!(check_components(&chain, &strong), Ok(Some(Split(2))));
    assert_eq!(check_strong_components(&chain, &weak), Ok(Some(Disconnected(3))));
    assert_eq!(check_components(&triangles(2, false).directed(), &weak), Ok(Some(Disconnected(3))));
    assert_eq!(check_strong_components(&triangles(2, true).undirected(), &strong), Ok(Some(Split(0))));
    let mut swapped = strong.clone();
    swapped.parts.labels = vector(&[1, 1, 1, 0, 0, 0]);
    assert_eq!(check_strong_components(&chain, &swapped), Ok(Some(Numbering(1))));

    let line = path(4).undirected();
    let mut found = cores(&line, &options).unwrap();
    for (wrong, vertex) in [([1, 2, 2, 1], 1), ([0, 0, 0, 0], 0), ([1, 1, 1, 0], 3)] {
        found.cores = vector(&wrong);
        assert_eq!(check_cores(&line, &found), Ok(Some(Value(vertex))));
    }

    let mut found = clustering(&chain, &options).unwrap();
    found.average += 1e-4;
    assert_eq!(check_clustering(&chain, &found), Ok(Some(Total)));
    found.coefficients = changed(&found.coefficients, 4, 0.499);
    assert_eq!(check_clustering(&chain, &found), Ok(Some(Value(4))));
}
