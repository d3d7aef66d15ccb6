#!/usr/bin/env python3
"""Time Tutte and its peers on the same inputs, in the same run.

On the CPU the peers are NumPy, scipy, pandas, pyarrow, igraph, OR-Tools, POT and Polars. On a GPU they are
PyTorch's operators and copies, and through it cuSPARSE and torch-linear-assignment. Those in Rust are timed
by `tutte-peers`, beside the command. A peer's PageRank scores, totals, counts and profits are compared with
Tutte's before its time is reported.
"""

import argparse
import itertools
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from analyses import analysis_peers
from joins import join_peers
from operators import product_peers, vector_peers
from readers import reading_peers
from solvers import (
    ITERATIONS,
    RUNS,
    Ranker,
    Scores,
    as_igraph,
    best_of_ortools,
    dijkstra_seconds,
    igraph_mappings,
    igraph_triangles,
    median_seconds,
    read_knapsack,
    read_with_pandas,
    scipy_assignment,
    scipy_ranker,
    scores,
    torch_assignment,
    torch_ranker,
    torch_upload_seconds,
    transition,
)
from sparse_assignments import sparse_peers
from transports import transport_peers

# What `tutte bench` uses at each size: R-MAT scales to solve and to read, MiB to upload, a grid's side.
SIZES = {"tiny": (10, 10, 1, 32), "small": (19, 17, 64, 1024), "full": (22, 20, 512, 4096)}
TRIANGLE_SCALES = {"tiny": 10, "small": 17, "full": 20}
FILE_SCALES = {"tiny": 10, "small": 18, "full": 22}
JOIN_BITS = {"tiny": 16, "small": 22, "full": 26}
SMALL_FILE = Path(__file__).resolve().parent.parent / "examples/data/imports.csv"
# The assignment workloads: problems, rows and columns of a batch; or a kind, and its small and full side.
BATCHES = {
    "208x300": (208, 300, 300),
    "4096x128": (4096, 128, 128),
    "16384x32": (16384, 32, 32),
    "256x512": (256, 512, 512),
    "96x900x50": (96, 900, 50),
}
SINGLES = {
    "uniform4096": ("whole", 2048, 4096),
    "uniform16384": ("whole", 4096, 16384),
    "euclid4096": ("euclidean", 2048, 4096),
    "lowrank2048": ("low-rank", 1024, 2048),
    "product1024": ("product", 512, 1024),
    "apart4096": ("apart", 1024, 4096),
    "equal4096": ("equal", 4096, 4096),
}


@dataclass
class Row:
    workload: str
    device: str
    seconds: float
    peer: str | None
    peer_seconds: float | None


class Comparison:
    def __init__(self, tutte: str, devices: list[str], size: str, folder: Path) -> None:
        self.tutte, self.devices, self.size, self.folder = tutte, devices, size, folder
        self.on_gpu = devices != ["cpu"]
        self.report: dict[str, Any] = {}

    def keep(self, report: Any, peer: str | None, peer_seconds: float | None) -> None:
        """Add one of Tutte's reports to the whole, in which the peers are the first device."""
        if not self.report:
            peers = {"id": "peer", "name": "the peers, timed in the same run"}
            self.report = report | {"device": "all", "devices": [peers], "results": []}
        (device,), (result,), results = report["devices"], report["results"], self.report["results"]
        if all(known["id"] != device["id"] for known in self.report["devices"]):
            self.report["devices"].append(device)
        if peer and all(known["workload"] != result["workload"] for known in results):
            same = {name: result[name] for name in ("workload", "input", "unit", "checked")}
            results.append(same | {"device": "peer", "peer": peer, "seconds": peer_seconds})
        results.append(result)

    def call(self, *words: object) -> Any:
        done = subprocess.run([self.tutte, *map(str, words), "--json"], stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout)

    def rmat(self, scale: int, extension: str) -> Path:
        path = self.folder / f"rmat{scale}.{extension}"
        if not path.exists():
            self.call("generate", "rmat", "--scale", scale, "--output", path)
        return path

    def rows(self, workload: str, peer: str | None, peer_seconds: float | None) -> Iterator[Row]:
        for device in self.devices:
            words = [self.tutte, "bench", workload, "--size", self.size, "--device", device, "--json"]
            done = subprocess.run([*words, "--runs", str(RUNS)], stdout=subprocess.PIPE)
            report = json.loads(done.stdout)
            if report["skipped"]:
                print(f"{workload:26} {report['device']:7} skipped: {report['skipped'][0]['reason']}")
                continue
            done.check_returncode()
            self.keep(report, peer, peer_seconds)
            yield Row(workload, report["device"], report["results"][0]["seconds"], peer, peer_seconds)

    def alone(self, *workloads: str) -> Iterator[Row]:
        """Those for which no package has a peer."""
        for workload in workloads:
            yield from self.rows(workload, None, None)

    def local(self) -> Iterator[Row]:
        return self.alone("local-pagerank-rmat24", "local-pagerank-directed24")

    def multi(self) -> Iterator[Row]:
        return self.alone("multi-assign-500x500")

    def ranker(self, scale: int, weighted: bool) -> tuple[Ranker, Callable[[], Scores]]:
        """The peer's timed loop on an R-MAT graph, and a way to get its scores."""
        matrix, dangling = transition(np.load(self.rmat(scale, "npy")), 1 << scale, weighted)
        if not self.on_gpu:
            return scipy_ranker(matrix, dangling), lambda: scores(matrix, dangling)
        rank = torch_ranker(matrix, dangling)
        return rank, lambda: rank().cpu().numpy()

    def require_agreement(self, weighted: bool) -> None:
        """Make sure, on a graph that is quick to write as text, that both solve the same problem."""
        scale, answer = 14, self.folder / "scores.npy"
        theirs = self.ranker(scale, weighted)[1]()
        flags = ["--iterations", ITERATIONS, "--top", 0, "--output", answer] + ["--unweighted"] * (
            not weighted
        )
        for device in self.devices:
            self.call("pagerank", self.rmat(scale, "mtx"), *flags, "--device", device)
            if not (apart := np.abs(np.load(answer) - theirs).sum()) < 1e-5:
                raise SystemExit(f"the peer's scores are {apart} from Tutte's on {device}")

    def assignment(self, name: str, kind: str, shape: tuple[int, int, int]) -> Iterator[Row]:
        path, sides = (
            self.folder / "costs.npy",
            zip(("--problems", "--rows", "--columns"), shape, strict=True),
        )
        self.call(
            "generate", "costs", "--kind", kind, *(word for side in sides for word in side), "--output", path
        )
        by_torch = self.on_gpu and shape[0] > 1
        seconds, theirs = (torch_assignment if by_torch else scipy_assignment)(np.load(path))
        ours = [one["cost"] for one in self.call("assign", path, "--device", self.devices[0])["problems"]]
        if not np.allclose(ours, theirs, rtol=1e-5):
            raise SystemExit(f"the peer's totals are not Tutte's for {name}")
        yield from self.rows(f"assign-{name}", "torch-linear-assignment" if by_torch else "scipy", seconds)

    def assignments(self) -> Iterator[Row]:
        for name, (problems, rows, columns) in BATCHES.items():
            shapes = {"tiny": (2, rows // 8, columns // 8), "small": (problems // 2, rows, columns)}
            yield from self.assignment(name, "uniform", shapes.get(self.size, (problems, rows, columns)))
        for name, (kind, small, full) in SINGLES.items():
            side = {"tiny": 24, "small": small}.get(self.size, full)
            yield from self.assignment(name, kind, (1, side, side))

    def calls(self) -> Iterator[Row]:
        """What is paid for each call: a small assignment from the host, and preparing a graph."""
        path = self.folder / "costs.npy"
        self.call("generate", "costs", "--problems", 200, "--rows", 30, "--columns", 30, "--output", path)
        yield from self.rows("assign-30x30", "scipy", scipy_assignment(np.load(path))[0] / 200)
        scale = 10 if self.size == "tiny" else 17
        products = scipy_ranker(*transition(np.load(self.rmat(scale, "npy")), 1 << scale, True), 100)
        yield from self.rows("pagerank-cold-rmat17", "100 products by scipy", median_seconds(products))

    def sparse(self) -> Iterator[Row]:
        path = self.folder / "costs.npz"
        for workload, costs, peers in sparse_peers(self.size):
            scipy.sparse.save_npz(path, costs, compressed=False)
            ours = self.call("assign", path, "--device", self.devices[0])["cost"]
            if not np.allclose(ours, [total for _, _, total in peers], rtol=1e-6):
                raise SystemExit(f"the peers' totals are not Tutte's for {workload}")
            peer, seconds, _ = min(peers, key=lambda solved: solved[1])
            yield from self.rows(workload, peer, seconds)

    def best(self) -> Iterator[Row]:
        """The peer only solves the one problem 200 times. Its total must be the first of Tutte's."""
        path, side = self.folder / "costs.npy", 12 if self.size == "tiny" else 100
        self.call(
            "generate", "costs", "--kind", "uniform", "--rows", side, "--columns", side, "--output", path
        )
        seconds, theirs = scipy_assignment(np.load(path).reshape(1, side, side).repeat(200, axis=0))
        answer = self.call("assign", path, "--best", 200, "--device", self.devices[0])
        if not np.isclose(answer.get("problems", [answer])[0]["solutions"][0]["cost"], theirs[0], rtol=1e-5):
            raise SystemExit("the peer's total is not Tutte's for assign-best200")
        yield from self.rows("assign-best200", "200 solves by scipy", seconds)

    def transport(self) -> Iterator[Row]:
        costs, supply, demand = paths = [
            self.folder / f"{name}.npy" for name in ("costs", "supply", "demand")
        ]
        for workload, batch, (peer, seconds, theirs) in transport_peers(self.size):
            for path, array in zip(paths, (batch.costs, batch.supply, batch.demand), strict=True):
                np.save(path, array)
            flags = ("--supply", supply, "--demand", demand, "--device", self.devices[0])
            ours = sum(one["cost"] for one in self.call("transport", costs, *flags)["problems"])
            if not np.isclose(ours, theirs, rtol=1e-6):
                raise SystemExit(f"the peer's total is not Tutte's for {workload}")
            yield from self.rows(workload, peer, seconds)

    def ask_peers(self, job: str) -> Any:
        peers = Path(shutil.which(self.tutte) or self.tutte).with_name("tutte-peers")
        return json.loads(subprocess.check_output([peers, job, self.size]))

    def routes(self) -> Iterator[Row]:
        yield from self.rows("routes-maze", "pathfinding A*, all cores", self.ask_peers("routes-maze"))

    def require_count(self, theirs: int, scale: int, *flags: object) -> None:
        graph = self.rmat(scale, "mtx")
        ours = self.call("match", graph, "--undirected", *flags, "--device", self.devices[0])["count"]
        if ours != theirs:
            raise SystemExit(f"the peer counts {theirs} and Tutte {ours} with {flags}")

    def matching(self) -> Iterator[Row]:
        if self.on_gpu:
            yield from self.alone("triangles-rmat20", "cliques4-rmat20", "labelled-rmat18")
            return
        scale = TRIANGLE_SCALES[self.size]
        graph = as_igraph(self.rmat(scale, "npy"), scale)
        self.require_count(igraph_triangles(graph), scale, "--pattern", "triangle", "--distinct")
        yield from self.rows(
            "triangles-rmat20", "igraph", median_seconds(graph.transitivity_undirected, runs=3)
        )

        scale, made = self.ask_peers("queries")
        graph, labels = as_igraph(self.rmat(scale, "npy"), scale), self.folder / "labels.txt"
        labels.write_text("".join(f"{vertex} {label}\n" for vertex, label in enumerate(made["labels"], 1)))
        started = time.perf_counter()
        counts = [igraph_mappings(graph, made["labels"], query) for query in made["queries"]]
        seconds = time.perf_counter() - started
        for count, query in zip(counts, made["queries"], strict=True):
            parts = [f"{vertex}:{label}" for vertex, label in enumerate(query["labels"])]
            parts += [f"{first}-{second}" for first, second in query["edges"]]
            self.require_count(count, scale, "--labels", labels, "--pattern", ",".join(parts))
        yield from self.rows("labelled-rmat18", "igraph VF2", seconds)
        yield from self.alone("cliques4-rmat20")

    def subsets(self) -> Iterator[Row]:
        yield from self.rows("subset-sum-54", "serial two-list", self.ask_peers("two-list"))
        yield from self.alone("subset-sum-60", "subset-sum-66", "knapsack-groups", "knapsack-4096x100")

    def knapsack(self, path: Path) -> Iterator[Row]:
        """Repeated solves, and then the first solve of a new process, which loads its kernels."""
        for device in self.devices:
            words = (path, "--format", read_knapsack(path)[0], "--device", device)
            report = self.call("bench", "--knapsack", *words)
            answers = [self.call("knapsack", *words) for _ in range(RUNS)]
            seconds, peer = (None, None) if self.on_gpu else best_of_ortools(path, answers[0]["profit"])
            self.keep(report, peer, seconds)
            yield Row(path.name, report["device"], report["results"][0]["seconds"], peer, seconds)
            first = statistics.median(answer["seconds"]["solve"] for answer in answers)
            yield Row("  in a new process", report["device"], first, None, None)

    def joins(self) -> Iterator[Row]:
        for workload, peer, seconds in join_peers(JOIN_BITS[self.size], self.on_gpu):
            yield from self.rows(workload, peer, seconds)
        yield from self.alone("join-skewed")

    def files(self) -> Iterator[Row]:
        """The workloads, and then the command on the very file that the peer wrote and read."""
        edges = np.load(self.rmat(FILE_SCALES[self.size], "npy"))
        for workload, peer, paths, ways in reading_peers(edges, 1 << FILE_SCALES[self.size], self.folder):
            seconds = min(map(median_seconds, ways))
            yield from self.rows(workload, peer, seconds)
            words: tuple[object, ...] = ("pagerank", *paths, "--iterations", 1, "--top", 1)
            if len(paths) > 1:
                words = ("join", *paths, "--left-on", "target", "--right-on", "id", "--count")
            answers = [self.call(*words, "--device", self.devices[0]) for _ in range(3)]
            own = statistics.median(answer["seconds"]["read"] for answer in answers)
            yield Row("  the peer's file", answers[0]["device"], own, peer, seconds)
        yield from self.alone("read-stored-parquet", "read-stored-arrow")

    def operators(self) -> Iterator[Row]:
        products = product_peers(self.size, self.on_gpu, lambda scale: np.load(self.rmat(scale, "npy")))
        for workload, peer, seconds in itertools.chain(vector_peers(self.size, self.on_gpu), products):
            yield from self.rows(workload, peer, seconds)

    def grid(self) -> Path:
        path = self.folder / "grid.npy"
        self.call("generate", "grid", "--width", SIZES[self.size][3], "--output", path)
        return path

    def analyses(self) -> Iterator[Row]:
        scales = SIZES[self.size][0], TRIANGLE_SCALES[self.size]
        peers = analysis_peers(
            scales, lambda scale: np.load(self.rmat(scale, "npy")), np.load(self.grid()), not self.on_gpu
        )
        for workload, peer, seconds in peers:
            yield from self.rows(workload, peer, seconds)

    def graphs(self) -> Iterator[Row]:
        rank_scale, read_scale, mebibytes, _ = SIZES[self.size]
        for workload, weighted in (("pagerank-rmat22", False), ("pagerank-weighted-rmat22", True)):
            self.require_agreement(weighted)
            seconds = median_seconds(self.ranker(rank_scale, weighted)[0]) / ITERATIONS
            yield from self.rows(workload, "cuSPARSE loop" if self.on_gpu else "scipy CSR product", seconds)
        yield from self.alone("pagerank-mesh", "bfs-uniform22", "sssp-uniform22")
        if self.on_gpu:
            yield from self.rows("upload", "PyTorch, pageable", torch_upload_seconds(mebibytes))
            yield from self.alone("bfs-rmat22", "sssp-rmat22", "sssp-grid", "read-edges")
            return
        yield from self.alone("upload", "bfs-rmat22")
        for workload, graph in (("sssp-rmat22", self.rmat(rank_scale, "npy")), ("sssp-grid", self.grid())):
            yield from self.rows(workload, "scipy dijkstra", dijkstra_seconds(graph))
        path = self.rmat(read_scale, "txt")
        yield from self.rows(
            "read-edges", "pandas, then scipy", median_seconds(lambda: read_with_pandas(path))
        )
        whole = median_seconds(lambda: self.call("pagerank", SMALL_FILE, "--device", "auto"), runs=21)
        yield Row("whole command, small file", "auto", whole, None, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="target/release/tutte", help="the tutte command")
    parser.add_argument("--device", action="append", help="cpu (the default), or GPUs: repeat it for several")
    parser.add_argument("--size", choices=SIZES, help="small on the CPU and full on a GPU by default")
    parser.add_argument("--output", type=Path, help="a report for `tutte bench compare`")
    groups = ["graphs", "local", "routes", "assignments", "multi", "matching", "subsets", "joins"]
    groups += ["calls", "sparse", "best", "transport", "operators", "analyses", "files"]
    parser.add_argument(
        "--only", action="append", choices=groups, help="a group of workloads; all by default"
    )
    parser.add_argument(
        "--knapsack", nargs="+", default=[], type=Path, help="instead, these files of Pisinger's or Jooken's"
    )
    arguments = parser.parse_args()
    devices = arguments.device or ["cpu"]
    size = arguments.size or ("small" if devices == ["cpu"] else "full")

    with tempfile.TemporaryDirectory() as folder:
        comparison = Comparison(arguments.bin, devices, size, Path(folder))
        print(f"{'workload':26} {'device':7} {'Tutte, ms':>10} {'peer, ms':>10} {'ratio':>6}  peer")
        work = [comparison.knapsack(path) for path in arguments.knapsack]
        work += [getattr(comparison, group)() for group in arguments.only or ([] if work else groups)]
        for row in itertools.chain(*work):
            line = f"{row.workload:26} {row.device:7} {1e3 * row.seconds:10.3f}"
            if row.peer_seconds:
                line += f" {1e3 * row.peer_seconds:10.3f} {row.seconds / row.peer_seconds:6.2f}  {row.peer}"
            print(line, flush=True)
    if arguments.output:
        arguments.output.write_text(json.dumps(comparison.report, indent=1))


if __name__ == "__main__":
    main()
