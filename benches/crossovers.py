#!/usr/bin/env python3
"""Time each command on the CPU and on a GPU, for the rates by which `auto` chooses between them.

Each job takes about a second on two threads. A rate is the nanoseconds of uploading and solving for each
thing in the input, as in `crates/tutte/src/work.rs`. The GPU's start is what its whole command takes
beside reading and solving. It needs Linux, to limit the threads.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse

Words = list[object]


class Job(NamedTuple):
    things: float
    words: Words


class Inputs:
    """Makes each input once."""

    def __init__(self, tutte: str, folder: Path) -> None:
        self.tutte, self.folder = tutte, folder

    def generated(self, *words: object, extension: str = "npy") -> Path:
        path = self.folder / f"{''.join(map(str, words))}.{extension}"
        if not path.exists():
            subprocess.run(
                [self.tutte, "generate", *map(str, words), "--output", path], capture_output=True, check=True
            )
        return path

    def written(self, name: str, lines: Iterable[object]) -> Path:
        path = self.folder / name
        path.write_text("\n".join(map(str, lines)))
        return path

    def on_rmat(self, scale: int, command: str, *flags: object, searches: int = 1) -> Job:
        """The things are the edges, once for each search. A last flag that needs a vertex gets one."""
        path = self.generated("rmat", "--scale", scale)
        edges = np.load(path, mmap_mode="r")
        vertex = [edges[0, 0]] if flags[-1:] in (("--from",), ("--vertex",)) else []
        return Job(len(edges) * searches, [command, path, *flags, *vertex])

    def routes(self, count: int) -> Job:
        side, draw = 256, random.Random(1).randrange
        pairs = self.written("pairs.txt", (f"{draw(side**2)} {draw(side**2)}" for _ in range(count)))
        grid = self.generated("grid", "--width", side, extension="txt")
        return Job(4 * side**2 * count, ["route", grid, "--pairs", pairs, "--no-paths"])

    def costs(self, kind: str, problems: int, side: int) -> Path:
        return self.generated("costs", "--kind", kind, "--problems", problems, "--rows", side)

    def assignment(self, kind: str, problems: int, side: int) -> Job:
        """The things are the costs, times the root of the side."""
        return Job(problems * side**2.5, ["assign", self.costs(kind, problems, side)])

    def sparse_assignment(self, rows: int, each: int) -> Job:
        draw, path = np.random.default_rng(1), self.folder / "sparse.npz"
        columns = np.column_stack([draw.permutation(rows), draw.integers(0, rows, (rows, each - 1))])
        pairs = (np.arange(rows).repeat(each), columns.ravel())
        costs = scipy.sparse.csr_array((draw.integers(1, 10**6, rows * each), pairs))
        scipy.sparse.save_npz(path, costs, compressed=False)
        return Job(rows * each, ["assign", path])

    def transport(self, problems: int, side: int) -> Job:
        amounts = np.random.default_rng(1).integers(1, 100, side)
        supply, demand = (self.written(f"{side}{way}.txt", amounts[::way]) for way in (1, -1))
        costs = self.costs("euclidean", problems, side)
        return Job(problems * side**2, ["transport", costs, "--supply", supply, "--demand", demand])

    def views(self, side: int) -> Job:
        views = self.generated("views", "--sets", side, "--items", side)
        return Job(side**3 * (side - 1) / 2, ["multi-assign", views, "--points"])

    def subset_sum(self, count: int) -> Job:
        numbers = [random.Random(place).getrandbits(56) for place in range(count)]
        path = self.written("numbers.txt", numbers)
        return Job(2 ** (count / 2), ["subset-sum", path, "--target", sum(numbers) // 2])

    def join(self, rows: int) -> Job:
        keys = self.written("keys.csv", np.random.default_rng(1).permutation(rows).tolist())
        return Job(2 * rows, ["join", keys, keys, "--no-header", "--left-on", 1, "--right-on", 1, "--count"])


JOBS: dict[str, Callable[[Inputs], Job]] = {
    "pagerank": lambda inputs: inputs.on_rmat(19, "pagerank", "--top", 1),
    "local": lambda inputs: inputs.on_rmat(19, "local-pagerank", "--vertex"),
    "distances": lambda inputs: inputs.on_rmat(19, "distances", "--top", 1, "--from"),
    "components": lambda inputs: inputs.on_rmat(19, "components", "--top", 1),
    "cores": lambda inputs: inputs.on_rmat(18, "cores", "--top", 1),
    "forest": lambda inputs: inputs.on_rmat(18, "spanning-forest", "--top", 1),
    "eigenvector": lambda inputs: inputs.on_rmat(18, "centrality", "--kind", "eigenvector", "--top", 1),
    "betweenness": lambda inputs: inputs.on_rmat(
        16, "centrality", "--kind", "betweenness", "--samples", 32, "--top", 1, searches=32
    ),
    "communities": lambda inputs: inputs.on_rmat(16, "communities", "--top", 1),
    "triangles": lambda inputs: inputs.on_rmat(17, "match", "--undirected", "--pattern", "triangle"),
    "cliques": lambda inputs: inputs.on_rmat(15, "match", "--undirected", "--pattern", "clique:4"),
    "routes": lambda inputs: inputs.routes(512),
    "assign": lambda inputs: inputs.assignment("whole", 1, 4096),
    "euclidean": lambda inputs: inputs.assignment("euclidean", 1, 4096),
    "batch": lambda inputs: inputs.assignment("uniform", 1024, 256),
    "sparse": lambda inputs: inputs.sparse_assignment(1 << 17, 16),
    "transport": lambda inputs: inputs.transport(1, 2048),
    "transports": lambda inputs: inputs.transport(512, 128),
    "multi-assign": lambda inputs: inputs.views(20),
    "subset-sum": lambda inputs: inputs.subset_sum(50),
    "join": lambda inputs: inputs.join(1 << 23),
}


def run(words: Words, device: str, threads: int) -> tuple[float, Any]:
    """The whole command's seconds, and its answer."""
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:threads]))
    call = ["taskset", "--cpu-list", cores, *map(str, words), "--device", device, "--json", "--quiet"]
    started = time.perf_counter()
    output = subprocess.check_output(call)
    return time.perf_counter() - started, json.loads(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="target/release/tutte", help="the tutte command")
    parser.add_argument("--device", default="cuda", help="the GPU")
    parser.add_argument("--threads", type=int, nargs="+", default=[2, len(os.sched_getaffinity(0))])
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS), help="some of the jobs")
    arguments = parser.parse_args()
    most = max(arguments.threads)

    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(arguments.bin, Path(folder))
        jobs = {name: JOBS[name](inputs) for name in arguments.only}
        with ThreadPoolExecutor(most) as compiling:
            commands = [[arguments.bin, *job.words] for job in jobs.values()]
            list(compiling.map(lambda words: run(words, arguments.device, most), commands))
        columns = [f"{threads} threads" for threads in arguments.threads] + ["GPU", "its start, s"]
        print(f"{'job':13}{'things':>10}" + "".join(f"{column:>14}" for column in columns))
        for (name, job), words in zip(jobs.items(), commands, strict=True):
            parts = [run(words, "cpu", threads)[1]["seconds"] for threads in arguments.threads]
            whole, answer = run(words, arguments.device, most)
            read, solve = (answer["seconds"][part] for part in ("read", "solve"))
            seconds = [part["upload"] + part["solve"] for part in parts] + [solve]
            rates = "".join(f"{1e9 * own / job.things:14.4g}" for own in seconds)
            print(f"{name:13}{job.things:10.3g}{rates}{whole - read - solve:14.2f}", flush=True)


if __name__ == "__main__":
    main()
