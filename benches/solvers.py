"""The peers that solve what Tutte solves, each as a call that `peers.py` can time."""

import contextlib
import multiprocessing
import statistics
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.optimize
import scipy.sparse
import scipy.sparse.csgraph
from numpy.typing import NDArray

DAMPING = 0.85
ITERATIONS = 20
RUNS = 5
KNAPSACK_SOLVERS = [
    "DYNAMIC_PROGRAMMING",
    "DIVIDE_AND_CONQUER",
    "MULTIDIMENSION_BRANCH_AND_BOUND",
    "MULTIDIMENSION_CP_SAT",
    "MULTIDIMENSION_SCIP_MIP",
]
KNAPSACK_SECONDS = 6

Scores = NDArray[np.float32]
Ranker = Callable[[], Any]


def median_seconds(task: Callable[[], object], runs: int = RUNS) -> float:
    task()
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        task()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def transition(edges: NDArray[np.uint32], vertices: int, weighted: bool) -> tuple[Any, Scores]:
    """The matrix that pulls rank over in-edges, and a 1 for each vertex with no way out."""
    sources, targets = edges[:, 0].astype(np.int32), edges[:, 1].astype(np.int32)
    weights = edges[:, 2].astype(np.float32) if weighted else np.ones(len(edges), np.float32)
    out = np.bincount(sources, weights, vertices).astype(np.float32)
    matrix = scipy.sparse.csr_matrix((weights / out[sources], (targets, sources)), (vertices, vertices))
    return matrix, (out == 0).astype(np.float32)


def scipy_ranker(matrix: Any, dangling: Scores, iterations: int = ITERATIONS) -> Ranker:
    """Only the products are asked of this peer's time; `scores` does whole iterations."""
    start = np.full(len(dangling), 1 / len(dangling), np.float32)
    return lambda: [matrix @ start for _ in range(iterations)]


def scores(matrix: Any, dangling: Scores) -> Scores:
    ranks = np.full(len(dangling), 1 / len(dangling), np.float32)
    for _ in range(ITERATIONS):
        jumping = 1 - DAMPING + DAMPING * float(ranks.astype(np.float64) @ dangling)
        ranks = DAMPING * (matrix @ ranks) + np.float32(jumping / len(ranks))
    return ranks


def torch_ranker(matrix: Any, dangling: Scores) -> Ranker:
    """A cuSPARSE product with 32-bit indices, and no look by the host until the end."""
    import torch

    warnings.filterwarnings("ignore", "Sparse")
    parts = [torch.from_numpy(part).cuda() for part in (matrix.indptr, matrix.indices, matrix.data)]
    pull = torch.sparse_csr_tensor(*parts, size=matrix.shape)
    no_way_out, vertices = torch.from_numpy(dangling).cuda(), len(dangling)

    def rank() -> Any:
        ranks = torch.full((vertices,), 1 / vertices, device="cuda")
        for _ in range(ITERATIONS):
            jump = (1 - DAMPING + DAMPING * torch.dot(ranks, no_way_out)) / vertices
            ranks = torch.add(jump, torch.mv(pull, ranks), alpha=DAMPING)
        torch.cuda.synchronize()
        return ranks

    return rank


def torch_upload_seconds(mebibytes: int) -> float:
    import torch

    values = torch.arange(mebibytes << 18, dtype=torch.int32)
    return median_seconds(lambda: (values.cuda(), torch.cuda.synchronize()))


def dijkstra_seconds(path: Path) -> float:
    """From the first vertex that has an edge, as `tutte bench` does."""
    edges = np.load(path)
    matrix = scipy.sparse.csr_matrix((edges[:, 2].astype(np.float64), (edges[:, 0], edges[:, 1])))
    return median_seconds(lambda: scipy.sparse.csgraph.dijkstra(matrix, indices=int(edges[0, 0])))


def scipy_assignment(costs: NDArray[Any]) -> tuple[float, list[float]]:
    """The seconds, of one run if that is long, and each problem's total."""
    started = time.perf_counter()
    pairs = [scipy.optimize.linear_sum_assignment(matrix) for matrix in costs]
    seconds = time.perf_counter() - started
    if seconds < 1:
        seconds = median_seconds(lambda: [scipy.optimize.linear_sum_assignment(one) for one in costs], runs=3)
    return seconds, [
        float(matrix[own].sum(dtype=np.float64)) for matrix, own in zip(costs, pairs, strict=True)
    ]


def torch_assignment(costs: NDArray[Any]) -> tuple[float, list[float]]:
    import torch
    from torch_linear_assignment import batch_linear_assignment

    warnings.filterwarnings(
        "error", module="torch_linear_assignment"
    )  # It warns if it falls back to the CPU.
    on_card = torch.from_numpy(costs).cuda()
    seconds = median_seconds(lambda: (batch_linear_assignment(on_card), torch.cuda.synchronize()), runs=21)
    columns = batch_linear_assignment(on_card)
    paid = on_card.gather(2, columns.clamp(min=0).unsqueeze(2)).squeeze(2).double()
    return seconds, (paid * (columns >= 0)).sum(1).tolist()


def as_igraph(path: Path, scale: int) -> Any:
    import igraph

    edges = np.load(path)[:, :2].astype(np.int64)
    return igraph.Graph(1 << scale, edges[edges[:, 0] < edges[:, 1]])


def igraph_triangles(graph: Any) -> int:
    """Its fastest count: a third of the closed pairs of edges, which lists nothing."""
    degrees = np.array(graph.degree())
    return round(float(graph.transitivity_undirected() * (degrees * (degrees - 1) // 2).sum() / 3))


def igraph_mappings(graph: Any, labels: list[int], query: Any) -> int:
    pattern = type(graph)(len(query["labels"]), query["edges"])
    return int(graph.count_subisomorphisms_vf2(pattern, color1=labels, color2=query["labels"]))


def read_knapsack(path: Path) -> tuple[str, list[int], list[int], int]:
    """The format, the profits, the weights and the capacity of one of Pisinger's or Jooken's files."""
    first, *rows = [[int(word) for word in line.split()] for line in path.read_text().strip().splitlines()]
    profits, weights = ([row[column] for row in rows[: first[0]]] for column in (-2, -1))
    return (
        ("pisinger", profits, weights, first[1]) if first[1:] else ("jooken", profits, weights, rows[-1][0])
    )


def ortools_knapsack(solver: str, path: Path) -> tuple[float, int | None]:
    """The seconds, of one run if that is long, and the profit if it is proven to be the best."""
    from ortools.algorithms.python import knapsack_solver

    _, profits, weights, capacity = read_knapsack(path)

    def solve() -> int | None:
        kind = getattr(knapsack_solver.SolverType, f"KNAPSACK_{solver}_SOLVER")
        peer = knapsack_solver.KnapsackSolver(kind, "")
        peer.init(profits, [weights], [capacity])
        profit = int(peer.solve())
        return profit if peer.is_solution_optimal() else None

    started = time.perf_counter()
    profit = solve()
    seconds = time.perf_counter() - started
    return median_seconds(solve) if seconds < 0.3 else seconds, profit


def best_of_ortools(path: Path, optimum: int) -> tuple[float, str]:
    """The fastest solver that proves the optimum. Each has its own process, as some heed no time limit."""
    solved = []
    for solver in KNAPSACK_SOLVERS:
        with multiprocessing.Pool(1) as pool, contextlib.suppress(multiprocessing.TimeoutError):
            seconds, profit = pool.apply_async(ortools_knapsack, (solver, path)).get(KNAPSACK_SECONDS)
            if profit == optimum:
                solved.append((seconds, f"OR-Tools {solver}"))
            elif profit is not None and profit > optimum:
                raise SystemExit(f"{solver} finds {profit} and Tutte {optimum} for {path}")
            elif profit is not None:
                print(f"{solver} stops at {profit}, short of {optimum}, after {seconds:.3f} s")
    if not solved:
        raise SystemExit(f"no solver of OR-Tools proves {optimum} within {KNAPSACK_SECONDS} s for {path}")
    return min(solved)


def read_with_pandas(path: Path) -> Any:
    table = pd.read_csv(path, sep=" ", header=None, dtype={0: np.int32, 1: np.int32, 2: np.float32})
    return scipy.sparse.csr_matrix((table[2].to_numpy(), (table[0].to_numpy(), table[1].to_numpy())))
