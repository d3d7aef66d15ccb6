#!/usr/bin/env python3
"""Draw the tables of docs/figures.md and the README's chart from the reports in benches/reports.

Each table replaces what stands between the marks `<!-- NAME -->` and `<!-- end -->`.
"""

import argparse
import csv
import json
import re
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

REPORTS = Path(__file__).resolve().parent / "reports"
DOCS = REPORTS.parent.parent / "docs"
ONCE = {"upload": "uploading the edges", "build": "building the graph", "prepare": "preparing it"}
MEMORY = ["pagerank-rmat22", "bfs-rmat22", "sssp-rmat22", "sssp-grid", "assign-16384x32", "join-64m"]

Result = dict[str, Any]


class Peer(NamedTuple):
    name: str
    seconds: float


class Run:
    """One device's results that passed their checks, and the peers that were timed beside them."""

    def __init__(self, name: str) -> None:
        self.report = json.loads((REPORTS / f"{name}.json").read_text(encoding="utf-8"))
        results = [result for result in self.report["results"] if result["checked"]]
        self.results: dict[str, Result] = {own["workload"]: own for own in results if "peer" not in own}
        self.peers = {own["workload"]: Peer(own["peer"], own["seconds"]) for own in results if "peer" in own}

    def seconds(self, workload: str) -> float | None:
        return self.results[workload]["seconds"] if workload in self.results else None


def peers_elsewhere(beside: str) -> dict[str, Peer]:
    with (REPORTS / "elsewhere.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["beside"] == beside]
    return {row["workload"]: Peer(f"{row['peer']}†", float(row["milliseconds"]) / 1e3) for row in rows}


def three_digits(number: float) -> str:
    return f"{number:,.0f}" if number >= 99.95 else f"{number:#.3g}"


def milliseconds(seconds: float | None) -> str:
    return "" if seconds is None else three_digits(1e3 * seconds)


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join("|" + "".join(f" {cell} |" if cell else " |" for cell in line) + "\n" for line in lines)


def compared(run: Run, workload: str, peer: Peer | None) -> list[str]:
    """A loss is in bold."""
    seconds = run.results[workload]["seconds"]
    if peer is None:
        return [f"`{workload}`", "", "", milliseconds(seconds), ""]
    ratio = f"{seconds / peer.seconds:.{3 if seconds < peer.seconds / 10 else 2}f}"
    shown = f"**{ratio}**" if seconds > peer.seconds else ratio
    return [f"`{workload}`", peer.name, milliseconds(peer.seconds), milliseconds(seconds), shown]


def tables(cuda: Run, wgpu: Run, gpu_peers: dict[str, Peer]) -> dict[str, str]:
    sixteen, two = Run("sixteen-cores"), Run("two-cores")
    cpu_peers = peers_elsewhere("sixteen-cores") | sixteen.peers
    before = ["Workload", "Peer", "Its time"]
    once = [run.results["pagerank-rmat22"]["once"] for run in (cuda, wgpu, sixteen)]
    sizes = {workload: cuda.results[workload]["bytes"] for workload in MEMORY}
    return {
        "gpu": table(
            [*before, "CUDA", "Ratio", "wgpu"],
            (
                [*compared(cuda, own, gpu_peers.get(own)), milliseconds(wgpu.seconds(own))]
                for own in cuda.results
            ),
        ),
        "sixteen cores": table(
            [*before, "Tutte", "Ratio"],
            (compared(sixteen, own, cpu_peers.get(own)) for own in sixteen.results),
        ),
        "two cores": table([*before, "Tutte", "Ratio"], (compared(two, *pair) for pair in two.peers.items())),
        "paid once": table(
            ["Step", "CUDA", "wgpu", "Sixteen cores"],
            ([words, *(milliseconds(own[step]) for own in once)] for step, words in ONCE.items()),
        ),
        "memory": table(
            ["Workload", "Input", "While solving", "While preparing"],
            (
                [f"`{workload}`", *(f"{own[part] / 1e6:,.0f}" for part in ("input", "solving", "preparing"))]
                for workload, own in sizes.items()
            ),
        ),
    }


def draw_chart(tutte: str, runs: list[Run], peers: dict[str, Peer]) -> None:
    """The peers become the first device of a report, which `tutte bench compare` takes as its base."""
    base = {"id": "as the figures list it", "name": "each peer"}
    devices = [base, *(run.report["devices"][-1] for run in runs)]
    results = [
        result | {"device": base["id"], "seconds": peers[workload].seconds}
        for workload, result in runs[0].results.items()
        if workload in peers and all(workload in run.results for run in runs)
    ]
    results += [result for run in runs for result in run.results.values()]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "all.json"
        report.write_text(json.dumps({"version": 1, "devices": devices, "results": results}))
        words = [tutte, "bench", "compare", str(report), "--plot", str(DOCS / "speed.svg")]
        subprocess.run(words, stdout=subprocess.DEVNULL, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", default="target/release/tutte", help="the tutte command")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a table is stale")
    arguments = parser.parse_args()

    cuda, wgpu, page = Run("cuda"), Run("wgpu"), DOCS / "figures.md"
    peers = peers_elsewhere("gpu") | cuda.peers
    drawn, text = tables(cuda, wgpu, peers), page.read_text(encoding="utf-8")
    marked = re.compile(r"<!-- ([a-z ]+) -->\n.*?<!-- end -->", re.DOTALL)
    fresh = marked.sub(lambda mark: f"<!-- {mark[1]} -->\n\n{drawn[mark[1]]}\n<!-- end -->", text)
    if not arguments.check:
        page.write_text(fresh, encoding="utf-8")
        draw_chart(arguments.bin, [cuda, wgpu], peers)
    elif fresh != text:
        raise SystemExit(f"{page} differs from the reports; run {__file__}")


if __name__ == "__main__":
    main()
