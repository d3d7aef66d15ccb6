//! `tutte._core`, the extension module under the Python package in `python/tutte`.
//!
//! It holds no algorithm and no rule about files. The package chooses the device, brings arrays to the few forms that
//! [`array::Array`] takes, and names the results; `_core.pyi` there lists what is exported here.

#![allow(clippy::too_many_arguments, reason = "each function takes its Python twin's options")]

mod algorithms;
mod array;
mod call;
mod costs;
mod device;
mod error;
mod graph;
mod idle;
mod lent;
mod names;
mod process;
mod read;
mod value;

#[pyo3::pymodule]
mod _core {
    use pyo3::prelude::*;
    use tutte::kernel::cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};

    #[pymodule_export]
    use crate::algorithms::analysis::{
        clustering, components, cores, degree_centrality, label_propagation, leiden, modularity,
        path_centrality, spanning_forest, spectral_centrality,
    };
    #[pymodule_export]
    use crate::algorithms::assign::{
        assign, assigned_pairs, best_assignments, bipartite_matching, transport,
    };
    #[pymodule_export]
    use crate::algorithms::join::{count_join, join, stream_join};
    #[pymodule_export]
    use crate::algorithms::knapsack::{best_profits, knapsack, knapsack_batch, subset_sum};
    #[pymodule_export]
    use crate::algorithms::matching::{matches, named_pattern};
    #[pymodule_export]
    use crate::algorithms::multi_assign::multi_assign;
    #[pymodule_export]
    use crate::algorithms::pagerank::{local_pagerank, pagerank, pagerank_batch};
    #[pymodule_export]
    use crate::algorithms::paths::{Grid, distance_matrix, distances, routes, signed_distances};
    #[pymodule_export]
    use crate::algorithms::stream::Stream;
    #[pymodule_export]
    use crate::call::{Call, panic_in_a_call};
    #[pymodule_export]
    use crate::device::{Device, Work, find_devices};
    #[pymodule_export]
    use crate::graph::Graph;
    #[pymodule_export]
    use crate::lent::Lent;
    #[pymodule_export]
    use crate::read::frame::{Batch, frame_edges, frame_keys, read_table};
    #[pymodule_export]
    use crate::read::graph::{read_graph, read_map, read_places};
    #[pymodule_export]
    use crate::read::problems::{read_costs, read_items, read_sets};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // Keeps cubecl from reading a `cubecl.toml` near the working folder.
        static CONFIGURED: std::sync::Once = std::sync::Once::new();
        CONFIGURED.call_once(|| CubeClRuntimeConfig::set(CubeClRuntimeConfig::default().override_from_env()));
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        // Nothing imports `*` from here, and the stub need not list each name twice.
        module.delattr("__all__")
    }
}
