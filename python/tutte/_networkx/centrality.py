"""PageRank and the centralities. Betweenness, eigenvector, Katz and HITS scores are rounded to float32."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

import tutte

from .graph import Converted, decline_if
from .paths import distance_rows

__all__ = [
    "betweenness_centrality",
    "closeness_centrality",
    "degree_centrality",
    "eigenvector_centrality",
    "hits",
    "in_degree_centrality",
    "katz_centrality",
    "out_degree_centrality",
    "pagerank",
]


@contextmanager
def _declining() -> Iterator[None]:
    """Declines what is past Tutte's limits, such as an edge of no length."""
    try:
        yield
    except (ValueError, OverflowError) as error:
        raise NotImplementedError(f"Tutte does not take this: {error}") from error


def pagerank(
    G: Converted,
    alpha: float = 0.85,
    personalization: dict[Any, float] | None = None,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: dict[Any, float] | None = None,
    weight: Hashable = "weight",
    dangling: dict[Any, float] | None = None,
) -> dict[Any, float]:
    decline_if(dangling is not None, "`dangling`")
    decline_if(not 0 < alpha < 1, "an alpha of 0 or 1")
    if not len(G):
        return {}
    jumps, start = (None if own is None else G.vector(own) for own in (personalization, nstart))
    if jumps is not None and not jumps.any():
        raise ZeroDivisionError
    if max_iter <= 0:
        raise nx.PowerIterationFailedConvergence(max_iter)
    with _declining():
        # NetworkX stops once a step changes the scores by under n × tol, and Tutte's bound is this multiple
        # of that change.
        found = tutte.pagerank(
            G.graph(weight),
            damping=alpha,
            tolerance=len(G) * tol * alpha / (1 - alpha),
            max_iterations=max_iter,
            personalization=jumps,
            warm_start=start,
            dtype=np.float64,
        )
    if found.status == "iteration_limit":
        raise nx.PowerIterationFailedConvergence(max_iter)
    return G.by_node(found.scores)


def _degree_centrality(G: Converted, kind: str) -> dict[Any, float]:
    if len(G) <= 1:
        return dict.fromkeys(G.nodes, 1)
    graph = G.graph()
    if kind == "total" and not G.is_directed():
        degrees = graph.out_degrees() + np.bincount(G.ends[0, G.ends[0] == G.ends[1]], minlength=len(G))
    else:
        degrees = (0 if kind == "in" else graph.out_degrees()) + (0 if kind == "out" else graph.in_degrees())
    return G.by_node(degrees * (1.0 / (len(G) - 1.0)))


def degree_centrality(G: Converted) -> dict[Any, float]:
    return _degree_centrality(G, "total")


def in_degree_centrality(G: Converted) -> dict[Any, float]:
    return _degree_centrality(G, "in")


def out_degree_centrality(G: Converted) -> dict[Any, float]:
    return _degree_centrality(G, "out")


def betweenness_centrality(
    G: Converted,
    k: int | None = None,
    normalized: bool = True,
    weight: Hashable = None,
    endpoints: bool = False,
    seed: Any = None,
) -> dict[Any, float]:
    decline_if(endpoints, "`endpoints`")
    decline_if(k is not None and k < 2, "fewer than two samples")
    if len(G) <= 2:
        return dict.fromkeys(G.nodes, 0.0)
    graph = G.graph(weight)
    # Sampling the places draws what NetworkX draws when it samples the nodes.
    sources = None if k is None or k == len(G) else seed.sample(range(len(G)), k)
    with _declining():
        scores = tutte.betweenness(graph, sources=sources).scores.astype(np.float64)
    pairs = (len(G) - 1) * (len(G) - 2) / (1 if G.is_directed() else 2)
    return G.by_node(scores if normalized else (scores * pairs).astype(np.float32))


def closeness_centrality(
    G: Converted, u: Hashable = None, distance: Hashable = None, wf_improved: bool = True
) -> Any:
    # `tutte.closeness` would round to float32, which NetworkX's `incremental_closeness_centrality` cannot
    # build on.
    graph, scores = G.graph(distance).transpose(), []
    for batch in distance_rows(graph, np.arange(len(G)) if u is None else np.array([G.number(u)])):
        is_reached = batch < np.inf
        others, totals = is_reached.sum(axis=1) - 1, batch.sum(axis=1, where=is_reached, dtype=np.float64)
        share = others / max(len(G) - 1, 1) if wf_improved else 1
        scores += (np.divide(others, totals, np.zeros(len(batch)), where=totals > 0) * share).tolist()
    return dict(zip(G.nodes, scores, strict=True)) if u is None else scores[0]


def _require_convergence(status: str, max_iter: int, usual: int) -> None:
    """Tutte's iterations are not NetworkX's, and go on to a far finer tolerance.

    So it cannot say what a low limit would do.
    """
    if max_iter <= 0 or status == "diverged":
        raise nx.PowerIterationFailedConvergence(max_iter)
    decline_if(max_iter < usual, "a max_iter below the default")
    decline_if(status != "converged", "a graph on which it converges so slowly")


def eigenvector_centrality(
    G: Converted,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: dict[Any, float] | None = None,
    weight: Hashable = None,
) -> dict[Any, float]:
    if not len(G):
        raise nx.NetworkXPointlessConcept("cannot compute centrality for the null graph")
    decline_if(nstart is not None, "`nstart`")
    graph = G.graph(weight)
    decline_if(
        G.is_directed() and tutte.strong_components(graph).count > 1, "a graph that is not strongly connected"
    )
    with _declining():
        found = tutte.eigenvector_centrality(graph)
    _require_convergence(found.status, max_iter, 100)
    return G.by_node(found.scores)


def katz_centrality(
    G: Converted,
    alpha: float = 0.1,
    beta: Any = 1.0,
    max_iter: int = 1000,
    tol: float = 1e-6,
    nstart: dict[Any, float] | None = None,
    normalized: bool = True,
    weight: Hashable = None,
) -> dict[Any, float]:
    decline_if(not (isinstance(beta, Real) and float(beta) > 0), "a beta other than one positive number")
    decline_if(not normalized or nstart is not None, "normalized=False, or `nstart`")
    if not len(G):
        return {}
    with _declining():
        found = tutte.katz_centrality(G.graph(weight), alpha)
    _require_convergence(found.status, max_iter, 1000)
    return G.by_node(found.scores)


def hits(
    G: Converted,
    max_iter: int = 100,
    tol: float = 1e-8,
    nstart: dict[Any, float] | None = None,
    normalized: bool = True,
) -> tuple[dict[Any, float], dict[Any, float]]:
    decline_if(not normalized or nstart is not None, "normalized=False, or `nstart`")
    if not len(G):
        return {}, {}
    decline_if(len(G) == 1 or not G.ends.size, "a graph without edges, or of one node")
    with _declining():
        found = tutte.hits(G.graph("weight"))
    _require_convergence(found.status, max_iter, 100)
    return G.by_node(found.hubs), G.by_node(found.authorities)
