"""Distances, routes and distance matrices."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, TypeAlias, Unpack

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._arrays import Array, Input, alike
from .._call import BudgetOptions, Call, Options, checked
from .._graph import Graph, GraphLike, start
from .._grid import Grid
from .._readers import Positions

RouteMethod: TypeAlias = Literal["batched", "whole_device"]


@dataclass(frozen=True, eq=False)
class Distances:
    """Each vertex's distance, and if they were asked for, its neighbour toward its source.

    An unreached vertex has infinity. It has the predecessor -1, as a source has; where that could be an id,
    None.
    """

    distances: Array
    predecessors: Array
    status: str


@dataclass(frozen=True, eq=False)
class SignedDistances:
    """As `Distances`, or else the vertices of a `negative_cycle`, in order. What there is not is None."""

    distances: Array
    predecessors: Array
    negative_cycle: Array
    status: str


@dataclass(frozen=True, eq=False)
class Route:
    """The `cost`, and the `path` from the start to the goal. With no route they are infinite and empty."""

    cost: float
    path: Array
    status: str


@dataclass(frozen=True, eq=False)
class Routes:
    """Each pair's cost, and its path in `vertices[offsets[i]:offsets[i + 1]]`.

    `finished` counts the pairs that were searched.
    """

    costs: Array
    offsets: Array
    vertices: Array
    finished: int
    status: str

    def paths(self) -> list[Array]:
        """Each pair's path, which is empty if it has no route."""
        if self.offsets is None:
            raise ValueError("the call was made with paths=False")
        return [self.vertices[first:end] for first, end in pairwise(self.offsets.tolist())]


@dataclass(frozen=True, eq=False)
class DistanceMatrix:
    """`[sources, targets]` distances. `searched` counts the leading rows and columns that are complete."""

    distances: Array
    searched: tuple[int, int]
    status: str


def _limit(max_distance: float | None) -> float | None:
    if max_distance is not None and not max_distance >= 0:
        raise ValueError(f"max_distance is {max_distance}, but must be 0 or more")
    return max_distance


def _type_name(dtype: DTypeLike | None) -> str | None:
    if dtype is None:
        return None
    return str(dtype).removeprefix("torch.") if str(dtype).startswith("torch.") else np.dtype(dtype).name


def _start(network: GraphLike | Grid, options: Mapping[str, Any], searches: Any) -> tuple[Graph | Grid, Call]:
    if isinstance(network, Grid):
        return network, network._call(options)
    listed = None if searches is None else int(np.prod(np.shape(searches)))
    return start(network, options, lambda vertices, edges: ("searching", [edges, listed or vertices]))


def distances(
    graph: GraphLike,
    sources: Any,
    *,
    max_distance: float | None = None,
    reversed: bool = False,
    predecessors: bool = False,
    method: Literal["near_far", "mask"] | None = None,
    dtype: DTypeLike | None = None,
    **options: Unpack[Options],
) -> Distances:
    """Gives each vertex's distance from the nearest of the `sources`, which may be one vertex.

    Without weights each edge counts 1. `reversed` follows the edges backwards. Distances have the type of
    float weights. Whole weights are added exactly and given as floats, or with `dtype="int64"` as that, in
    which the greatest value means unreached.

    >>> distances(Graph.from_edges([0, 1, 0], [1, 2, 2], [1, 2, 5], vertex_count=4), 0).distances
    array([ 0.,  1.,  3., inf])
    """
    graph, call = start(graph, checked(options, Options))
    starts, limit = call.send(graph._numbers(sources, "the sources")), _limit(max_distance)
    found = _core.distances(
        call.core, graph._resident, starts, limit, reversed, predecessors, method, _type_name(dtype)
    )
    fields = call.answers(found)
    return Distances(**fields | {"predecessors": graph._named_vertices(fields["predecessors"])})


def signed_distances(
    graph: GraphLike, sources: Any, *, dtype: DTypeLike | None = None, **options: Unpack[BudgetOptions]
) -> SignedDistances:
    """As `distances`, where weights may be negative.

    A negative cycle that the sources reach is the answer instead.
    """
    graph, call = start(graph, checked(options, BudgetOptions))
    starts = call.send(graph._numbers(sources, "the sources"))
    fields = call.answers(_core.signed_distances(call.core, graph._resident, starts, _type_name(dtype)))
    named = {name: graph._named_vertices(fields[name]) for name in ("predecessors", "negative_cycle")}
    return SignedDistances(**fields | named)


def routes(
    network: GraphLike | Grid,
    starts: Any,
    goals: Any,
    *,
    paths: bool = True,
    max_distance: float | None = None,
    coordinates: Array = None,
    lon_lat: bool = False,
    estimates: Array = None,
    method: RouteMethod | None = None,
    dtype: DTypeLike | None = None,
    **options: Unpack[BudgetOptions],
) -> Routes:
    """Finds the shortest route from each of the `starts` to its goal, by A*, on a graph or a `Grid`.

    On a graph, `[vertices, 2]` `coordinates` guide the search; with `lon_lat` they are degrees. The answer of
    `read_coordinates` gives both. They are safe in any unit. Your own `estimates`, `[vertices]` or
    `[pairs, vertices]`, must never exceed the true distance to the goal. `dtype` is as in `distances`.
    """
    if coordinates is not None and estimates is not None:
        raise ValueError("pass coordinates or estimates, not both")
    if isinstance(coordinates, Positions):
        coordinates, lon_lat = coordinates.coordinates, coordinates.lon_lat or lon_lat
    network, call = _start(network, checked(options, BudgetOptions), starts)
    found = _core.routes(
        call.core,
        network._resident,
        call.send(
            alike(
                "the starts and the goals",
                network._numbers(starts, "the starts"),
                network._numbers(goals, "the goals"),
            )
        ),
        paths,
        _limit(max_distance),
        None if coordinates is None else call.send(Input.of(coordinates, "the coordinates")),
        lon_lat,
        None if estimates is None else call.send(Input.of(estimates, "the estimates")),
        method,
        _type_name(dtype),
    )
    fields = call.answers(found)
    return Routes(**fields | {"vertices": network._named_vertices(fields["vertices"])})


def route(
    network: GraphLike | Grid,
    start: Any,
    goal: Any,
    *,
    max_distance: float | None = None,
    coordinates: Array = None,
    lon_lat: bool = False,
    estimates: Array = None,
    dtype: DTypeLike | None = None,
    **options: Unpack[BudgetOptions],
) -> Route:
    """Finds the shortest route for one pair, as `routes` does.

    >>> route(Grid([[1, 9, 1], [1, 2, 1]]), (0, 0), (0, 2)).path.tolist()
    [[0, 0], [1, 0], [1, 1], [1, 2], [0, 2]]
    """
    guides: dict[str, Any] = {"coordinates": coordinates, "lon_lat": lon_lat, "estimates": estimates}
    found = routes(network, start, goal, max_distance=max_distance, dtype=dtype, **guides, **options)
    if len(found.costs) != 1:
        raise ValueError("route takes one start and one goal; for several, use routes")
    return Route(found.costs[0].item(), found.vertices, found.status)


def distance_matrix(
    network: GraphLike | Grid,
    sources: Any = None,
    targets: Any = None,
    *,
    max_distance: float | None = None,
    method: RouteMethod | None = None,
    dtype: DTypeLike | None = None,
    **options: Unpack[BudgetOptions],
) -> DistanceMatrix:
    """Gives the distance from each of the `sources` to each of the `targets`.

    On a graph, either is by default all vertices. The answer can be the costs of `assign` or `transport` as
    it is. `dtype` is as in `distances`.
    """
    network, call = _start(network, checked(options, BudgetOptions), sources)

    def numbers(listed: Any, what: str) -> Input:
        if listed is not None:
            return network._numbers(listed, what)
        if isinstance(network, Grid):
            raise TypeError(f"on a grid, {what} must be listed")
        return Input.of(np.arange(network.vertex_count, dtype=np.int32), what)

    ends = call.send((numbers(sources, "the sources"), numbers(targets, "the targets")))
    found = _core.distance_matrix(
        call.core, network._resident, ends[0], ends[1], _limit(max_distance), method, _type_name(dtype)
    )
    return DistanceMatrix(**call.answers(found))
