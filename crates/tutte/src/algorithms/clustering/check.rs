//! Checks clustering coefficients by their definition, on the host.

use super::Clustering;
use crate::algorithms::analysis::{HostGraph, first_far_from, numbers_of};
use crate::{AnalysisFlaw, Graph, Result};

/// Counts the edges between each vertex's neighbours, and returns the first coefficient that is off by more than rounding.
pub fn check_clustering(graph: &Graph, answer: &Clustering) -> Result<Option<AnalysisFlaw>> {
    let (found, host) =
        (numbers_of(graph, &answer.coefficients)?, HostGraph::new(&graph.csr().unweighted())?);
    let (around, onward) = (host.neighbours(true), host.neighbours(false));
    let mut is_around = vec![false; found.len()];
    let mut coefficient = |own: &Vec<u32>| {
        own.iter().for_each(|&other| is_around[other as usize] = true);
        let within = |&other: &u32| match &onward[other as usize] {
            long if long.len() > 16 * own.len() => {
                own.iter().filter(|third| long.binary_search(third).is_ok()).count()
            }
            short => short.iter().filter(|&&third| is_around[third as usize]).count(),
        };
        let links: usize = own.iter().map(within).sum();
        own.iter().for_each(|&other| is_around[other as usize] = false);
        links as f64 / (own.len() * own.len().saturating_sub(1)).max(1) as f64
    };
    let expected: Vec<f64> = around.iter().map(&mut coefficient).collect();
    let average = expected.iter().sum::<f64>() / expected.len().max(1) as f64;
    let is_average = (answer.average - average).abs() <= 2e-6 * average;
    Ok(first_far_from(&found, &expected, 1e-6, 0.0).or((!is_average).then_some(AnalysisFlaw::Total)))
}
