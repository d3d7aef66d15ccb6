"""Bipartite matchings. Of several best ones, these may give another than NetworkX's."""

from collections.abc import Hashable, Iterable
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

import tutte

from .graph import Converted, decline_if

__all__ = ["hopcroft_karp_matching", "minimum_weight_full_matching"]


class _Sides:
    """A bipartite graph's two sides, and its edges from the first as pairs of a row and a column."""

    def __init__(self, G: Converted, top_nodes: Iterable[Any] | None) -> None:
        decline_if(G.is_directed(), "a directed graph here")
        top = nx.bipartite.sets(G.original, top_nodes)[0]
        is_top = np.array([node in top for node in G.nodes], bool)
        decline_if(is_top.sum() < len(top) or (is_top[G.ends[0]] == is_top[G.ends[1]]).any(), "such sides")
        self.rows, self.columns = G.named(np.flatnonzero(is_top)), G.named(np.flatnonzero(~is_top))
        self.shape, self.is_kept = (len(self.rows), len(self.columns)), is_top[G.ends[0]]
        places = np.where(is_top, np.cumsum(is_top), np.cumsum(~is_top)) - 1
        self.pairs = places[G.ends[:, self.is_kept]]

    def mates(self, pairs: tuple[NDArray[Any], ...]) -> dict[Any, Any]:
        mates = {self.rows[row]: self.columns[column] for row, column in zip(*pairs, strict=True)}
        return mates | {mate: node for node, mate in mates.items()}


def hopcroft_karp_matching(G: Converted, top_nodes: Iterable[Any] | None = None) -> dict[Any, Any]:
    sides = _Sides(G, top_nodes)
    return sides.mates(tutte.bipartite_matching(sides.pairs, sides.shape).pairs())


def minimum_weight_full_matching(
    G: Converted, top_nodes: Iterable[Any] | None = None, weight: Hashable = "weight"
) -> dict[Any, Any]:
    decline_if(G.is_multigraph() or not len(G), "a multigraph or an empty graph here")
    weights, sides = G.weights(weight), _Sides(G, top_nodes)
    found = tutte.assign(
        tutte.Costs.from_pairs(list(sides.pairs), weights[sides.is_kept], sides.shape), saturate=True
    )
    if found.status != "optimal":
        raise ValueError("cost matrix is infeasible")
    return sides.mates(found.pairs())
