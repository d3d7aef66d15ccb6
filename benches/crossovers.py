#!/usr/bin/env python3
"""Time whole commands on the CPU and on a GPU as their input grows, and show which of them `auto` takes.

Each job goes on until the GPU wins clearly. It needs Linux, to limit the threads. The rates in
`crates/tutte-cli/src/work.rs` are the CPU's upload and solve on two threads, for each thing in the input.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

CLEAR_WIN = 1.5

Words = list[object]


class Inputs:
    """Makes each input once, and returns the words that name it."""

    def __init__(self, tutte: str, folder: Path) -> None:
        self.tutte, self.folder = tutte, folder

    def generated(self, *words: object, extension: str = "npy") -> Path:
        path = self.folder / f"{''.join(map(str, words))}.{extension}"
        if not path.exists():
            subprocess.run(
                [self.tutte, "generate", *map(str, words), "--output", path], capture_output=True, check=True
            )
        return path

    def written(self, name: str, lines: Callable[[], Iterable[object]]) -> Path:
        path = self.folder / name
        if not path.exists():
            path.write_text("\n".join(map(str, lines())))
        return path

    def rmat(self, scale: int, vertex_flag: str | None = None) -> Words:
        path = self.generated("rmat", "--scale", scale, extension="txt")
        with path.open() as edges:
            return [path, vertex_flag, edges.readline().split()[0]] if vertex_flag else [path]

    def routes(self, count: int) -> Words:
        side, draw = 256, random.Random(1).randrange
        pairs = self.written(
            f"{count}.txt", lambda: (f"{draw(side**2)} {draw(side**2)}" for _ in range(count))
        )
        return [self.generated("grid", "--width", side, extension="txt"), "--pairs", pairs, "--no-paths"]

    def costs(self, kind: str, problems: int, side: int) -> Words:
        return [self.generated("costs", "--kind", kind, "--problems", problems, "--rows", side)]

    def numbers(self, count: int) -> Words:
        numbers = [random.Random(place).getrandbits(56) for place in range(count)]
        return [self.written(f"numbers{count}.txt", lambda: numbers), "--target", sum(numbers) // 2]

    def tables(self, bits: int) -> Words:
        keys = self.written(
            f"keys{bits}.csv", lambda: np.random.default_rng(1).permutation(1 << bits).tolist()
        )
        return [keys, keys, "--no-header", "--left-on", 1, "--right-on", 1, "--count"]


def jobs(inputs: Inputs) -> dict[str, tuple[list[int], Callable[[int], Words]]]:
    """For each, the sizes and the command at a size."""
    scales = [16, 17, 18, 19, 20, 21]
    return {
        "pagerank": (scales, lambda scale: ["pagerank", *inputs.rmat(scale), "--top", 1]),
        "local": (scales, lambda scale: ["local-pagerank", *inputs.rmat(scale, "--vertex")]),
        "distances": (scales, lambda scale: ["distances", *inputs.rmat(scale, "--from"), "--top", 1]),
        "triangles": (
            scales,
            lambda scale: ["match", *inputs.rmat(scale), "--undirected", "--pattern", "triangle"],
        ),
        "cliques": (
            [12, 13, 14, 15, 16],
            lambda scale: ["match", *inputs.rmat(scale), "--undirected", "--pattern", "clique:4"],
        ),
        "routes": ([128, 512, 2048, 8192], lambda count: ["route", *inputs.routes(count)]),
        "assign": ([2048, 4096, 8192], lambda side: ["assign", *inputs.costs("whole", 1, side)]),
        "euclidean": ([2048, 4096, 8192], lambda side: ["assign", *inputs.costs("euclidean", 1, side)]),
        "batch": ([128, 512, 2048], lambda count: ["assign", *inputs.costs("uniform", count, 256)]),
        "multi-assign": (
            [6, 9, 12, 15, 20, 30],
            lambda side: [
                "multi-assign",
                inputs.generated("views", "--sets", side, "--items", side),
                "--points",
            ],
        ),
        "subset-sum": ([46, 48, 50, 52, 54, 56], lambda count: ["subset-sum", *inputs.numbers(count)]),
        "join": ([21, 22, 23, 24], lambda bits: ["join", *inputs.tables(bits)]),
    }


def run(words: Words, device: str, threads: int) -> tuple[float, Any]:
    """The whole command's seconds, and its answer."""
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:threads]))
    call = ["taskset", "--cpu-list", cores, *map(str, words), "--device", device, "--json", "--quiet"]
    started = time.perf_counter()
    output = subprocess.check_output(call)
    return time.perf_counter() - started, json.loads(output)


def gpu_wins_clearly(title: str, words: Words, gpu: str, threads: int) -> bool:
    """Prints a row."""
    (on_cpu, answer), (on_gpu, _), (on_auto, chosen) = (
        run(words, one, threads) for one in ("cpu", gpu, "auto")
    )
    read, upload, solve = (answer["seconds"][part] for part in ("read", "upload", "solve"))
    times = "".join(f"{seconds:8.3f}" for seconds in (read, upload + solve, on_cpu, on_gpu, on_auto))
    print(f"{title}{threads:8}{times}  {chosen['device']}", flush=True)
    return on_cpu > CLEAR_WIN * on_gpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="target/release/tutte", help="the tutte command")
    parser.add_argument("--device", default="cuda", help="the GPU")
    parser.add_argument("--threads", type=int, nargs="+", default=[len(os.sched_getaffinity(0))])
    parser.add_argument("--only", nargs="+", help="some of the jobs")
    arguments = parser.parse_args()

    print(f"{'job':13}{'size':>6} threads    read    work     CPU     GPU    auto  takes")
    with tempfile.TemporaryDirectory() as folder:
        every = jobs(Inputs(arguments.bin, Path(folder)))
        for name in arguments.only or every:
            sizes, command = every[name]
            run([arguments.bin, *command(sizes[0])], arguments.device, max(arguments.threads))  # It compiles.
            for threads in arguments.threads:
                for size in sizes:
                    words = [arguments.bin, *command(size)]
                    if gpu_wins_clearly(f"{name:13}{size:6}", words, arguments.device, threads):
                        break


if __name__ == "__main__":
    main()
