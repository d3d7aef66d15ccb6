"""Graph and combinatorial algorithms on any GPU, and on the CPU.

Arrays go in as you have them: NumPy's, PyTorch's, CuPy's, JAX's, or SciPy's sparse ones. Answers are of the
same library, and on the same card. Every algorithm also takes the keywords of `Options`: `device`,
`time_limit` and `progress`.

>>> import tutte
>>> graph = tutte.Graph.from_ids(["ann", "bob", "cy"], ["cy", "cy", "ann"])
>>> graph.ids[tutte.pagerank(graph).scores.argmax()]
'cy'
>>> tutte.assign([[1, 3], [2, 6]]).column_of_row
array([1, 0])

`tutte.scipy` has functions with SciPy's signatures, and NetworkX's take `backend="tutte"`.
"""

from ._algorithms.assignment import (
    Assignment,
    BestAssignments,
    BipartiteMatching,
    assign,
    best_assignments,
    bipartite_matching,
)
from ._algorithms.centrality import (
    Eigenvector,
    Hits,
    Katz,
    PathCentrality,
    betweenness,
    closeness,
    degree_centrality,
    eigenvector_centrality,
    hits,
    katz_centrality,
)
from ._algorithms.communities import Communities, label_propagation, leiden, modularity
from ._algorithms.joins import JoinCount, JoinedRows, JoinOptions, count_join, join, join_rows, stream_join
from ._algorithms.knapsack import (
    BestProfits,
    Knapsack,
    KnapsackBatch,
    SubsetSum,
    best_profits,
    knapsack,
    knapsack_batch,
    subset_sum,
)
from ._algorithms.matching import (
    MatchCount,
    Matches,
    MatchOptions,
    Pattern,
    VertexMatches,
    count_matches,
    count_matches_per_vertex,
    find_matches,
    stream_matches,
)
from ._algorithms.multi_assignment import MultiAssignment, MultiCosts, multi_assign
from ._algorithms.pagerank import (
    LocalPageRank,
    PageRank,
    PageRankBatch,
    local_pagerank,
    pagerank,
    pagerank_batch,
)
from ._algorithms.paths import (
    DistanceMatrix,
    Distances,
    Route,
    Routes,
    SignedDistances,
    distance_matrix,
    distances,
    route,
    routes,
    signed_distances,
)
from ._algorithms.structure import (
    Clustering,
    Components,
    Cores,
    SpanningForest,
    clustering,
    components,
    cores,
    spanning_forest,
    strong_components,
)
from ._algorithms.transport import Transport, transport
from ._arrays import Array
from ._call import BudgetOptions, Options, Progress, Stream
from ._core import __version__
from ._costs import Costs
from ._devices import DeviceInfo, MemoryUse, devices, memory_use, release_memory
from ._errors import DeviceError, ReadError
from ._graph import Graph
from ._grid import Grid
from ._readers import (
    CostFile,
    ItemFile,
    Positions,
    SetFile,
    TableOptions,
    read_coordinates,
    read_costs,
    read_graph,
    read_items,
    read_labels,
    read_map,
    read_pairs,
    read_seeds,
    read_sets,
    read_table,
    read_vertices,
)

__all__ = [
    "Array",
    "Assignment",
    "BestAssignments",
    "BestProfits",
    "BipartiteMatching",
    "BudgetOptions",
    "Clustering",
    "Communities",
    "Components",
    "Cores",
    "CostFile",
    "Costs",
    "DeviceError",
    "DeviceInfo",
    "DistanceMatrix",
    "Distances",
    "Eigenvector",
    "Graph",
    "Grid",
    "Hits",
    "ItemFile",
    "JoinCount",
    "JoinOptions",
    "JoinedRows",
    "Katz",
    "Knapsack",
    "KnapsackBatch",
    "LocalPageRank",
    "MatchCount",
    "MatchOptions",
    "Matches",
    "MemoryUse",
    "MultiAssignment",
    "MultiCosts",
    "Options",
    "PageRank",
    "PageRankBatch",
    "PathCentrality",
    "Pattern",
    "Positions",
    "Progress",
    "ReadError",
    "Route",
    "Routes",
    "SetFile",
    "SignedDistances",
    "SpanningForest",
    "Stream",
    "SubsetSum",
    "TableOptions",
    "Transport",
    "VertexMatches",
    "__version__",
    "assign",
    "best_assignments",
    "best_profits",
    "betweenness",
    "bipartite_matching",
    "closeness",
    "clustering",
    "components",
    "cores",
    "count_join",
    "count_matches",
    "count_matches_per_vertex",
    "degree_centrality",
    "devices",
    "distance_matrix",
    "distances",
    "eigenvector_centrality",
    "find_matches",
    "hits",
    "join",
    "join_rows",
    "katz_centrality",
    "knapsack",
    "knapsack_batch",
    "label_propagation",
    "leiden",
    "local_pagerank",
    "memory_use",
    "modularity",
    "multi_assign",
    "pagerank",
    "pagerank_batch",
    "read_coordinates",
    "read_costs",
    "read_graph",
    "read_items",
    "read_labels",
    "read_map",
    "read_pairs",
    "read_seeds",
    "read_sets",
    "read_table",
    "read_vertices",
    "release_memory",
    "route",
    "routes",
    "signed_distances",
    "spanning_forest",
    "stream_join",
    "stream_matches",
    "strong_components",
    "subset_sum",
    "transport",
]
