"""Functions with SciPy's signatures, results and errors, computed by Tutte.

Change the import, and nothing else:

>>> from tutte.scipy import linear_sum_assignment
>>> linear_sum_assignment([[4, 1], [2, 8]])
(array([0, 1]), array([1, 0]))

Of several best answers, these may give another than SciPy's. They run on `$TUTTE_DEVICE`, or else on the
quickest device for the input's size. Those on graphs need SciPy for its sparse arrays and its exception, but
none calls its algorithms.
"""

import math
import warnings
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._algorithms.assignment import assign, bipartite_matching
from ._algorithms.paths import distance_matrix, distances, signed_distances
from ._algorithms.structure import spanning_forest
from ._devices import choose_device
from ._graph import Graph
from ._orders import strong_labels, weak_labels

__all__ = [
    "connected_components",
    "dijkstra",
    "linear_sum_assignment",
    "maximum_bipartite_matching",
    "min_weight_full_bipartite_matching",
    "minimum_spanning_tree",
    "shortest_path",
]

_NO_VERTEX = -9999


def linear_sum_assignment(
    cost_matrix: ArrayLike, maximize: bool = False
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """As `scipy.optimize.linear_sum_assignment`: the rows, ascending, and the columns of the best full
    matching.
    """
    costs = np.asarray(cost_matrix)
    if costs.dtype != np.float64 or not (costs.flags.forc and costs.flags.aligned):
        # As in SciPy, only an array that the caller made is refused for its type.
        costs = costs.astype(
            np.float64, order="C", casting="safe" if isinstance(cost_matrix, np.ndarray) else "unsafe"
        )
    if costs.ndim != 2:
        raise ValueError(f"expected a matrix (2-D array), got a {costs.ndim} array")
    call = _core.Call(choose_device(None, None, ("assigning", costs.shape), True))
    try:
        pairs = _core.assigned_pairs(call, costs, bool(maximize))
    except ValueError as error:
        if np.isnan(costs).any() or (costs == (np.inf if maximize else -np.inf)).any():
            raise ValueError("matrix contains invalid numeric entries") from error
        raise
    if pairs is None:
        if (np.abs(costs) == np.finfo(np.float64).max).any():
            # The greatest float forbids a pair in Tutte, but is a cost in SciPy.
            return linear_sum_assignment(costs / 2, maximize)
        raise ValueError("cost matrix is infeasible")
    return pairs[0], pairs[1]


def _require_sparse(matrix: Any, what: str) -> None:
    if not import_module("scipy.sparse").issparse(matrix):
        raise TypeError(f"{what} must be sparse")
    if matrix.format not in ("csr", "csc", "coo"):
        raise TypeError(f"{what} must be in CSC, CSR, or COO format.")


def min_weight_full_bipartite_matching(
    biadjacency: Any, maximize: bool = False
) -> tuple[NDArray[np.integer[Any]], NDArray[np.integer[Any]]]:
    """As `scipy.sparse.csgraph.min_weight_full_bipartite_matching`. A stored zero is no edge."""
    _require_sparse(biadjacency, "graph")
    if biadjacency.dtype.kind not in "biufc":
        raise ValueError(f"expected a matrix containing numerical entries, got {biadjacency.dtype}")
    costs = biadjacency.astype(np.float64).tocsr()
    if not costs.data.all():
        warnings.warn("explicit zero weights are removed before matching", stacklevel=2)
        costs.eliminate_zeros()
    found = assign(costs, maximize=bool(maximize), saturate=True)
    if found.status != "optimal":
        raise ValueError("no full matching exists")
    rows, columns = found.pairs()
    is_tall = costs.shape[0] > costs.shape[1]
    return (rows.astype(np.int32), columns) if is_tall else (rows, columns.astype(np.int32))


def maximum_bipartite_matching(graph: Any, perm_type: str = "row") -> NDArray[np.int32]:
    """As `scipy.sparse.csgraph.maximum_bipartite_matching`: each column's row, or for "column" each row's
    column.
    """
    _require_sparse(graph, "graph")
    if perm_type not in ("row", "column"):
        raise ValueError(f"perm_type is {perm_type!r}, but must be 'row' or 'column'")
    rows = graph.tocsr()
    pairs = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr)), rows.indices[: rows.nnz]
    found = bipartite_matching(pairs, rows.shape)
    return np.asarray(found.row_of_column if perm_type == "row" else found.column_of_row, np.int32)


def _rows(csgraph: Any) -> Any:
    """The graph as sparse rows.

    In a dense array, zero, infinity and NaN are no edge; in a masked one, what is masked.
    """
    sparse = import_module("scipy.sparse")
    if not sparse.issparse(csgraph):
        dense = np.asarray(csgraph, np.float64)
        if dense.ndim != 2:
            raise ValueError("graph should have two dimensions")
        if dense.shape[0] != dense.shape[1]:
            raise ValueError("graph should be a square array")
        is_edge = (
            ~np.ma.getmaskarray(csgraph)
            if np.ma.isMaskedArray(csgraph)
            else np.isfinite(dense) & (dense != 0)
        )
        return sparse.csr_array((dense[is_edge], is_edge.nonzero()), shape=dense.shape)
    if csgraph.ndim != 2:
        raise ValueError("compressed-sparse graph must be 2-D")
    if csgraph.shape[0] != csgraph.shape[1]:
        raise ValueError("compressed-sparse graph must be shape (N, N)")
    rows = csgraph.tocsr()
    # SciPy's conversion to float64 adds up repeated entries.
    return rows if rows.dtype == np.float64 or rows.has_canonical_format else rows.copy().astype(np.float64)


def _graph(rows: Any, weights: NDArray[Any] | None, searches: int = 1) -> Graph:
    """The graph of sparse rows, with these weights or none."""
    device = choose_device(None, None, ("searching", [rows.nnz, searches]), weights is not None)
    return Graph._of_csr(rows.indptr, rows.indices[: rows.nnz], weights, device.id)


def connected_components(
    csgraph: Any, directed: bool = True, connection: str = "weak", return_labels: bool = True
) -> Any:
    """As `scipy.sparse.csgraph.connected_components`. Strong ones are in reverse topological order too."""
    if connection.lower() not in ("weak", "strong"):
        raise ValueError("connection must be 'weak' or 'strong'")
    label = strong_labels if directed and connection.lower() == "strong" else weak_labels
    labels = label(_graph(_rows(csgraph), None)).astype(np.int32)
    count = int(labels.max(initial=-1)) + 1
    return (count, labels) if return_labels else count


def minimum_spanning_tree(csgraph: Any, overwrite: bool = False) -> Any:
    """As `scipy.sparse.csgraph.minimum_spanning_tree`. It never overwrites its input."""
    rows, sparse = _rows(csgraph), import_module("scipy.sparse")
    weights = rows.data[: rows.nnz].astype(np.float64, copy=False)
    stored = _graph(rows, np.nan_to_num(weights, nan=np.finfo(np.float64).max))
    both_ways = stored.undirected()
    forest = spanning_forest(both_ways)
    # The forest lists each edge from its lesser end, and a row's reverses follow its own edges.
    lesser, greater = forest.edges
    degrees = both_ways.out_degrees()
    place = forest.positions - (np.cumsum(degrees) - degrees)[lesser]
    is_stored = place < np.diff(rows.indptr)[lesser]
    ends = np.where(is_stored, [lesser, greater], [greater, lesser]).astype(rows.indices.dtype)
    values = forest.weights
    if (is_extreme := np.abs(values) == np.finfo(np.float64).max).any():
        values[is_extreme] = np.asarray(rows[ends[0, is_extreme], ends[1, is_extreme]]).ravel()
    kind = sparse.csr_matrix if isinstance(csgraph, sparse.spmatrix) else sparse.csr_array
    tree = kind((values, (ends[0], ends[1])), shape=rows.shape, dtype=np.float64)
    tree.eliminate_zeros()
    return tree


def _search_graph(rows: Any, directed: bool, unweighted: bool, searches: int) -> Graph:
    weights = None if unweighted else rows.data[: rows.nnz].astype(np.float64, copy=False)
    if weights is not None and not (is_edge := weights < np.inf).all():
        graph = _graph(rows, None, searches).edge_subgraph(is_edge).with_weights(weights[is_edge])
    else:
        graph = _graph(rows, weights, searches)
    return graph if directed else graph.undirected()


def _sources(indices: ArrayLike | None, vertices: int) -> NDArray[Any]:
    sources = np.arange(vertices) if indices is None else np.array(indices, np.int64)
    sources = np.where(sources < 0, sources + vertices, sources)
    if ((sources < 0) | (sources >= vertices)).any():
        raise ValueError("indices out of range 0...N")
    return sources


def _search(graph: Graph, sources: Any, limit: float, with_predecessors: bool) -> tuple[NDArray[Any], Any]:
    """The distances from the nearest of the sources, and perhaps the predecessors."""
    if not graph._resident.is_signed:
        found = distances(graph, sources, max_distance=limit, predecessors=with_predecessors)
        return found.distances, found.predecessors
    signed = signed_distances(graph, sources)
    if signed.negative_cycle is not None:
        error = import_module("scipy.sparse.csgraph").NegativeCycleError
        raise error(f"Negative cycle detected on node {signed.negative_cycle[0]}")
    is_near = signed.distances <= limit
    return np.where(is_near, signed.distances, np.inf), np.where(is_near, signed.predecessors, -1)


def _marked(vertices: NDArray[Any]) -> NDArray[np.int32]:
    return np.where(vertices < 0, _NO_VERTEX, vertices).astype(np.int32)


def _from_each(graph: Graph, sources: NDArray[Any], limit: float, with_predecessors: bool) -> Any:
    shape = (*sources.shape, graph.vertex_count)
    if not (with_predecessors or graph._resident.is_signed):
        found = distance_matrix(graph, sources.ravel(), max_distance=limit).distances
        return found.astype(np.float64, copy=False).reshape(shape)
    lengths, predecessors = np.empty(shape), np.empty(shape if with_predecessors else 0, np.int32)
    for place, source in np.ndenumerate(sources):
        lengths[place], own = _search(graph, source, limit, with_predecessors)
        if with_predecessors:
            predecessors[place] = _marked(own)
    return (lengths, predecessors) if with_predecessors else lengths


def _from_nearest(graph: Graph, sources: NDArray[Any], limit: float, with_predecessors: bool) -> Any:
    lengths, predecessors = _search(graph, sources.ravel(), limit, with_predecessors)
    if not with_predecessors:
        return lengths.astype(np.float64, copy=False)
    roots = np.where(predecessors < 0, np.arange(len(lengths)), predecessors)
    while ((further := roots[roots]) != roots).any():
        roots = further
    return (
        lengths.astype(np.float64, copy=False),
        _marked(predecessors),
        _marked(np.where(lengths < np.inf, roots, -1)),
    )


def dijkstra(
    csgraph: Any,
    directed: bool = True,
    indices: ArrayLike | None = None,
    return_predecessors: bool = False,
    unweighted: bool = False,
    limit: float = math.inf,
    min_only: bool = False,
) -> Any:
    """As `scipy.sparse.csgraph.dijkstra`.

    With negative weights it warns as SciPy does, but its distances are right.
    """
    rows = _rows(csgraph)
    sources = _sources(indices, rows.shape[0])
    if limit < 0:
        raise ValueError("limit must be >= 0")
    graph = _search_graph(rows, directed, unweighted, 1 if min_only else sources.size)
    if graph._resident.is_signed:
        warnings.warn(
            "Graph has negative weights: dijkstra is slower with them. Consider shortest_path.", stacklevel=2
        )
    return (_from_nearest if min_only else _from_each)(
        graph, sources, float(limit), bool(return_predecessors)
    )


def shortest_path(
    csgraph: Any,
    method: str = "auto",
    directed: bool = True,
    return_predecessors: bool = False,
    unweighted: bool = False,
    overwrite: bool = False,
    indices: ArrayLike | None = None,
) -> Any:
    """As `scipy.sparse.csgraph.shortest_path`.

    Each `method` has the same distances, so Tutte takes its own. It never overwrites.
    """
    if method not in ("auto", "FW", "D", "BF", "J"):
        raise ValueError(f"unrecognized method '{method}'")
    if method == "D":
        return dijkstra(csgraph, directed, indices, return_predecessors, unweighted)
    if method == "FW" and indices is not None:
        raise ValueError("Cannot specify indices with method == 'FW'.")
    rows = _rows(csgraph)
    sources = _sources(indices, rows.shape[0])
    graph = _search_graph(rows, directed, unweighted, sources.size)
    if method in ("auto", "J") and graph._resident.is_signed:
        # Johnson's method, which is SciPy's choice, refuses a negative cycle that the sources do not reach,
        # too.
        _search(graph, np.arange(graph.vertex_count), math.inf, False)
    return _from_each(graph, sources, math.inf, bool(return_predecessors))
