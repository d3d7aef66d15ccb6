#!/usr/bin/env python3
"""Fail if an import points upwards: between the folders of `tutte` and of its kernels, or between crates.

A name that `lib.rs` exports counts as an import of the folder that it comes from.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# From the lowest. Each may import from itself and from earlier groups. A folder that is not here is an error.
FOLDERS = [
    ["element"],
    ["error"],
    ["device"],
    ["call"],
    ["team", "tensor"],
    ["ops"],
    ["graph", "costs"],
    [f"algorithms/{name}" for name in ("distances", "join", "knapsack", "matching", "pagerank")],
    ["algorithms/assign"],
    [f"algorithms/{name}" for name in ("analysis", "multi_assign", "routes", "transport")],
    ["algorithms/clustering", "algorithms/cores"],
    ["algorithms/components"],
    [f"algorithms/{name}" for name in ("centrality", "communities", "forest", "signed_distances")],
    ["algorithms", "cuda", "kernel", "work"],
    ["lib"],
]
CRATES = [
    ["tutte-cpu", "tutte-kernels"],
    ["tutte"],
    ["tutte-io", "tutte-burn", "tutte-burn-022", "tutte-mpi"],
    ["tutte-bench"],
    ["tutte-cli", "tutte-peers", "tutte-python", "tutte-examples"],
]
# The benchmark's rivals, which only `tutte-peers` may link.
RIVALS = {"pathfinding"}

Route = list[str]


def expand(tree: str) -> Iterator[Route]:
    """The paths of a tree such as `a::{b, c::{d, e}}`."""
    head, brace, rest = tree.partition("{")
    prefix = [word for word in re.split(r"\s*::\s*", head.split(" as ")[0].strip()) if word]
    if not brace:
        yield prefix
        return
    depth, start, inner = 0, 0, rest[: rest.rindex("}")] + ","
    for place, character in enumerate(inner):
        depth += (character == "{") - (character == "}")
        if character == "," and depth == 0:
            yield from (prefix + route for route in expand(inner[start:place]) if route)
            start = place + 1


def routes(text: str) -> Iterator[Route]:
    """Every path in a file's code that is imported, or that starts at a crate or a parent module."""
    code = re.sub(r'//[^\n]*|"(?:\\.|[^"\\])*"', "", text)
    imports = r"\buse\s+([^;<>]+);"
    for tree in re.findall(imports, code):
        yield from expand(tree)
    for path in re.findall(r"\b(?:crate|super|tutte_kernels)(?:::\w+)+", re.sub(imports, "", code)):
        yield path.split("::")


def folder_of(route: Route) -> str:
    return "/".join(route[:2] if route[0] == "algorithms" else route[:1])


def upward(layers: list[list[str]], user: str, used: str) -> bool:
    heights = {name: height for height, names in enumerate(layers) for name in names}
    return user != used and heights.get(used, len(layers)) >= heights.get(user, -1)


def folder_faults(source: Path) -> Iterator[str]:
    exported = {route[-1]: route for route in routes((source / "lib.rs").read_text())}
    for file in sorted(source.rglob("*.rs")):
        module = [part for part in file.relative_to(source).with_suffix("").parts if part != "mod"]
        for route in routes(file.read_text()):
            parents = route.count("super")
            if route[0] in ("crate", "tutte_kernels"):
                route = route[1:]
            elif parents:
                route = module[: len(module) - parents] + route[parents:]
            else:
                continue
            # A `super::*` of an inline module, and the launch macros, lead nowhere else.
            if not route or route[0] == "*" or route[0].startswith("__"):
                continue
            user, used = folder_of(module), folder_of(exported.get(route[0], route))
            if used != "algorithms/*" and upward(FOLDERS, user, used):
                yield f"{file.relative_to(ROOT)}: `{user}` may not import `{'::'.join(route)}` from `{used}`"


def crate_faults() -> Iterator[str]:
    command = ["cargo", "metadata", "--no-deps", "--format-version", "1"]
    for package in json.loads(subprocess.check_output(command, cwd=ROOT))["packages"]:
        for needed in (needed for needed in package["dependencies"] if needed["kind"] != "dev"):
            is_rival = needed["name"] in RIVALS and package["name"] != "tutte-peers"
            if is_rival or ("path" in needed and upward(CRATES, package["name"], needed["name"])):
                yield f"`{package['name']}` may not depend on `{needed['name']}`"


def main() -> None:
    sources = [ROOT / "crates/tutte/src", ROOT / "kernels/src"]
    faults = [fault for source in sources for fault in folder_faults(source)] + list(crate_faults())
    if faults:
        sys.exit("\n".join(faults))
    print("every import points downwards")


if __name__ == "__main__":
    main()
