"""Centralities.

The scores are float32, defined and normalised as NetworkX's, but weights count whenever the graph has them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Unpack

from .. import _core
from .._arrays import Array
from .._call import BudgetOptions, any_count, checked, count
from .._devices import DeviceName
from .._graph import GraphLike, start


@dataclass(frozen=True, eq=False)
class PathCentrality:
    """Each vertex's score, and the number of `sources` that were searched from."""

    scores: Array
    sources: int
    status: str


@dataclass(frozen=True, eq=False)
class Eigenvector:
    """Scores whose squares add up to 1. With any `status` but "converged", they may be far off."""

    scores: Array
    eigenvalue: float
    iterations: int
    status: str


@dataclass(frozen=True, eq=False)
class Katz:
    """Scores whose squares add up to 1.

    With any `status` but "converged", they may be far off; "diverged" says that there are none.
    """

    scores: Array
    iterations: int
    status: str


@dataclass(frozen=True, eq=False)
class Hits:
    """Two scores for each vertex, of which each kind adds up to 1.

    With any `status` but "converged", they may be far off.
    """

    hubs: Array
    authorities: Array
    iterations: int
    status: str


def degree_centrality(
    graph: GraphLike,
    kind: Literal["in", "out", "total", "undirected"] | None = None,
    *,
    device: DeviceName = None,
) -> Array:
    """Gives each vertex's degree ÷ the other vertices.

    By default `kind` is "undirected" if the graph is, and else "total".
    """
    graph, call = start(graph, {"device": device})
    kind = kind or ("undirected" if graph.is_undirected() else "total")
    return call.answer(_core.degree_centrality(call.core, graph._resident, kind))


def _of_paths(
    graph: GraphLike,
    is_betweenness: bool,
    samples: int | None,
    sources: Any,
    seed: int,
    options: Mapping[str, Any],
) -> PathCentrality:
    if samples is not None and sources is not None:
        raise ValueError("pass samples or sources, not both")
    samples, options = any_count(samples, "samples"), checked(options, BudgetOptions)
    graph, call = start(
        graph, options, lambda vertices, edges: ("counting_paths", [edges, samples or vertices])
    )
    listed = None if sources is None else call.send(graph._numbers(sources, "the sources"))
    found = _core.path_centrality(
        call.core, graph._resident, is_betweenness, samples, listed, count(seed, "seed")
    )
    return PathCentrality(**call.answers(found))


def betweenness(
    graph: GraphLike,
    *,
    samples: int | None = None,
    sources: Any = None,
    seed: int = 0,
    **options: Unpack[BudgetOptions],
) -> PathCentrality:
    """Gives each vertex the share of the shortest paths between two others that pass through it.

    Weights are lengths. It searches from every vertex, or estimates from so many random `samples`, or from
    the `sources`.
    """
    return _of_paths(graph, True, samples, sources, seed, options)


def closeness(
    graph: GraphLike,
    *,
    samples: int | None = None,
    sources: Any = None,
    seed: int = 0,
    **options: Unpack[BudgetOptions],
) -> PathCentrality:
    """Gives each vertex 1 ÷ its mean distance from the others that reach it, times the share of those.

    Weights are lengths. It searches from every vertex, or estimates from so many random `samples`, or from
    the `sources`.
    """
    return _of_paths(graph, False, samples, sources, seed, options)


def _spectral(
    graph: GraphLike,
    kind: str,
    alpha: float,
    tolerance: float,
    max_iterations: int,
    options: Mapping[str, Any],
) -> dict[str, Any]:
    graph, call = start(graph, checked(options, BudgetOptions))
    most = count(max_iterations, "max_iterations")
    return call.answers(_core.spectral_centrality(call.core, graph._resident, kind, alpha, tolerance, most))


def eigenvector_centrality(
    graph: GraphLike,
    *,
    tolerance: float = 1e-12,
    max_iterations: int = 10_000,
    **options: Unpack[BudgetOptions],
) -> Eigenvector:
    """Scores each vertex in proportion to the weighted sum of the scores that point to it."""
    return Eigenvector(**_spectral(graph, "eigenvector", 0, tolerance, max_iterations, options))


def katz_centrality(
    graph: GraphLike,
    alpha: float,
    *,
    tolerance: float = 1e-12,
    max_iterations: int = 10_000,
    **options: Unpack[BudgetOptions],
) -> Katz:
    """Scores each vertex by 1 plus `alpha` times the weighted sum of the scores that point to it.

    `alpha` must be below 1 ÷ the greatest eigenvalue, which `eigenvector_centrality` gives.
    """
    return Katz(**_spectral(graph, "katz", alpha, tolerance, max_iterations, options))


def hits(
    graph: GraphLike,
    *,
    tolerance: float = 1e-12,
    max_iterations: int = 10_000,
    **options: Unpack[BudgetOptions],
) -> Hits:
    """Scores each vertex as a hub, which points to authorities, and as an authority, to which hubs point."""
    return Hits(**_spectral(graph, "hits", 0, tolerance, max_iterations, options))
