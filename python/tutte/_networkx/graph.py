"""A NetworkX graph as Tutte's."""

from collections.abc import Callable, Hashable, Iterable
from copy import copy
from functools import cached_property, wraps
from itertools import chain
from numbers import Integral, Real
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .._graph import Graph


def decline_if(condition: object, what: str) -> None:
    if condition:
        raise NotImplementedError(f"Tutte does not take {what}")


class Converted:
    """A NetworkX graph, and its forms on the device.

    NetworkX caches this until a method changes the graph, so each call works on its `current` form.
    """

    __networkx_backend__ = "tutte"

    def __init__(self, original: Any) -> None:
        self.original, self.nodes = original, list(original)
        #: For each attribute, the weights as last read and their graph. All calls share it.
        self._uploaded: dict[Hashable, tuple[NDArray[Any], Graph]] = {}
        #: Those of them that this call has found to be up to date.
        self._checked: dict[Hashable, tuple[NDArray[Any], Graph]] = {}

    def current(self) -> "Converted":
        """NetworkX does not notice a weight that is assigned in place, nor a change beneath a view."""
        if hasattr(self.original, "_graph"):
            return Converted(self.original)
        own = copy(self)
        own.numbers, own.ends, own._checked = self.numbers, self.ends, {}
        return own

    def is_directed(self) -> bool:
        return bool(self.original.is_directed())

    def is_multigraph(self) -> bool:
        return bool(self.original.is_multigraph())

    def __len__(self) -> int:
        return len(self.nodes)

    def __contains__(self, node: object) -> bool:
        return node in self.original

    @cached_property
    def numbers(self) -> dict[Hashable, int]:
        return {node: number for number, node in enumerate(self.nodes)}

    @cached_property
    def ends(self) -> NDArray[Any]:
        """`[2, edges]`, in the order of the adjacency: an undirected edge both ways, and a loop once."""
        # A view's rows do not all know their lengths.
        rows = [list(row) for _, row in self.original.adjacency()]
        sources = np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows)))
        targets = map(self.numbers.__getitem__, chain.from_iterable(rows))
        ends = np.stack([sources, np.fromiter(targets, np.int32, len(sources))])
        if not self.is_multigraph():
            return ends
        parallels = [len(list(keyed)) for _, row in self.original.adjacency() for keyed in row.values()]
        return np.repeat(ends, np.array(parallels, np.int64), axis=1)

    def attributes(self) -> Iterable[dict[Hashable, Any]]:
        """Each edge's, in the order of `ends`."""
        own = (data for _, row in self.original.adjacency() for data in row.values())
        return (data for keyed in own for data in keyed.values()) if self.is_multigraph() else own

    def weights(self, weight: Hashable) -> NDArray[Any]:
        """Whole numbers if all are, and else floats. A missing one is 1."""
        decline_if(callable(weight), "a function as the weight")
        values = [data.get(weight, 1) for data in self.attributes()]
        kinds = set(map(type, values))
        are_whole = all(issubclass(kind, Integral) for kind in kinds)
        are_floats = all(issubclass(kind, Integral | float | np.floating) for kind in kinds)
        decline_if(not are_floats, "weights other than int and float")
        decline_if(
            are_whole and sum(abs(int(value)) for value in values) >= 2**53,
            "whole weights that add up to 2**53",
        )
        weights = np.array(values, np.int64 if are_whole else np.float64)
        decline_if(not np.isfinite(weights).all(), "infinite or NaN weights")
        return weights

    def graph(self, weight: Hashable = None, *, signed: bool = False) -> Graph:
        if weight not in self._checked:
            weights = np.empty(0, np.int64) if weight is None else self.weights(weight)
            known = self._uploaded.get(weight)
            if known is None or known[0].dtype != weights.dtype or not np.array_equal(known[0], weights):
                own = None if weight is None else weights
                known = weights, Graph.from_edges(self.ends[0], self.ends[1], own, vertex_count=len(self))
            self._checked[weight] = self._uploaded[weight] = known
        graph = self._checked[weight][1]
        decline_if(graph._resident.is_signed and not signed, "negative weights here")
        return graph

    def is_whole(self, weight: Hashable) -> bool:
        """Whether the weights of a `graph` that has been made are whole."""
        return self._checked[weight][0].dtype.kind == "i"

    def number(self, node: Hashable, message: str = "Node {} not found in graph") -> int:
        if node not in self:
            raise nx.NodeNotFound(message.format(node))
        return self.numbers[node]

    def named(self, numbers: NDArray[Any]) -> list[Any]:
        return [self.nodes[number] for number in numbers.tolist()]

    def by_node(self, values: NDArray[Any]) -> dict[Any, Any]:
        return dict(zip(self.nodes, values.tolist(), strict=True))

    def vector(self, values: dict[Any, float]) -> NDArray[Any]:
        """A node that is missing has 0."""
        decline_if(
            not all(isinstance(value, Real) and 0 <= float(value) < np.inf for value in values.values()),
            "such values",
        )
        return np.array([values.get(node, 0) for node in self.nodes], np.float64)

    def sets(self, labels: NDArray[Any]) -> list[set[Any]]:
        """The nodes of each label, in the labels' order."""
        sets: list[set[Any]] = [set() for _ in range(labels.max(initial=-1) + 1)]
        for node, label in zip(self.nodes, labels.tolist(), strict=True):
            sets[label].add(node)
        return sets


def on_current_graphs(function: Callable[..., Any]) -> Callable[..., Any]:
    def current(value: Any) -> Any:
        return value.current() if isinstance(value, Converted) else value

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return function(*map(current, arguments), **{name: current(own) for name, own in keywords.items()})

    return call


def convert_from_nx(graph: Any, *_arguments: Any, **_which_attributes: Any) -> Converted:
    decline_if(not isinstance(graph, nx.Graph), f"a {type(graph).__name__} as a graph")
    return Converted(graph)


def convert_to_nx(value: Any, *, name: str | None = None) -> Any:
    return value.original if isinstance(value, Converted) else value
