//! The analyses that work in a device's widest float, where that is f32.

use tutte::*;

use super::graphs::skewed;
use crate::support::observed_device;

#[test]
fn every_answer_passes_its_check_in_f32() {
    let (device, listed) = (kernel::without_f64(&observed_device()), skewed(200, 4));
    assert!(!device.supports(ElementType::F64));
    let edges = Tensor::from_shape(&device, &[listed.edges.len(), 2], listed.edges.as_flattened())
        .unwrap()
        .transposed();
    let weights = Tensor::<u32>::arange(&device, listed.edges.len()).unwrap().add(1).unwrap();
    let graph = Graph::from_weighted_edges(&edges, &weights, None).unwrap().undirected().unwrap();

    let (communities, spectral, paths) =
        (LeidenOptions::default(), SpectralOptions::default(), PathCentralityOptions::default());
    let eigenvector = eigenvector_centrality(&graph, &spectral).unwrap();
    let (alpha, forest) = (0.5 / eigenvector.eigenvalue, ForestOptions::default());
    let flaws = [
        check_leiden(&graph, &communities, &leiden(&graph, &communities).unwrap()),
        check_eigenvector_centrality(&graph, &spectral, &eigenvector),
        check_katz_centrality(&graph, alpha, &spectral, &katz_centrality(&graph, alpha, &spectral).unwrap()),
        check_hits(&graph, &spectral, &hits(&graph, &spectral).unwrap()),
        check_closeness(&graph, &paths, &closeness(&graph, &paths).unwrap()),
        check_spanning_forest(&graph, &forest, &spanning_forest(&graph, &forest).unwrap()),
    ];
    assert!(flaws.iter().all(|flaw| *flaw == Ok(None)), "{flaws:?}");
}
