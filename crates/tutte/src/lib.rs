//! Graph and combinatorial algorithms on any GPU, and on the CPU.
//!
//! Put data on a [`Device`] as [`Tensor`]s, build a [`Graph`] from them, and call an algorithm.
//! Answers are tensors on the same device, and a tensor's operators turn one answer into the next input.
//!
//! ```
//! use ndarray::{Array1, array};
//! use tutte::{Device, Graph, PageRankOptions, Tensor, pagerank};
//!
//! let device = Device::auto()?;
//! let edges = array![[0u32, 1, 2], [2, 2, 0]]; // 0 → 2, 1 → 2, 2 → 0
//! let graph = Graph::from_edges(&Tensor::from_ndarray(&device, &edges)?, None)?;
//! let ranks = pagerank(&graph, &PageRankOptions::default().damping(0.9))?;
//! let scores: Array1<f32> = ranks.scores.to_ndarray()?;
//! // Nothing links to vertex 1, so it has only its third of the jumps.
//! assert!((scores[1] - 0.1 / 3.0).abs() < 1e-6);
//! # Ok::<(), tutte::Error>(())
//! ```
//!
//! The features `cpu`, `wgpu` and `cuda` are on by default, and `rocm` is opt-in. None needs an SDK
//! to build. The feature `petgraph` converts graphs from and to that crate's, at version 0.8.
//!
//! Only [`kernel`] shows cubecl's types, so only it is tied to cubecl's version. All else keeps working in later
//! releases, with the versions of [`ndarray`] and [`half`] that are exported here, and with `bytemuck` 1.

mod algorithms;
mod call;
mod costs;
#[cfg(feature = "cuda")]
pub mod cuda;
mod device;
mod element;
mod error;
mod graph;
pub mod kernel;
mod ops;
pub mod team;
mod tensor;
mod work;

// Their types are in this crate's signatures, so their versions are part of its interface.
pub use {half, ndarray};

pub use algorithms::analysis::{AnalysisFlaw, AnalysisOptions, IterationStatus, Partition};
pub use algorithms::assign::{
    AssignFlaw, AssignMethod, AssignOptions, AssignStatus, Assignment, BestAssignments, BipartiteMatching,
    BipartiteOptions, UNMATCHED, assign, best_assignments, bipartite_matching, check_assignment,
    check_bipartite_matching,
};
pub use algorithms::centrality::{
    Degree, Eigenvector, Hits, Katz, PathCentrality, PathCentralityOptions, SpectralOptions, betweenness,
    check_betweenness, check_closeness, check_degree_centrality, check_eigenvector_centrality, check_hits,
    check_katz_centrality, closeness, degree_centrality, eigenvector_centrality, hits, katz_centrality,
};
pub use algorithms::clustering::{Clustering, check_clustering, clustering};
pub use algorithms::communities::{
    Communities, LabelPropagationOptions, LeidenOptions, check_label_propagation, check_leiden,
    label_propagation, leiden, modularity,
};
pub use algorithms::components::{
    Components, check_components, check_strong_components, components, components_in, strong_components,
};
pub use algorithms::cores::{Cores, check_cores, cores};
pub use algorithms::distances::{
    Distance, DistanceFlaw, DistanceMethod, DistanceOptions, Distances, NO_VERTEX, check_distances,
    distances, distances_in,
};
pub use algorithms::forest::{ForestOptions, SpanningForest, check_spanning_forest, spanning_forest};
pub use algorithms::join::{
    JoinCount, JoinFlaw, JoinKeys, JoinKind, JoinMethod, JoinOptions, JoinRows, JoinShare, JoinStatus,
    JoinStream, Joined, NO_ROW, SharedTable, check_join, count_join, gather_rows, join, share_join,
    stream_join,
};
pub use algorithms::knapsack::subset_sum::{
    SubsetSum, SubsetSumMethod, SubsetSumOptions, SubsetSumStatus, signed_subset_sum, subset_sum,
};
pub use algorithms::knapsack::{
    BestProfits, Knapsack, KnapsackBatch, KnapsackFlaw, KnapsackMethod, KnapsackOptions, KnapsackStatus,
    KnapsackTableOptions, best_profits, bounded_knapsack, check_bounded_knapsack, check_knapsack,
    check_signed_subset_sum, check_subset_sum, check_unbounded_knapsack, knapsack, knapsack_batch,
    unbounded_knapsack,
};
pub use algorithms::matching::{
    MatchCount, MatchFlaw, MatchGraph, MatchLabels, MatchOptions, MatchStatus, MatchStream, Matches, Pattern,
    VertexMatches, check_matches, count_matches, count_matches_per_vertex, find_matches, stream_matches,
};
pub use algorithms::multi_assign::{
    DeviceShare, Milestone, MultiAssignment, MultiBound, MultiCosts, MultiFlaw, MultiOptions, MultiStatus,
    MultiStop, check_multi_assignment, multi_assign, multi_assign_in,
};
pub use algorithms::pagerank::{
    LocalPageRank, LocalPageRankMethod, LocalPageRankOptions, PageRank, PageRankBatch, PageRankBatchOptions,
    PageRankCheck, PageRankOptions, PageRankStatus, ScoreEstimate, Seeds, WalkStrategy, check_pagerank,
    local_pagerank, pagerank, pagerank_batch, pagerank_f64, pagerank_f64_in, pagerank_in,
};
pub use algorithms::routes::{
    Coordinates, DistanceMatrix, DistanceMatrixOptions, Network, Paths, Route, RouteFlaw, RouteMethod,
    RouteOptions, Routes, check_distance_matrix, check_routes, distance_matrix, route, routes,
};
pub use algorithms::signed_distances::{
    SignedDistance, SignedDistances, check_signed_distances, signed_distances,
};
pub use algorithms::transport::{
    Priced, Transport, TransportFlaw, TransportOptions, TransportStatus, check_transport, transport,
};
pub use call::{Cancel, Control, Progress, SearchStatus};
pub use costs::{BoxLayout, Cost, CostMatrix, ListedCosts, Total};
pub use device::{Activity, Backend, Device, DeviceInfo, Limits, MemoryUse};
pub use element::{Element, ElementType, Index};
pub use error::{Error, Result};
pub use graph::{
    AnyWeights, Graph, Grid, MaxMin, MinPlus, MinSecond, Neighbours, OrAnd, Parallels, PlusTimes, Relabelled,
    Semiring, ShardOptions, ShardedGraph, SignedGraph,
};
pub use ops::{Operand, Side, Sorted, Unique};
pub use team::{Alone, Team};
pub use tensor::Tensor;
pub use work::{Rate, Work};
