//! Time limits, cancellation, progress and memory budgets.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tutte::*;

use super::graphs::{grid, large, skewed};
use crate::support::{alone, vector};

/// A directed graph with weights, and its undirected form.
type Graphs = [Graph; 2];

/// It gives the status.
type Analysis = fn(&Graphs, Control, u64) -> Result<String>;

macro_rules! options {
    ($options:ident, $control:ident, $bytes:ident) => {
        &$options::default().control($control).memory_budget($bytes)
    };
}

fn few(control: Control, bytes: u64) -> PathCentralityOptions {
    PathCentralityOptions::default().samples(6).control(control).memory_budget(bytes)
}

fn short(control: Control, bytes: u64) -> SpectralOptions {
    SpectralOptions::default().tolerance(0.1).control(control).memory_budget(bytes)
}

const ANALYSES: &[(&str, Analysis)] = &[
    ("components", |[graph, _], control, bytes| {
        Ok(components(graph, options!(AnalysisOptions, control, bytes))?.status.to_string())
    }),
    ("strong", |[graph, _], control, bytes| {
        Ok(strong_components(graph, options!(AnalysisOptions, control, bytes))?.status.to_string())
    }),
    ("cores", |[_, graph], control, bytes| {
        Ok(cores(graph, options!(AnalysisOptions, control, bytes))?.status.to_string())
    }),
    ("clustering", |[graph, _], control, bytes| {
        Ok(clustering(graph, options!(AnalysisOptions, control, bytes))?.status.to_string())
    }),
    ("forest", |[_, graph], control, bytes| {
        Ok(spanning_forest(graph, options!(ForestOptions, control, bytes))?.status.to_string())
    }),
    ("betweenness", |[graph, _], control, bytes| {
        Ok(betweenness(graph, &few(control, bytes))?.status.to_string())
    }),
    ("closeness", |[graph, _], control, bytes| {
        Ok(closeness(graph, &few(control, bytes))?.status.to_string())
    }),
    ("eigenvector", |[_, graph], control, bytes| {
        Ok(eigenvector_centrality(graph, &short(control, bytes))?.status.to_string())
    }),
    ("hits", |[graph, _], control, bytes| Ok(hits(graph, &short(control, bytes))?.status.to_string())),
    ("leiden", |[_, graph], control, bytes| {
        Ok(leiden(graph, &LeidenOptions::default().iterations(1).control(control).memory_budget(bytes))?
            .status
            .to_string())
    }),
    ("propagation", |[graph, _], control, bytes| {
        Ok(label_propagation(graph, options!(LabelPropagationOptions, control, bytes))?.status.to_string())
    }),
    ("signed", |[graph, _], control, bytes| {
        Ok(signed_distances::<f32, _>(graph, &vector(&[0u32]), options!(AnalysisOptions, control, bytes))?
            .status
            .to_string())
    }),
];

fn both(graph: Graph) -> Graphs {
    [graph.clone(), graph.undirected().unwrap()]
}

#[test]
fn each_stops_when_told_and_reports_rising_progress() {
    let (graphs, cancel) = (both(skewed(300, 3).weighted(9, |kind| 1 + kind)), Cancel::default());
    cancel.cancel();
    for (name, analyse) in ANALYSES {
        assert_eq!(
            analyse(&graphs, Control::default().cancel(&cancel), u64::MAX).unwrap(),
            "cancelled",
            "{name}"
        );
        assert_eq!(
            analyse(&graphs, Control::default().time_limit(Duration::ZERO), u64::MAX).unwrap(),
            "time_limit",
            "{name}"
        );
        let heard = Arc::new(Mutex::new(Vec::new()));
        let listener = heard.clone();
        analyse(
            &graphs,
            Control::default().progress(move |now| listener.lock().unwrap().push(now.fraction)),
            u64::MAX,
        )
        .unwrap();
        let heard = heard.lock().unwrap();
        assert!(heard.is_sorted() && heard.last() == Some(&1.0), "{name}: {heard:?}");
    }
}

#[test]
fn each_keeps_to_the_least_budget_that_it_takes() {
    alone("analysis::limits::each_keeps_to_the_least_budget_that_it_takes", || {
        for listed in [skewed(large(40_000), 10), grid(large(40_000).isqrt())] {
            let graphs = both(listed.weighted(9, |kind| 1 + kind));
            let device = graphs[0].device();
            for (name, analyse) in ANALYSES {
                // The first call makes the forms that the graph keeps.
                analyse(&graphs, Control::default(), u64::MAX).unwrap();
                let (mut budget, before) = (1, device.memory_use().live);
                loop {
                    device.reset_peak_memory();
                    match analyse(&graphs, Control::default(), budget) {
                        Err(Error::OverBudget { needed, .. }) => budget = needed.max(budget + budget / 8),
                        other => break drop(other.unwrap()),
                    }
                }
                let peak = device.memory_use().peak - before;
                // Small buffers are rounded up.
                assert!(budget > 1 && peak <= budget + (96 << 10), "{name} took {peak} of {budget}");
            }
        }
    });
}
