//! Centralities, as networkx defines and normalises them.

mod betweenness;
mod check;
mod check_paths;
mod closeness;
mod degree;
mod searches;
mod spectral;
mod tuning;

pub use self::betweenness::betweenness;
pub use self::check::{
    check_degree_centrality, check_eigenvector_centrality, check_hits, check_katz_centrality,
};
pub use self::check_paths::{check_betweenness, check_closeness};
pub use self::closeness::closeness;
pub use self::degree::{Degree, degree_centrality};
pub use self::searches::{PathCentrality, PathCentralityOptions};
pub use self::spectral::{
    Eigenvector, Hits, Katz, SpectralOptions, eigenvector_centrality, hits, katz_centrality,
};
