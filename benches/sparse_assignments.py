"""The peers of the sparse assignments: SciPy's LAPJVsp and OR-Tools' cost scaling.

The inputs are those of `benches/src/workloads/sparse_assign.rs`, drawn from the same numbers.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
import scipy.spatial
from numpy.typing import NDArray
from solvers import median_seconds

ROW_BITS = {"tiny": 8, "small": 16, "full": 20}
SEED = 1
DEGREE = 16
NOISE = 0.5
RADIUS = 1.13

# A peer's name, its seconds and the total that it found.
Solved = tuple[str, float, float]


def random(seed: int, places: NDArray[Any]) -> NDArray[np.uint64]:
    """SplitMix64."""
    state = np.uint64(seed) + (places.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ (state >> np.uint64(shift))) * np.uint64(factor)
    return state ^ (state >> np.uint64(31))


def permutation(side: int) -> NDArray[np.intp]:
    return np.argsort(random(SEED + 1, np.arange(side)))


def planted(side: int) -> Any:
    drawn = (random(SEED, np.arange(side * DEGREE)) % np.uint64(side)).astype(np.int64)
    columns = np.column_stack([drawn.reshape(side, DEGREE), permutation(side)])
    places = np.unique(np.arange(side)[:, None] * side + columns)
    costs = (random(SEED + 2, places) % np.uint64(1_000_000)).astype(np.int32)
    return scipy.sparse.csr_array((costs, (places // side, places % side)), (side, side))


def gated(side: int) -> Any:
    def unit(stream: int) -> NDArray[np.float32]:
        words = random(SEED + stream, np.arange(2 * side)) >> np.uint64(40)
        return (words.astype(np.float32) / np.float32(1 << 24)).reshape(side, 2)

    points = unit(0) * np.sqrt(np.float32(side))
    copies = (points + NOISE * (2 * unit(2) - 1))[permutation(side)]
    near = scipy.spatial.KDTree(points).sparse_distance_matrix(
        scipy.spatial.KDTree(copies), RADIUS, output_type="ndarray"
    )
    return scipy.sparse.csr_array((near["v"].astype(np.float32), (near["i"], near["j"])), (side, side))


def timed(name: str, solve: Callable[[], float]) -> Solved:
    """Takes a single run if that is long."""
    started = time.perf_counter()
    total = solve()
    seconds = time.perf_counter() - started
    return name, seconds if seconds > 1 else median_seconds(solve, runs=3), total


def by_scipy(costs: Any) -> Solved:
    # It takes a stored zero for no pair.
    raised = costs.astype(np.float64)
    raised.data += 1

    def solve() -> float:
        pairs = scipy.sparse.csgraph.min_weight_full_bipartite_matching(raised)
        return float(costs[pairs].sum(dtype=np.float64))

    return timed("scipy", solve)


def by_ortools(costs: Any) -> Solved:
    from ortools.graph.python.linear_sum_assignment import SimpleLinearSumAssignment

    listed, solver = costs.tocoo(), SimpleLinearSumAssignment()
    solver.add_arcs_with_cost(listed.row, listed.col, listed.data)

    def solve() -> float:
        solver.solve()
        return float(solver.optimal_cost())

    return timed("OR-Tools", solve)


def sparse_peers(size: str) -> list[tuple[str, Any, list[Solved]]]:
    """Each workload, its costs and its peers. SciPy is too slow for the random one at full size."""
    whole, near = planted(1 << ROW_BITS[size]), gated(1 << ROW_BITS[size])
    peers = [by_ortools] if size == "full" else [by_ortools, by_scipy]
    return [
        ("assign-sparse1m", whole, [peer(whole) for peer in peers]),
        ("assign-gated", near, [by_scipy(near)]),
    ]
