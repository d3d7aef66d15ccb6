"""The orders in which SciPy and NetworkX number components. Their users rely on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._algorithms.paths import signed_distances
from ._algorithms.structure import components, strong_components
from ._graph import Graph


def _renumbered(labels: NDArray[Any], *keys: NDArray[Any]) -> NDArray[Any]:
    """Numbers the parts by ascending `keys`, and then by their first vertices."""
    firsts = np.full(labels.max(initial=-1) + 1, len(labels))
    np.minimum.at(firsts, labels, np.arange(len(labels)))
    numbers: NDArray[Any] = np.argsort(np.lexsort((firsts, *keys)))[labels]
    return numbers


def weak_labels(graph: Graph) -> NDArray[Any]:
    """Each vertex's weak component, numbered by their first vertices."""
    return _renumbered(components(graph).labels)


def strong_labels(graph: Graph) -> NDArray[Any]:
    """Each vertex's strong component, in reverse topological order: no edge leads to a higher number."""
    found = strong_components(graph)
    if found.count <= 1:
        return _renumbered(found.labels)
    sources, targets = found.labels[graph.edges()]
    is_between = sources != targets
    # With each edge reversed and weighing -1, a component's distance is minus its longest path to a sink.
    weights = np.full(np.count_nonzero(is_between), -1, np.int32)
    ends = targets[is_between], sources[is_between]
    condensed = Graph.from_edges(*ends, weights, vertex_count=found.count, device=graph.device)
    return _renumbered(
        found.labels, -signed_distances(condensed, np.arange(found.count), dtype="int64").distances
    )
