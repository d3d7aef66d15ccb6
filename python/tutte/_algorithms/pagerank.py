"""PageRank: whole, for a few vertices, and for many sets of seeds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Unpack

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._arrays import FLOAT32, FLOAT64, Array, Input, alike
from .._call import BudgetOptions, Options, any_count, checked, count
from .._graph import Graph, GraphLike, start
from .._libraries import is_instance


@dataclass(frozen=True, eq=False)
class PageRank:
    """`scores` has each vertex's, and `error_bound` bounds their total (L1) distance to the exact ones.

    `status` is "converged", "iteration_limit", "precision_limit" or "time_limit". The bound is true in any
    case.
    """

    scores: Array
    error_bound: float
    iterations: int
    status: str


@dataclass(frozen=True, eq=False)
class LocalPageRank:
    """For each vertex that was asked for: its estimate in `scores`, and an interval from `low` to `high`."""

    scores: Array
    low: Array
    high: Array
    method: str
    status: str


@dataclass(frozen=True, eq=False)
class PageRankBatch:
    """`scores` is `[sets, vertices]`.

    With `top` it is `[sets, top]`, highest first, and `vertices` says whose they are.
    """

    scores: Array
    vertices: Array
    error_bounds: Array
    iterations: int
    status: str


def _per_vertex(graph: Graph, values: Any, what: str) -> Input | None:
    return None if values is None else Input.of(graph._by_vertex(values), what)


def pagerank(
    graph: GraphLike,
    *,
    damping: float = 0.85,
    tolerance: float = 1e-5,
    max_iterations: int = 100_000,
    iterations: int | None = None,
    personalization: Array | Mapping[Any, float] = None,
    warm_start: Array | Mapping[Any, float] = None,
    dtype: DTypeLike | None = None,
    **options: Unpack[Options],
) -> PageRank:
    """Scores each vertex by its share of a random walker's time.

    The walker follows an out-edge, chosen by weight, with the probability `damping`, and otherwise jumps: to
    any vertex alike, or in proportion to `personalization`, an array, or a dict or a Series by id. The call
    stops once the error bound is within `tolerance`, or after exactly `iterations`. `warm_start` is scores to
    start from. The scores are float32, or float64 if the tolerance needs that or `dtype` says so.

    >>> pagerank(Graph.from_edges([0, 1, 2], [2, 2, 0]), damping=0.5).scores.round(2)
    array([0.39, 0.17, 0.44], dtype=float32)
    """
    if dtype is not None and np.dtype(dtype) not in (FLOAT32, FLOAT64):
        raise TypeError(f"dtype is {dtype}, but must be float32 or float64")
    graph, call = start(graph, checked(options, Options))
    found = _core.pagerank(
        call.core,
        graph._resident,
        damping,
        tolerance,
        count(max_iterations, "max_iterations"),
        any_count(iterations, "iterations"),
        call.send(_per_vertex(graph, personalization, "the personalization")),
        call.send(_per_vertex(graph, warm_start, "the warm start")),
        None if dtype is None else np.dtype(dtype) == FLOAT64,
    )
    return PageRank(**call.answers(found))


def local_pagerank(
    graph: GraphLike,
    vertices: Any,
    *,
    relative_error: float = 0.1,
    confidence: float = 0.95,
    damping: float = 0.85,
    personalization: Array | Mapping[Any, float] = None,
    method: Literal["walks", "full"] | None = None,
    seed: int = 0,
    **options: Unpack[BudgetOptions],
) -> LocalPageRank:
    """Estimates the PageRank of a few `vertices` by random walks, or by the full solve where that is cheaper.

    Each interval holds the true score with the `confidence`, and each estimate is within the `relative_error`
    of it.
    """
    graph, call = start(graph, checked(options, BudgetOptions))
    found = _core.local_pagerank(
        call.core,
        graph._resident,
        call.send(graph._numbers(vertices, "the vertices")),
        relative_error,
        confidence,
        damping,
        call.send(_per_vertex(graph, personalization, "the personalization")),
        method,
        count(seed, "seed"),
    )
    return LocalPageRank(**call.answers(found))


def pagerank_batch(
    graph: GraphLike,
    seeds: Iterable[Any],
    *,
    top: int | None = None,
    damping: float = 0.85,
    tolerance: float = 1e-5,
    max_iterations: int = 100_000,
    **options: Unpack[BudgetOptions],
) -> PageRankBatch:
    """Personalised PageRank for many sets of `seeds`.

    Each set is a vertex, a list of them, or a dict of their weights.

    >>> pagerank_batch(Graph.from_edges([0, 1, 2], [1, 2, 0]), [0, [2]], top=2).vertices
    array([[0, 1],
           [2, 0]])
    """
    if isinstance(seeds, Mapping | str):
        raise TypeError("seeds must be a list of sets; for one, write [seeds]")
    graph, call = start(graph, checked(options, BudgetOptions))
    sets: list[int] = []
    vertices: list[Any] = []
    weights: list[float] = []
    for number, own in enumerate(seeds.tolist() if hasattr(seeds, "tolist") else seeds):
        if is_instance(own, "pandas", "Series"):
            raise TypeError(
                f"seed set {number} is a Series, which may list vertices or weigh them; "
                "pass its .tolist() or its .to_dict()"
            )
        own = own.tolist() if hasattr(own, "tolist") else own
        listed = list(own) if isinstance(own, Iterable) and not isinstance(own, str) else [own]
        if not listed:
            raise ValueError(f"seed set {number} is empty")
        sets += [number] * len(listed)
        vertices += listed
        weights += own.values() if isinstance(own, Mapping) else [1.0] * len(listed)
    pairs = alike("the seeds", Input.of_indices(sets, "the sets"), graph._numbers(vertices, "the seeds"))
    given = Input.of(weights, "the seeds' weights")
    found = _core.pagerank_batch(
        call.core,
        graph._resident,
        call.send(pairs),
        call.send(given if call.device.has_f64 else given.as_type(FLOAT32)),
        any_count(top, "top"),
        damping,
        tolerance,
        count(max_iterations, "max_iterations"),
    )
    fields = call.answers(found)
    return PageRankBatch(**fields | {"vertices": graph._named_vertices(fields["vertices"])})
