"""A graph analysis from a data frame and back: the modules that a program leans on, and its packages."""

from pathlib import Path

import pandas as pd

import tutte


def main() -> None:
    imports = pd.read_csv(Path(__file__).parent.parent / "data/imports.csv", comment="#")
    graph = tutte.Graph.from_frame(imports, "source", "target", "weight")
    modules = graph.to_frame(rank=tutte.pagerank(graph).scores, importers=graph.in_degrees())
    top = modules.nlargest(5, "rank")
    print(top.to_string(index=False, float_format="{:.3f}".format), end="\n\n")

    # Those that import the best one, directly or not.
    best = top["id"].iloc[0]
    steps = graph.to_frame(steps=tutte.distances(graph.with_weights(None), best, reversed=True).distances)
    reached = tutte.join(modules, steps, on="id").query("0 < steps < inf")
    print(f"{len(reached)} depend on {best}, at most {reached['steps'].max():.0f} imports away.")

    packages = tutte.leiden(graph.undirected())
    print(f"Leiden's packages have a modularity of {packages.modularity:.1f}.")


if __name__ == "__main__":
    main()
