"""The peers of transport: OR-Tools' min-cost flow for the depots, and POT's network simplex for masses.

The inputs are those of `benches/src/workloads/transport.rs`, drawn from the same numbers.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sparse_assignments import SEED, Solved, random, timed

# At each size: the customers, the side of one problem, and the problems of a batch and their side.
SIZES = {"tiny": (400, 40, 2, 16), "small": (20_000, 1024, 128, 128), "full": (200_000, 4096, 256, 128)}
DEPOTS = 50
ROOM = 105
# OR-Tools takes only whole costs, so it gets the distances in these units.
UNIT = 1e-7


@dataclass
class Problems:
    """A batch: each field has the problems as its first axis."""

    costs: NDArray[Any]
    supply: NDArray[Any]
    demand: NDArray[Any]


def uniform(stream: int, *shape: int) -> NDArray[np.float32]:
    words = random(SEED + stream, np.arange(math.prod(shape))) >> np.uint64(40)
    return (words.astype(np.float32) / np.float32(1 << 24)).reshape(shape)


def squared_distances(problems: int, rows: int, columns: int) -> NDArray[np.float32]:
    apart = uniform(0, problems, rows, 1, 2) - uniform(1, problems, 1, columns, 2)
    return np.asarray(np.square(apart).sum(axis=3))


def masses(problems: int, side: int) -> Problems:
    supply, demand = (uniform(stream, problems, side).astype(np.float64) for stream in (2, 3))
    supply, demand = (drawn / drawn.sum(axis=1, keepdims=True) for drawn in (supply, demand))
    return Problems(squared_distances(problems, side, side), supply, demand)


def by_pot(batch: Problems) -> Solved:
    import ot

    problems = list(zip(batch.supply, batch.demand, batch.costs.astype(np.float64), strict=True))
    return timed("POT", lambda: sum(ot.emd(*one, numItermax=10**9, log=True)[1]["cost"] for one in problems))


def by_ortools(batch: Problems) -> Solved:
    from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

    costs, solver = np.rint(batch.costs[0] / UNIT).astype(np.int64), SimpleMinCostFlow()
    rows, columns = np.indices(costs.shape).reshape(2, -1)
    solver.add_arcs_with_capacity_and_unit_cost(
        rows, len(costs) + columns, batch.supply[0, rows], costs.ravel()
    )
    solver.set_nodes_supplies(
        np.arange(sum(costs.shape)), np.concatenate([batch.supply[0], -batch.demand[0]])
    )

    def solve() -> float:
        solver.solve_max_flow_with_min_cost()
        return float(solver.optimal_cost()) * UNIT

    return timed("OR-Tools", solve)


def transport_peers(size: str) -> Iterator[tuple[str, Problems, Solved]]:
    customers, side, problems, batch_side = SIZES[size]
    room = np.full((1, DEPOTS), -(-customers * ROOM // (100 * DEPOTS)))
    depots = Problems(
        np.sqrt(squared_distances(1, customers, DEPOTS)), np.ones((1, customers), np.int64), room
    )
    yield "transport-depots", depots, by_ortools(depots)
    for workload, batch in (("4096", masses(1, side)), ("256x128", masses(problems, batch_side))):
        yield f"transport-{workload}", batch, by_pot(batch)
