"""Subgraph matching."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, Unpack

import numpy as np

from .. import _core
from .._arrays import Array, Input
from .._call import BudgetOptions, Call, Stream, any_count, checked, count
from .._graph import Graph, GraphLike, start
from .._libraries import to_host


@dataclass(frozen=True)
class Pattern:
    """A small graph to look for, on the vertices 0 to `vertex_count` - 1, by default up to the greatest that
    is named.

    A label is a number or text, and None matches any. An undirected pattern ignores the graph's directions.

    >>> ring = Pattern([(0, 1), (1, 2), (2, 0)], directed=True, vertex_labels=["bank", None, None])
    """

    edges: Sequence[tuple[int, int]]
    vertex_count: int | None = None
    directed: bool = False
    vertex_labels: Sequence[Hashable] | None = None
    edge_labels: Sequence[Hashable] | None = None

    @classmethod
    def _named(cls, name: str, vertices: int) -> Self:
        return cls(_core.named_pattern(name, count(vertices, "vertices")), vertices)

    @classmethod
    def clique(cls, vertices: int) -> Self:
        """Every two vertices have an edge."""
        return cls._named("clique", vertices)

    @classmethod
    def cycle(cls, vertices: int) -> Self:
        """A ring."""
        return cls._named("cycle", vertices)

    @classmethod
    def path(cls, vertices: int) -> Self:
        """A chain."""
        return cls._named("path", vertices)

    @classmethod
    def star(cls, vertices: int) -> Self:
        """Vertex 0 has an edge to each other. It counts among the `vertices`."""
        return cls._named("star", vertices)

    @classmethod
    def triangle(cls) -> Self:
        """The clique of three."""
        return cls.clique(3)

    @classmethod
    def diamond(cls) -> Self:
        """A square with one diagonal."""
        return cls._named("diamond", 4)

    @classmethod
    def house(cls) -> Self:
        """A square with a triangle on one side."""
        return cls._named("house", 5)


class MatchOptions(BudgetOptions, total=False):
    """`BudgetOptions`, and the keywords of subgraph matching.

    induced: forbids an edge or a loop where the pattern has none.
    distinct: counts mappings that differ only by a symmetry of the pattern as one.
    limit: stops at so many matches, with the status "limit".
    labels, edge_labels: the graph's, for a pattern that has some. The former may be a dict by id, and the
        latter follow `Graph.edges`. By default they are those that `read_graph` found.
    """

    induced: bool
    distinct: bool
    limit: int | None
    labels: Array | Mapping[Any, Hashable]
    edge_labels: Array


@dataclass(frozen=True)
class MatchCount:
    """The number of matches. Only the `status` "complete" says that there are no more."""

    count: int
    status: str


@dataclass(frozen=True, eq=False)
class VertexMatches:
    """The matches that each vertex is in, and their number in all."""

    counts: Array
    count: int
    status: str


@dataclass(frozen=True, eq=False)
class Matches:
    """`[matches, pattern's vertices]`: the graph's vertex for each of the pattern's, in any order of the
    matches.
    """

    vertices: Array
    status: str


def _coded(
    wanted: Sequence[Hashable] | None, given: Any, name: str
) -> tuple[list[int | None] | None, Input | None]:
    """The pattern's labels and the graph's as numbers. All that the pattern lacks share the number 0."""
    if wanted is None or all(label is None for label in wanted):
        return None, None
    if given is None:
        raise ValueError(f"the pattern has labels, but the graph has none; pass `{name}`")
    labels = np.array(given, object) if isinstance(given, list) else to_host(given)
    known = [label for label in dict.fromkeys(wanted) if label is not None]
    if labels.dtype == object and any(isinstance(label, str) for label in labels[:100].flat):
        # A file's labels are text, even if they look like numbers.
        spelled = [label if isinstance(label, str) or label in labels else str(label) for label in known]
    else:
        spelled = list(known)
    codes = np.zeros(labels.shape, np.uint32)
    for code, label in enumerate(spelled, 1):
        codes[labels == label] = code
    return [None if label is None else known.index(label) + 1 for label in wanted], Input.of(codes, name)


def _match(
    graph: GraphLike, pattern: Pattern, answer: str, given: Mapping[str, Any]
) -> tuple[Graph, Call, Any]:
    if not isinstance(pattern, Pattern):
        raise TypeError(f"the pattern must be a tutte.Pattern, not {type(pattern).__name__}")
    options = checked(given, MatchOptions)
    graph, call = start(graph, options)
    vertex_labels, of_vertices = _coded(
        pattern.vertex_labels, graph._by_vertex(options.get("labels", graph.labels), None), "labels"
    )
    edge_labels, of_edges = _coded(
        pattern.edge_labels, options.get("edge_labels", graph.edge_labels), "edge_labels"
    )
    edges = [_edge(edge) for edge in pattern.edges]
    named = max((max(edge) + 1 for edge in edges), default=0)
    vertices = named if pattern.vertex_count is None else count(pattern.vertex_count, "vertex_count")
    coded = replace(
        pattern, edges=edges, vertex_count=vertices, vertex_labels=vertex_labels, edge_labels=edge_labels
    )
    flags = (
        options.get("induced", False),
        options.get("distinct", False),
        any_count(options.get("limit"), "limit"),
    )
    return (
        graph,
        call,
        _core.matches(
            call.core, graph._resident, coded, answer, call.send(of_vertices), call.send(of_edges), *flags
        ),
    )


def _edge(ends: Iterable[int]) -> tuple[int, int]:
    source, target = (count(end, "a pattern's vertex") for end in ends)
    return source, target


def count_matches(graph: GraphLike, pattern: Pattern, **options: Unpack[MatchOptions]) -> MatchCount:
    """Counts the ways to give each vertex of the pattern its own vertex of the graph, so that each edge is
    there.

    >>> square = Graph.from_edges([0, 1, 2, 3, 0], [1, 2, 3, 0, 2])  # with one diagonal
    >>> count_matches(square, Pattern.triangle(), distinct=True).count
    2
    """
    return MatchCount(**_match(graph, pattern, "count", options)[2])


def count_matches_per_vertex(
    graph: GraphLike, pattern: Pattern, **options: Unpack[MatchOptions]
) -> VertexMatches:
    """Counts the matches that each vertex is in."""
    _, call, found = _match(graph, pattern, "per_vertex", options)
    return VertexMatches(**call.answers(found))


def find_matches(graph: GraphLike, pattern: Pattern, **options: Unpack[MatchOptions]) -> Matches:
    """Lists the matches in one array."""
    graph, call, found = _match(graph, pattern, "list", options)
    return Matches(graph._named_vertices(call.answer(found["vertices"])), found["status"])


def stream_matches(graph: GraphLike, pattern: Pattern, **options: Unpack[MatchOptions]) -> Stream[Array]:
    """Lists the matches in pieces that keep to the memory budget."""
    own, call, stream = _match(graph, pattern, "stream", options)
    return Stream(call, stream, lambda piece: own._named_vertices(call.answer(piece)))
