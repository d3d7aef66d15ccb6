"""Communities, and their modularity. Weights are strengths."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from .. import _core
from .._arrays import Array, Input
from .._call import BudgetOptions, checked, count
from .._devices import DeviceName
from .._graph import GraphLike, start
from .._libraries import library_of


@dataclass(frozen=True, eq=False)
class Communities:
    """Each vertex's community in `labels`, and each community's size.

    They are numbered from 0, largest first. `status` is "converged" if the last iteration changed nothing.
    "iteration_limit" is usual, and no failure.
    """

    labels: Array
    sizes: Array
    modularity: float
    iterations: int
    status: str

    @property
    def count(self) -> int:
        """The number of communities."""
        return len(self.sizes)


def leiden(
    graph: GraphLike,
    *,
    resolution: float = 1.0,
    seed: int = 0,
    max_iterations: int = 2,
    **options: Unpack[BudgetOptions],
) -> Communities:
    """Finds connected communities of a high modularity in an undirected graph.

    A higher `resolution` gives smaller ones. One `seed` gives one answer on one device.
    """
    graph, call = start(graph, checked(options, BudgetOptions))
    found = _core.leiden(
        call.core, graph._resident, resolution, count(seed, "seed"), count(max_iterations, "max_iterations")
    )
    return Communities(**call.answers(found))


def label_propagation(
    graph: GraphLike, *, max_iterations: int = 10, **options: Unpack[BudgetOptions]
) -> Communities:
    """Finds communities by letting all vertices take their neighbours' commonest label at once, as LDBC
    Graphalytics does.
    """
    graph, call = start(graph, checked(options, BudgetOptions))
    return Communities(
        **call.answers(
            _core.label_propagation(call.core, graph._resident, count(max_iterations, "max_iterations"))
        )
    )


def modularity(
    graph: GraphLike, labels: Array | Mapping[Any, Any], *, resolution: float = 1.0, device: DeviceName = None
) -> float:
    """Gives the share of the weight within communities, less `resolution` times the share that chance would
    put there.

    `labels` has each vertex's community as a whole number or as text, in an array or in a dict by id.
    """
    graph, call = start(graph, {"device": device})
    labels = graph._by_vertex(labels, None)
    if library_of(labels).card is None and (listed := np.asarray(labels)).dtype.kind in "OUT":
        if any(label is None or label != label for label in listed.flat):
            raise ValueError("every vertex needs a label")
        labels = np.unique(listed, return_inverse=True)[1]
    return _core.modularity(
        call.core, graph._resident, call.send(Input.of_wholes(labels, "the labels")), resolution
    )
