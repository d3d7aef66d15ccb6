"""Components, cores, triangles, spanning trees and communities."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

import tutte

from .._orders import strong_labels, weak_labels
from .graph import Converted, decline_if

__all__ = [
    "average_clustering",
    "clustering",
    "connected_components",
    "core_number",
    "is_connected",
    "is_strongly_connected",
    "is_weakly_connected",
    "leiden_communities",
    "maximum_spanning_edges",
    "maximum_spanning_tree",
    "minimum_spanning_edges",
    "minimum_spanning_tree",
    "modularity",
    "node_connected_component",
    "number_connected_components",
    "number_strongly_connected_components",
    "number_weakly_connected_components",
    "strongly_connected_components",
    "transitivity",
    "triangles",
    "weakly_connected_components",
]


def connected_components(G: Converted) -> Iterator[set[Any]]:
    yield from G.sets(weak_labels(G.graph()))


def strongly_connected_components(G: Converted) -> Iterator[set[Any]]:
    yield from G.sets(strong_labels(G.graph()))


def number_connected_components(G: Converted) -> int:
    return tutte.components(G.graph()).count


def number_strongly_connected_components(G: Converted) -> int:
    return tutte.strong_components(G.graph()).count


def _is_one(count: int) -> bool:
    if count == 0:
        raise nx.NetworkXPointlessConcept("Connectivity is undefined for the null graph.")
    return count == 1


def is_connected(G: Converted) -> bool:
    return _is_one(number_connected_components(G))


def is_strongly_connected(G: Converted) -> bool:
    return _is_one(number_strongly_connected_components(G))


weakly_connected_components = connected_components
number_weakly_connected_components = number_connected_components
is_weakly_connected = is_connected


def node_connected_component(G: Converted, n: Hashable) -> set[Any]:
    labels = tutte.components(G.graph()).labels
    return set(G.named(np.flatnonzero(labels == labels[G.numbers[n]])))


def core_number(G: Converted) -> dict[Any, int]:
    decline_if(G.is_directed(), "a directed graph here")
    decline_if((G.ends[0] == G.ends[1]).any(), "loops here")
    return G.by_node(tutte.cores(G.graph()).cores)


def _triangles(G: Converted) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each vertex's triangles, and its pairs of neighbours."""
    decline_if(G.is_directed() or G.is_multigraph(), "a directed graph or a multigraph here")
    counts = tutte.count_matches_per_vertex(G.graph(), tutte.Pattern.triangle(), distinct=True).counts
    degrees = np.bincount(G.ends[0, G.ends[0] != G.ends[1]], minlength=len(G))
    return counts, degrees * (degrees - 1) // 2


def _of_nodes(G: Converted, values: dict[Any, Any], nodes: Any) -> Any:
    if nodes is None:
        return values
    return values[nodes] if nodes in G else {node: values[node] for node in G.original.nbunch_iter(nodes)}


def triangles(G: Converted, nodes: Any = None) -> Any:
    return _of_nodes(G, G.by_node(_triangles(G)[0]), nodes)


def clustering(G: Converted, nodes: Any = None, weight: Hashable = None) -> Any:
    decline_if(weight is not None, "weights here")
    counts, pairs = _triangles(G)
    shares = G.by_node(counts / np.maximum(pairs, 1))
    return _of_nodes(G, {node: share or 0 for node, share in shares.items()}, nodes)


def average_clustering(
    G: Converted, nodes: Any = None, weight: Hashable = None, count_zeros: bool = True
) -> float:
    shares = [share for share in clustering(G, nodes, weight).values() if count_zeros or share]
    return float(sum(shares) / len(shares))


def transitivity(G: Converted) -> float:
    counts, pairs = (int(own.sum()) for own in _triangles(G))
    return counts and counts / pairs


def _spanning_edges(G: Converted, maximum: bool, algorithm: str, weight: Hashable) -> list[tuple[Any, ...]]:
    """Kruskal's edges in his order, each with its key if there is one, and then its attributes."""
    decline_if(G.is_directed(), "a directed graph here")
    decline_if(algorithm != "kruskal", "an algorithm other than Kruskal's")
    forest = tutte.spanning_forest(G.graph(weight, signed=True), maximum=maximum)
    ranks = 0 * forest.positions if forest.weights is None else -forest.weights if maximum else forest.weights
    positions = forest.positions[np.lexsort((forest.positions, ranks))]
    pairs, adjacency = zip(*map(G.named, G.ends[:, positions]), strict=True), G.original.adj
    if not G.is_multigraph():
        return [(u, v, adjacency[u][v]) for u, v in pairs]
    best = max if maximum else min
    return [
        (u, v, *best(adjacency[u][v].items(), key=lambda keyed: keyed[1].get(weight, 1))) for u, v in pairs
    ]


def _shaped(edges: list[tuple[Any, ...]], keys: bool, data: bool) -> Iterator[tuple[Any, ...]]:
    return ((u, v, *(key if keys else ()), *([own] if data else ())) for u, v, *key, own in edges)


def minimum_spanning_edges(
    G: Converted,
    algorithm: str = "kruskal",
    weight: Hashable = "weight",
    keys: bool = True,
    data: bool = True,
    ignore_nan: bool = False,
) -> Iterator[tuple[Any, ...]]:
    return _shaped(_spanning_edges(G, False, algorithm, weight), keys, data)


def maximum_spanning_edges(
    G: Converted,
    algorithm: str = "kruskal",
    weight: Hashable = "weight",
    keys: bool = True,
    data: bool = True,
    ignore_nan: bool = False,
) -> Iterator[tuple[Any, ...]]:
    return _shaped(_spanning_edges(G, True, algorithm, weight), keys, data)


def _tree(G: Converted, edges: list[tuple[Any, ...]]) -> Any:
    tree = type(G.original)()
    tree.graph.update(G.original.graph)
    tree.add_nodes_from(G.original.nodes.items())
    tree.add_edges_from(edges)
    return tree


def minimum_spanning_tree(
    G: Converted, weight: Hashable = "weight", algorithm: str = "kruskal", ignore_nan: bool = False
) -> Any:
    return _tree(G, _spanning_edges(G, False, algorithm, weight))


def maximum_spanning_tree(
    G: Converted, weight: Hashable = "weight", algorithm: str = "kruskal", ignore_nan: bool = False
) -> Any:
    return _tree(G, _spanning_edges(G, True, algorithm, weight))


def modularity(
    G: Converted, communities: Iterable[Iterable[Any]], weight: Hashable = "weight", resolution: float = 1
) -> float:
    graph = G.graph(weight)
    decline_if(not 0 <= resolution <= 1e9, "such a resolution")
    decline_if(
        not G.ends.size or (weight is not None and not graph.weights().any()), "a graph that weighs nothing"
    )
    # Tutte takes such a graph for undirected, and then a loop has two ends.
    has_loops = (G.ends[0] == G.ends[1]).any()
    decline_if(
        G.is_directed() and has_loops and graph.is_undirected(), "a symmetric directed graph with loops"
    )
    parts = communities if isinstance(communities, list) else list(communities)
    labelled = [(node, label) for label, part in enumerate(parts) for node in part if node in G]
    labels = dict(labelled)
    if not len(G) == len(labels) == len(labelled):
        raise nx.community.quality.NotAPartition(G.original, parts)
    return tutte.modularity(graph, [labels[node] for node in G.nodes], resolution=resolution)


def leiden_communities(
    G: Converted,
    weight: Hashable = "weight",
    resolution: float = 1,
    max_level: int | None = None,
    seed: Any = None,
) -> list[set[Any]]:
    if max_level is not None and max_level <= 0:
        raise ValueError("max_level argument must be a positive integer or None")
    decline_if(max_level is not None, "`max_level`")
    return G.sets(tutte.leiden(G.graph(weight), resolution=resolution, seed=seed.randrange(2**31)).labels)
