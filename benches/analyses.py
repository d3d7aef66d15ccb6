"""The peers of the graph analyses: igraph, and NetworKit on all cores. The faster of the two counts.

R-MAT and the grid are Tutte's own graphs. The directions and the planted graph come from other generators.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from operators import Timing
from solvers import median_seconds

SOURCES = 16
BLOCK = 256

Edges = NDArray[np.int64]


@dataclass
class Input:
    """A graph for each peer. On a GPU's sizes igraph, which has one thread, is left out."""

    networkit: Any
    igraph: Any
    weights: list[float]

    @staticmethod
    def of(edges: Edges, vertices: int, *, with_igraph: bool, directed: bool = False) -> "Input":
        """`edges` lists each once, and has a third column if there are weights."""
        import igraph
        import networkit

        weighted = edges.shape[1] == 3
        weights = edges[:, 2].astype(np.float64) if weighted else np.ones(len(edges))
        ends = (edges[:, 0].astype(np.uint64), edges[:, 1].astype(np.uint64))
        own = networkit.Graph(vertices, weighted, directed)
        own.addEdges((weights, ends))
        other = igraph.Graph(vertices, edges[:, :2], directed) if with_igraph else None
        return Input(own, other, weights.tolist() if with_igraph else [])

    def fastest(self, workload: str, networkit: Callable[[Any], Any], igraph: Callable[[Any], Any]) -> Timing:
        times = {"NetworKit": median_seconds(lambda: networkit(self.networkit).run(), runs=3)}
        if self.igraph is not None:
            times["igraph"] = median_seconds(lambda: igraph(self.igraph), runs=3)
        peer = min(times, key=times.__getitem__)
        return workload, peer, times[peer]


def once(edges: NDArray[np.uint32]) -> Edges:
    return edges[edges[:, 0] < edges[:, 1]].astype(np.int64)


def planted(scale: int) -> Edges:
    random = np.random.default_rng(1)
    sources = np.repeat(np.arange(1 << scale), 16)
    anywhere = random.integers(0, 1 << scale, len(sources))
    targets = np.where(
        np.arange(len(sources)) % 16 < 12, sources // BLOCK * BLOCK + anywhere % BLOCK, anywhere
    )
    ends = np.sort(random.permutation(1 << scale)[np.stack([sources, targets], axis=1)], axis=1)
    keys = np.unique((ends[:, 0] << 32 | ends[:, 1])[ends[:, 0] != ends[:, 1]])
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1)


def analysis_peers(
    scales: tuple[int, int],
    rmat: Callable[[int], NDArray[np.uint32]],
    grid: NDArray[np.uint32],
    with_igraph: bool,
) -> Iterator[Timing]:
    """`scales` has R-MAT's scale, and that on which triangles are counted."""
    import networkit

    def communities(workload: str, graph: Input) -> Timing:
        return graph.fastest(
            workload, networkit.community.ParallelLeiden, lambda other: other.community_leiden("modularity")
        )

    scale, small = scales
    edges = once(rmat(scale))
    for name, listed, vertices in (
        ("rmat22", edges, 1 << scale),
        ("grid", once(grid), int(grid[:, 0].max()) + 1),
    ):
        graph = Input.of(listed[:, :2], vertices, with_igraph=with_igraph)
        yield graph.fastest(
            f"components-{name}",
            networkit.components.ConnectedComponents,
            lambda other: other.connected_components(),
        )
        graph = Input.of(listed, vertices, with_igraph=with_igraph)
        yield graph.fastest(
            f"spanning-forest-{name}",
            networkit.graph.KruskalMSF,
            lambda other, weights=graph.weights: other.spanning_tree(weights, return_tree=False),  # type: ignore[misc]
        )

    graph = Input.of(edges[:, :2], 1 << scale, with_igraph=with_igraph)
    sources = np.unique(edges[:, :2])[:SOURCES].tolist()
    yield graph.fastest(
        "cores-rmat22", networkit.centrality.CoreDecomposition, lambda other: other.coreness()
    )
    # NetworKit draws its own sources, of which some have no edge.
    share = len(np.unique(edges[:, :2])) / (1 << scale)
    yield graph.fastest(
        "betweenness-rmat22",
        lambda own: networkit.centrality.EstimateBetweenness(own, round(SOURCES / share), False, True),
        lambda other: other.betweenness(sources=sources),
    )
    yield communities("communities-rmat22", graph)
    yield communities("communities-planted22", Input.of(planted(scale), 1 << scale, with_igraph=with_igraph))

    turned = np.random.default_rng(1).permuted(edges[:, :2], axis=1)
    yield Input.of(turned, 1 << scale, with_igraph=with_igraph, directed=True).fastest(
        "strong-components-directed22",
        networkit.components.StronglyConnectedComponents,
        lambda other: other.connected_components("strong"),
    )
    yield Input.of(once(rmat(small))[:, :2], 1 << small, with_igraph=with_igraph).fastest(
        "clustering-rmat20",
        lambda own: networkit.centrality.LocalClusteringCoefficient(own, turbo=True),
        lambda other: other.transitivity_local_undirected(),
    )
