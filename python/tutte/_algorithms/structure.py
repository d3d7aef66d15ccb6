"""Components, cores, clustering and spanning forests. Each `status` is "complete" or "time_limit"."""

from dataclasses import dataclass
from typing import Unpack

from .. import _core
from .._arrays import Array
from .._call import BudgetOptions, checked
from .._graph import GraphLike, start


@dataclass(frozen=True, eq=False)
class Components:
    """Each vertex's component in `labels`, and each component's size.

    They are numbered from 0, largest first.
    """

    labels: Array
    sizes: Array
    status: str

    @property
    def count(self) -> int:
        """The number of components."""
        return len(self.sizes)


@dataclass(frozen=True, eq=False)
class Cores:
    """Each vertex's core number."""

    cores: Array
    status: str


@dataclass(frozen=True, eq=False)
class Clustering:
    """Each vertex's clustering coefficient, and their mean over all vertices."""

    coefficients: Array
    average: float
    status: str


@dataclass(frozen=True, eq=False)
class SpanningForest:
    """The forest's `[2, edges]` ends, their `weights` or None, their `positions` in `Graph.edges`, and the
    total `weight`.
    """

    edges: Array
    weights: Array
    positions: Array
    weight: float
    status: str


def components(graph: GraphLike, **options: Unpack[BudgetOptions]) -> Components:
    """Finds the weakly connected components, so directions are ignored.

    >>> components([[0, 1, 0], [0, 0, 0], [0, 0, 0]]).labels
    array([0, 0, 1])
    """
    graph, call = start(graph, checked(options, BudgetOptions))
    return Components(**call.answers(_core.components(call.core, graph._resident, False)))


def strong_components(graph: GraphLike, **options: Unpack[BudgetOptions]) -> Components:
    """Finds the largest sets in which each vertex has a path to each other."""
    graph, call = start(graph, checked(options, BudgetOptions))
    return Components(**call.answers(_core.components(call.core, graph._resident, True)))


def cores(graph: GraphLike, **options: Unpack[BudgetOptions]) -> Cores:
    """Gives each vertex of an undirected graph the greatest k for which it is in a subgraph whose degrees are
    all at least k.
    """
    graph, call = start(graph, checked(options, BudgetOptions))
    return Cores(**call.answers(_core.cores(call.core, graph._resident)))


def clustering(graph: GraphLike, **options: Unpack[BudgetOptions]) -> Clustering:
    """Gives each vertex the share of the possible edges between its neighbours that exist.

    Directions count as in LDBC Graphalytics.
    """
    graph, call = start(graph, checked(options, BudgetOptions))
    return Clustering(**call.answers(_core.clustering(call.core, graph._resident)))


def spanning_forest(
    graph: GraphLike, *, maximum: bool = False, **options: Unpack[BudgetOptions]
) -> SpanningForest:
    """Finds a tree of the least weight, or the greatest, for each component of an undirected graph."""
    graph, call = start(graph, checked(options, BudgetOptions))
    fields = call.answers(_core.spanning_forest(call.core, graph._resident, maximum))
    return SpanningForest(**fields | {"edges": graph._named_vertices(fields["edges"])})
