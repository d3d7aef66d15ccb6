#!/usr/bin/env python3
"""Time whole calls of the Python package beside their peers, and print the table of docs/figures.md.

The rows for CUDA need a card, and the packages of requirements-gpu.txt.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy.optimize
import scipy.sparse
from figures import milliseconds, table

import tutte
import tutte.scipy

Row = tuple[str, str, float | None, float]


def median_seconds(solve: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    """The first input only warms up. Small inputs must differ, or the processor learns a peer's branches."""
    times = []
    for given in inputs:
        started = time.perf_counter()
        solve(given)
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def host_assignments(sides: Sequence[int]) -> Iterator[Row]:
    os.environ["TUTTE_DEVICE"] = "cpu"
    solvers = scipy.optimize.linear_sum_assignment, tutte.scipy.linear_sum_assignment
    for side in sides:
        matrices = list(np.random.default_rng(1).random((max(8, min(3000, 10**7 // side**2)), side, side)))
        if not np.array_equal(solvers[0](matrices[0]), solvers[1](matrices[0])):
            raise SystemExit(f"SciPy's matching of {side} × {side} is not Tutte's")
        # They take turns, since a shared host's speed drifts.
        rounds = [
            [median_seconds(solve, matrices) for solve in solvers] for _ in range(9 if side < 1000 else 1)
        ]
        theirs, ours = map(statistics.median, zip(*rounds, strict=True))
        yield f"`linear_sum_assignment`, {side:,} × {side:,}, on the CPU", "SciPy", theirs, ours
    del os.environ["TUTTE_DEVICE"]


def card_assignments() -> Iterator[Row]:
    import torch
    from torch_linear_assignment import batch_linear_assignment

    def finished(solve: Callable[[Any], Any]) -> Callable[[Any], Any]:
        def call(costs: Any) -> Any:
            columns = solve(costs)
            torch.cuda.synchronize()
            return columns

        return call

    solvers = finished(batch_linear_assignment), finished(lambda costs: tutte.assign(costs).column_of_row)
    for name, shape in (("208x300", (208, 300, 300)), ("96x900x50", (96, 900, 50))):
        costs = torch.rand(shape, generator=torch.Generator().manual_seed(1)).cuda()
        paid = [
            (costs.gather(2, own.clamp(min=0)[..., None])[..., 0] * (own >= 0)).sum(1)
            for own in (solve(costs) for solve in solvers)
        ]
        if not torch.allclose(paid[0], paid[1]):
            raise SystemExit(f"the peer's totals are not Tutte's for {name}")
        theirs, ours = (median_seconds(solve, [costs] * 200) for solve in solvers)
        yield f"`assign-{name}`, from a CUDA tensor to one", "torch-linear-assignment", theirs, ours


def ranking(command: str, scale: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.npy"
        words = [command, "generate", "rmat", "--scale", str(scale), "--output", str(path)]
        subprocess.run(words, stdout=subprocess.DEVNULL, check=True)
        sources, targets, weights = np.load(path).astype(np.int32).T
    matrix = scipy.sparse.csr_array((weights.astype(np.float64), (sources, targets)), (1 << scale,) * 2)
    if tutte.pagerank(matrix).status != "converged":
        raise SystemExit("PageRank did not converge")
    device = tutte.Graph(matrix).device
    yield (
        f"`pagerank` of `rmat{scale}` as a SciPy matrix of f64, on `{device}`",
        "",
        None,
        median_seconds(tutte.pagerank, [matrix] * 6),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--bin", default="target/release/tutte", help="the tutte command, which makes the graph"
    )
    parser.add_argument(
        "--size", choices=["tiny", "small", "full"], default="small", help="full needs a CUDA card"
    )
    arguments = parser.parse_args()

    rows = list(host_assignments([30] if arguments.size == "tiny" else [30, 200, 2000]))
    rows += card_assignments() if arguments.size == "full" else []
    rows += ranking(arguments.bin, {"tiny": 10, "small": 19, "full": 22}[arguments.size])
    cells = (
        [call, peer, milliseconds(theirs), milliseconds(ours), f"{ours / theirs:.2f}" if theirs else ""]
        for call, peer, theirs, ours in rows
    )
    print(table(["Call", "Peer", "Its time", "Tutte", "Ratio"], cells))


if __name__ == "__main__":
    main()
