"""Shortest paths.

Lengths are ints if all weights are. Of several shortest paths, these may give another than NetworkX's.
"""

from collections.abc import Collection, Hashable, Iterator
from itertools import chain
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

import tutte

from .graph import Converted, decline_if

__all__ = [
    "all_pairs_bellman_ford_path_length",
    "all_pairs_dijkstra",
    "all_pairs_dijkstra_path",
    "all_pairs_dijkstra_path_length",
    "all_pairs_shortest_path",
    "all_pairs_shortest_path_length",
    "ancestors",
    "astar_path",
    "astar_path_length",
    "bellman_ford_path",
    "bellman_ford_path_length",
    "descendants",
    "dijkstra_path",
    "dijkstra_path_length",
    "has_path",
    "multi_source_dijkstra",
    "multi_source_dijkstra_path",
    "multi_source_dijkstra_path_length",
    "negative_edge_cycle",
    "shortest_path",
    "shortest_path_length",
    "single_source_bellman_ford",
    "single_source_bellman_ford_path",
    "single_source_bellman_ford_path_length",
    "single_source_dijkstra",
    "single_source_dijkstra_path",
    "single_source_dijkstra_path_length",
    "single_source_shortest_path",
    "single_source_shortest_path_length",
    "single_target_shortest_path",
    "single_target_shortest_path_length",
]

Lengths = dict[Any, float]
Paths = dict[Any, list[Any]]

#: The distances that one batch of an all-pairs search gives.
_BATCH = 1 << 22


def _lengths(G: Converted, distances: NDArray[Any], are_whole: bool) -> Lengths:
    """Those of the reached nodes, nearest first."""
    reached = np.flatnonzero(distances < np.inf)
    reached = reached[np.argsort(distances[reached], kind="stable")]
    lengths = distances[reached].astype(np.int64 if are_whole else np.float64)
    return dict(zip(G.named(reached), lengths.tolist(), strict=True))


def _limit(cutoff: float | None) -> float | None:
    return None if cutoff is None else max(cutoff, 0)


def _cut(distances: NDArray[Any], sources: Any, cutoff: float | None) -> NDArray[Any]:
    """A negative cutoff leaves the sources alone, even beside an edge of no length."""
    if cutoff is not None and cutoff < 0:
        distances.fill(np.inf)
        distances[sources] = 0
    return distances


class _Search:
    """The shortest paths from some sources, or with `reversed` to them."""

    def __init__(
        self,
        G: Converted,
        sources: Collection[Any],
        weight: Hashable,
        cutoff: float | None = None,
        *,
        reversed: bool = False,
        signed: bool = False,
    ) -> None:
        if not sources:
            raise ValueError("sources must not be empty")
        self.G, self.sources, self.reversed = G, [G.number(source) for source in sources], reversed
        graph, self.are_whole = G.graph(weight, signed=signed), G.is_whole(weight)
        if graph._resident.is_signed:
            found = tutte.signed_distances(graph.transpose() if reversed else graph, self.sources)
            if found.negative_cycle is not None:
                raise nx.NetworkXUnbounded("Negative cycle detected.")
            self.distances, self.predecessors = found.distances, found.predecessors
        else:
            near = tutte.distances(
                graph, self.sources, max_distance=_limit(cutoff), reversed=reversed, predecessors=True
            )
            self.distances, self.predecessors = _cut(near.distances, self.sources, cutoff), near.predecessors

    def lengths(self) -> Lengths:
        return _lengths(self.G, self.distances, self.are_whole)

    def paths(self) -> Paths:
        nodes, before = self.G.nodes, self.predecessors.tolist()
        paths: dict[int, list[Any]] = {-1: []}
        order = [self.G.numbers[node] for node in self.lengths()]
        for vertex in order:
            unknown = []
            while vertex not in paths:
                unknown.append(vertex)
                vertex = before[vertex]
            for vertex in reversed(unknown):
                known = paths[before[vertex]]
                paths[vertex] = [nodes[vertex], *known] if self.reversed else [*known, nodes[vertex]]
        return {nodes[vertex]: paths[vertex] for vertex in order}

    def to(self, target: Hashable) -> tuple[float, list[Any]]:
        if target not in self.G or self.distances[self.G.numbers[target]] == np.inf:
            raise nx.NetworkXNoPath(f"No path to {target}.")
        path = [self.G.numbers[target]]
        while self.predecessors[path[-1]] >= 0:
            path.append(self.predecessors[path[-1]])
        length = self.distances[path[0]]
        return int(length) if self.are_whole else float(length), self.G.named(np.array(path[::-1]))

    def both(self, target: Hashable) -> tuple[Any, Any]:
        return (self.lengths(), self.paths()) if target is None else self.to(target)


def distance_rows(
    graph: tutte.Graph, sources: NDArray[Any], cutoff: float | None = None
) -> Iterator[NDArray[Any]]:
    """The distances from each source, in batches of rows."""
    rows = max(1, _BATCH // max(1, graph.vertex_count))
    for first in range(0, len(sources), rows):
        own = sources[first : first + rows]
        found = tutte.distance_matrix(graph, own, max_distance=_limit(cutoff))
        yield _cut(found.distances, (np.arange(len(own)), own), cutoff)


def _all_lengths(G: Converted, cutoff: float | None, weight: Hashable) -> Iterator[tuple[Any, Lengths]]:
    rows = chain.from_iterable(distance_rows(G.graph(weight), np.arange(len(G)), cutoff))
    return ((node, _lengths(G, row, G.is_whole(weight))) for node, row in zip(G.nodes, rows, strict=True))


def _each(
    G: Converted, cutoff: float | None, weight: Hashable, signed: bool = False
) -> Iterator[tuple[Any, _Search]]:
    # Declining must not wait for the first item.
    G.graph(weight, signed=signed)
    return ((node, _Search(G, [node], weight, cutoff, signed=signed)) for node in G.nodes)


def _hops(cutoff: float | None) -> float | None:
    """Without weights, NetworkX takes every level that starts below the cutoff."""
    return None if cutoff is None else float(np.ceil(cutoff))


def single_source_shortest_path_length(
    G: Converted, source: Hashable, cutoff: float | None = None
) -> Lengths:
    G.number(source, "Source {} is not in G")
    return _Search(G, [source], None, _hops(cutoff)).lengths()


def single_source_shortest_path(G: Converted, source: Hashable, cutoff: float | None = None) -> Paths:
    G.number(source, "Source {} not in G")
    return _Search(G, [source], None, _hops(cutoff)).paths()


def single_target_shortest_path_length(
    G: Converted, target: Hashable, cutoff: float | None = None
) -> Lengths:
    G.number(target, "Target {} is not in G")
    return _Search(G, [target], None, _hops(cutoff), reversed=True).lengths()


def single_target_shortest_path(G: Converted, target: Hashable, cutoff: float | None = None) -> Paths:
    G.number(target, "Target {} not in G")
    return _Search(G, [target], None, _hops(cutoff), reversed=True).paths()


def all_pairs_shortest_path_length(
    G: Converted, cutoff: float | None = None
) -> Iterator[tuple[Any, Lengths]]:
    return _all_lengths(G, _hops(cutoff), None)


def all_pairs_shortest_path(G: Converted, cutoff: float | None = None) -> Iterator[tuple[Any, Paths]]:
    return ((node, search.paths()) for node, search in _each(G, _hops(cutoff), None))


def multi_source_dijkstra(
    G: Converted,
    sources: Collection[Any],
    target: Hashable = None,
    cutoff: float | None = None,
    weight: Hashable = "weight",
) -> tuple[Any, Any]:
    return _Search(G, sources, weight, cutoff).both(target)


def multi_source_dijkstra_path(
    G: Converted, sources: Collection[Any], cutoff: float | None = None, weight: Hashable = "weight"
) -> Paths:
    return _Search(G, sources, weight, cutoff).paths()


def multi_source_dijkstra_path_length(
    G: Converted, sources: Collection[Any], cutoff: float | None = None, weight: Hashable = "weight"
) -> Lengths:
    return _Search(G, sources, weight, cutoff).lengths()


def single_source_dijkstra(
    G: Converted,
    source: Hashable,
    target: Hashable = None,
    cutoff: float | None = None,
    weight: Hashable = "weight",
) -> tuple[Any, Any]:
    return multi_source_dijkstra(G, [source], target, cutoff, weight)


def single_source_dijkstra_path(
    G: Converted, source: Hashable, cutoff: float | None = None, weight: Hashable = "weight"
) -> Paths:
    return multi_source_dijkstra_path(G, [source], cutoff, weight)


def single_source_dijkstra_path_length(
    G: Converted, source: Hashable, cutoff: float | None = None, weight: Hashable = "weight"
) -> Lengths:
    return multi_source_dijkstra_path_length(G, [source], cutoff, weight)


def all_pairs_dijkstra(
    G: Converted, cutoff: float | None = None, weight: Hashable = "weight"
) -> Iterator[tuple[Any, Any]]:
    return ((node, search.both(None)) for node, search in _each(G, cutoff, weight))


def all_pairs_dijkstra_path(
    G: Converted, cutoff: float | None = None, weight: Hashable = "weight"
) -> Iterator[tuple[Any, Paths]]:
    return ((node, search.paths()) for node, search in _each(G, cutoff, weight))


def all_pairs_dijkstra_path_length(
    G: Converted, cutoff: float | None = None, weight: Hashable = "weight"
) -> Iterator[tuple[Any, Lengths]]:
    return _all_lengths(G, cutoff, weight)


def _ends(G: Converted, source: Hashable, target: Hashable) -> tuple[int, int]:
    return G.number(source, "Source {} is not in G"), G.number(target, "Target {} is not in G")


def _route(
    G: Converted, source: Hashable, target: Hashable, weight: Hashable, cutoff: float | None = None
) -> tuple[float, list[Any]]:
    start, graph = G.number(source), G.graph(weight)
    decline_if(cutoff is not None and cutoff < 0, "a negative cutoff")
    found = tutte.route(graph, start, G.numbers[target], max_distance=_limit(cutoff)) if target in G else None
    if found is None or not len(found.path):
        raise nx.NetworkXNoPath(f"Node {target} not reachable from {source}")
    return int(found.cost) if G.is_whole(weight) else found.cost, G.named(found.path)


def dijkstra_path(G: Converted, source: Hashable, target: Hashable, weight: Hashable = "weight") -> list[Any]:
    return _route(G, source, target, weight)[1]


def dijkstra_path_length(
    G: Converted, source: Hashable, target: Hashable, weight: Hashable = "weight"
) -> float:
    return _route(G, source, target, weight)[0]


def _astar(
    G: Converted,
    source: Hashable,
    target: Hashable,
    heuristic: object,
    weight: Hashable,
    cutoff: float | None,
) -> tuple[Any, Any]:
    decline_if(heuristic is not None, "a function as the heuristic")
    _ends(G, source, target)
    return _route(G, source, target, weight, cutoff or None)


def astar_path(
    G: Converted,
    source: Hashable,
    target: Hashable,
    heuristic: object = None,
    weight: Hashable = "weight",
    *,
    cutoff: float | None = None,
) -> Any:
    return _astar(G, source, target, heuristic, weight, cutoff)[1]


def astar_path_length(
    G: Converted,
    source: Hashable,
    target: Hashable,
    heuristic: object = None,
    weight: Hashable = "weight",
    *,
    cutoff: float | None = None,
) -> Any:
    return _astar(G, source, target, heuristic, weight, cutoff)[0]


def single_source_bellman_ford(
    G: Converted, source: Hashable, target: Hashable = None, weight: Hashable = "weight"
) -> tuple[Any, Any]:
    if source == target and source in G:
        return 0, [source]
    return _Search(G, [source], weight, signed=True).both(target)


def single_source_bellman_ford_path(G: Converted, source: Hashable, weight: Hashable = "weight") -> Paths:
    return _Search(G, [source], weight, signed=True).paths()


def single_source_bellman_ford_path_length(
    G: Converted, source: Hashable, weight: Hashable = "weight"
) -> Lengths:
    return _Search(G, [source], weight, signed=True).lengths()


def bellman_ford_path(G: Converted, source: Hashable, target: Hashable, weight: Hashable = "weight") -> Any:
    return single_source_bellman_ford(G, source, target, weight)[1]


def bellman_ford_path_length(
    G: Converted, source: Hashable, target: Hashable, weight: Hashable = "weight"
) -> Any:
    return single_source_bellman_ford(G, source, target, weight)[0]


def all_pairs_bellman_ford_path_length(
    G: Converted, weight: Hashable = "weight"
) -> Iterator[tuple[Any, Lengths]]:
    if not G.graph(weight, signed=True)._resident.is_signed:
        return _all_lengths(G, None, weight)
    return ((node, search.lengths()) for node, search in _each(G, None, weight, signed=True))


def negative_edge_cycle(G: Converted, weight: Hashable = "weight", heuristic: bool = True) -> bool:
    graph = G.graph(weight, signed=True)
    return (
        graph._resident.is_signed
        and tutte.signed_distances(graph, np.arange(len(G))).negative_cycle is not None
    )


def _shortest(
    G: Converted, source: Hashable, target: Hashable, weight: Hashable, method: str, wants_paths: bool
) -> Any:
    if method not in ("dijkstra", "bellman-ford"):
        raise ValueError(f"method not supported: {method}")
    signed, answer = method == "bellman-ford", _Search.paths if wants_paths else _Search.lengths
    if source is None and target is None:
        if not (wants_paths or signed):
            return _all_lengths(G, None, weight)
        return ((node, answer(search)) for node, search in _each(G, None, weight, signed))
    if source is None or target is None:
        return answer(
            _Search(G, [target if source is None else source], weight, reversed=source is None, signed=signed)
        )
    if weight is None or (wants_paths and not signed):
        _ends(G, source, target)
    return (single_source_bellman_ford if signed else _route)(G, source, target, weight)[wants_paths]


def shortest_path(
    G: Converted,
    source: Hashable = None,
    target: Hashable = None,
    weight: Hashable = None,
    method: str = "dijkstra",
) -> Any:
    return _shortest(G, source, target, weight, method, True)


def shortest_path_length(
    G: Converted,
    source: Hashable = None,
    target: Hashable = None,
    weight: Hashable = None,
    method: str = "dijkstra",
) -> Any:
    return _shortest(G, source, target, weight, method, False)


def has_path(G: Converted, source: Hashable, target: Hashable) -> bool:
    return bool(tutte.routes(G.graph(), *_ends(G, source, target), paths=False).costs[0] < np.inf)


def _reached(G: Converted, source: Hashable, reversed: bool) -> set[Any]:
    if source not in G:
        raise nx.NetworkXError(f"The node {source} is not in the {'di' if G.is_directed() else ''}graph.")
    distances = tutte.distances(G.graph(), G.numbers[source], reversed=reversed).distances
    return set(G.named(np.flatnonzero((distances > 0) & (distances < np.inf))))


def descendants(G: Converted, source: Hashable) -> set[Any]:
    return _reached(G, source, False)


def ancestors(G: Converted, source: Hashable) -> set[Any]:
    return _reached(G, source, True)
