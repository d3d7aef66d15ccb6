"""Graphs that stay on their device."""

from collections.abc import Callable, Hashable, Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import FLOAT64, Array, Input, alike, csr_of, is_sparse
from ._call import Call, any_count
from ._devices import DeviceName, Work, choose_device, open_device
from ._frames import FRAMES, Frame, frame_library, is_frame
from ._ids import Ids, has_text, objects, text_ids
from ._libraries import NUMPY, Library, is_instance, to_host

#: A `Graph`, or an adjacency matrix that `Graph` takes. The latter is uploaded anew for each call.
GraphLike: TypeAlias = Any


@dataclass
class _Stored:
    """An unpickled graph's rows.

    They are uploaded at the first use, since a pool hangs if unpickling raises.
    """

    offsets: NDArray[Any]
    targets: NDArray[Any]
    weights: NDArray[Any] | None


class Graph:
    """A directed graph on a device.

    An undirected edge is there both ways, and loops and parallel edges are kept. `Graph(matrix)` takes an
    adjacency matrix: a sparse array of SciPy, CuPy or PyTorch, in which each stored entry is an edge, or a
    dense array, in which each entry that is not zero is. The entries are the weights.

    A vertex is named by its id, in every argument and answer. The ids are 0 to n - 1, unless the graph comes
    from `from_ids`, `from_frame`, `read_graph` or `subgraph`. An array with a value for each vertex is in the
    order of `ids`; a dict or a pandas Series in its place is read by id.

    Answers are arrays of the library that the graph came from. A graph never changes. It keeps what
    algorithms derive from it, so later calls are quicker than the first.

    >>> graph = Graph.from_edges([0, 0, 2], [1, 2, 0])
    >>> graph.out_degrees()
    array([2, 0, 1])
    """

    _rows: _core.Graph | _Stored
    _device: _core.Device | None
    #: The device as the user named it.
    _named: str | None
    _library: Library
    _ids: Ids | None = None
    _frames: str = "pandas"
    #: Each vertex's label and each edge's, if a file gave them.
    labels: NDArray[Any] | None = None
    edge_labels: NDArray[Any] | None = None

    def __init__(self, matrix: Array, *, undirected: bool = False, device: DeviceName = None) -> None:
        self._load(matrix, device)
        if undirected:
            self._rows = self._resident.undirected(self._call().core)

    def _load(
        self, matrix: Array, device: DeviceName, work: Callable[[int, int], Work] | None = None
    ) -> None:
        """`work` is given the vertices and the edges."""
        if is_frame(matrix) or is_instance(matrix, "networkx", "Graph"):
            raise TypeError(
                "this takes an adjacency matrix; for a table of edges use Graph.from_frame, "
                "and for a NetworkX graph pass backend='tutte' to NetworkX's function"
            )
        rows = csr_of(matrix) if is_sparse(matrix) else None
        values = Input.of(matrix, "the adjacency matrix") if rows is None else rows.values
        shape = values.shape if rows is None else rows.shape
        if len(shape) != 2 or shape[0] != shape[1]:
            raise ValueError(f"the adjacency matrix must be square, but its shape is {shape}")
        edges = int(np.prod(values.shape))
        call = self._place(values, values, device, work(shape[0], edges) if work else ("analysing", [edges]))
        if rows is None:
            self._rows = _core.Graph.from_adjacency(call.core, call.send(values))
        else:
            self._rows = _core.Graph.from_csr(call.core, *call.send((rows.offsets, rows.indices, values)))

    def _place(
        self, first: Input, weights: Input | None, device: DeviceName, work: Work | None = None
    ) -> Call:
        self._library, self._named = first.library, None if device is None else str(device)
        needs_f64 = weights is not None and weights.dtype == FLOAT64
        self._device = choose_device(
            device, first.library.card, work or ("analysing", first.shape[-1:]), needs_f64
        )
        return Call(self._device, self._library)

    @classmethod
    def from_edges(
        cls,
        sources: Array,
        targets: Array,
        weights: Array = None,
        *,
        vertex_count: int | None = None,
        undirected: bool = False,
        device: DeviceName = None,
    ) -> Self:
        """Builds a graph on the vertices 0 to `vertex_count` - 1, by default up to the greatest that is
        named.

        For PyTorch Geometric's `edge_index`, write `Graph.from_edges(*edge_index)`.
        """
        if has_text(sources) or has_text(targets):
            raise TypeError("from_edges takes the numbers of vertices; for text, use Graph.from_ids")
        graph, ends, own = cls.__new__(cls), _ends(sources, targets), _any_weights(weights)
        call, vertices = graph._place(ends[0], own, device), any_count(vertex_count, "vertex_count")
        graph._rows = _core.Graph.from_edges(call.core, call.send(ends), call.send(own), vertices, None)
        return graph.undirected() if undirected else graph

    @classmethod
    def from_ids(
        cls,
        sources: Array,
        targets: Array,
        weights: Array = None,
        *,
        undirected: bool = False,
        device: DeviceName = None,
    ) -> Self:
        """Builds a graph whose vertices are the ids that the edges name: any whole numbers, or text.

        >>> Graph.from_ids([700, 20], [20, -5]).ids
        array([ -5,  20, 700])
        """
        graph, own = cls.__new__(cls), _any_weights(weights)
        if (ids := text_ids(sources, targets)) is not None:
            ends = ids.numbers(sources, "the sources"), ids.numbers(targets, "the targets")
            graph = cls.from_edges(*ends, weights, device=device)
        else:
            rows = _ends(sources, targets)
            call = graph._place(rows[0], own, device)
            built = _core.Graph.from_ids(call.core, call.send(rows), call.send(own))
            graph._rows, ids = built["graph"], Ids(built["ids"])
        graph._ids = ids
        return graph.undirected() if undirected else graph

    @classmethod
    def from_frame(
        cls,
        edges: Frame,
        source: Hashable = "source",
        target: Hashable = "target",
        weight: Hashable = None,
        *,
        undirected: bool = False,
        device: DeviceName = None,
    ) -> Self:
        """Builds a graph from a table of pandas, Polars or pyarrow with an edge on each row.

        It has weights only if `weight` names their column. Ids are whole numbers or text, which is taken
        exactly as it is; those of another type, such as dates, become their text. A missing id or weight is a
        `ReadError`.
        """
        frames = FRAMES[library := frame_library(edges)]
        names = [source, target] if weight is None else [source, target, weight]
        graph = cls._of_read(
            _core.frame_edges(frames.select(frames.adopt(edges), names, are_ends=True)), device
        )
        graph._frames = library
        return graph.undirected() if undirected else graph

    @classmethod
    def _of_csr(cls, offsets: Array, targets: Array, weights: Array, device: DeviceName) -> Self:
        graph, own = cls.__new__(cls), _any_weights(weights)
        parts = Input.of(offsets, "the offsets"), Input.of(targets, "the targets")
        call = graph._place(parts[1], own, device)
        graph._rows = _core.Graph.from_csr(
            call.core, call.send(parts[0]), call.send(parts[1]), call.send(own)
        )
        return graph

    @classmethod
    def _of_read(cls, read: Mapping[str, Any], device: DeviceName) -> Self:
        """The graph of what the core read from a file or a frame. Whole ids are made to ascend."""
        graph, ids, edges = cls.__new__(cls), read["ids"], Input.of(read["edges"].T, "the edges")
        order = np.arange(len(ids)) if isinstance(ids, list) else np.argsort(ids, kind="stable")
        numbers = np.empty(len(ids), np.uint32)
        numbers[order] = np.arange(len(ids))
        weights = _any_weights(read["weights"])
        call = graph._place(edges, weights, device)
        graph._rows = _core.Graph.from_edges(
            call.core, call.send(edges), call.send(weights), len(ids), numbers
        )
        graph._ids = Ids(objects(ids) if isinstance(ids, list) else ids[order])
        if read["labels"]:
            graph.labels = label_names(read["labels"])[order]
        if read["edge_labels"]:
            graph.edge_labels = label_names(read["edge_labels"])[
                np.argsort(numbers[edges.data[0]], kind="stable")
            ]
        return graph

    @property
    def _resident(self) -> _core.Graph:
        if isinstance(rows := self._rows, _Stored):
            card = self._library.card
            device = f"cuda:{card}" if self._named is None and card is not None else self._named
            built = self._of_csr(rows.offsets, rows.targets, rows.weights, device)
            self._device, self._rows = built._device, built._resident
            return built._resident
        return rows

    def __getstate__(self) -> dict[str, Any]:
        if isinstance(rows := self._rows, _core.Graph):
            call = self._call(library=NUMPY).core
            offsets, targets = (rows.array(call, name).astype(np.uint32) for name in ("offsets", "targets"))
            rows = _Stored(offsets, targets, rows.array(call, "weights") if rows.is_weighted else None)
        return self.__dict__ | {"_rows": rows, "_device": None}

    def __copy__(self) -> Self:
        twin = self.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __repr__(self) -> str:
        edges = f"{self.edge_count} {'weighted ' if self._resident.is_weighted else ''}edges"
        return f"<tutte.Graph of {self.vertex_count} vertices and {edges} on {self.device}>"

    def _call(self, options: Mapping[str, Any] = {}, library: Library | None = None) -> Call:
        assert self._resident and self._device
        require_device(options, self._device, "graph")
        return Call(self._device, library or self._library, options)

    def _numbers(self, vertices: Any, what: str) -> Input:
        return Input.of_indices(vertices if self._ids is None else self._ids.numbers(vertices, what), what)

    def _named_vertices(self, numbers: Array) -> Array:
        if self._ids is None or numbers is None:
            return numbers
        ids = self._ids.named(to_host(numbers))
        return ids if ids.dtype == object else self._library.from_host(ids)

    def _by_vertex(self, values: Any, absent: Any = 0) -> Any:
        """Puts a mapping from ids, or a pandas Series that they index, in the vertices' order."""
        if is_instance(values, "pandas", "Series") and not np.array_equal(
            values.index, range(self.vertex_count)
        ):
            if not values.index.is_unique:
                raise ValueError("the Series has a vertex twice in its index")
            values = values.to_dict()
        if not isinstance(values, Mapping):
            return values
        places = self._numbers(list(values), "the keys").host()
        if ((places < 0) | (places >= self.vertex_count)).any():
            raise ValueError(f"a key is no vertex of the graph, which has {self.vertex_count}")
        by_place = dict(zip(places.tolist(), values.values(), strict=True))
        return [by_place.get(place, absent) for place in range(self.vertex_count)]

    def _derived(self, rows: _core.Graph, *, has_same_edges: bool = False) -> Self:
        graph = copy(self)
        graph._rows, graph.edge_labels = rows, self.edge_labels if has_same_edges else None
        return graph

    def _array(self, name: str) -> Array:
        call = self._call()
        return call.answer(self._resident.array(call.core, name))

    @property
    def device(self) -> str:
        """The id of the device that holds it."""
        return self._call().device.id

    @property
    def vertex_count(self) -> int:
        """The number of vertices."""
        return self._resident.vertex_count

    @property
    def edge_count(self) -> int:
        """The number of directed edges, so an undirected one counts twice."""
        return self._resident.edge_count

    @property
    def ids(self) -> NDArray[Any]:
        """Each vertex's id, as a NumPy array. Whole ids ascend."""
        return np.arange(self.vertex_count) if self._ids is None else self._ids.values

    def index(self, vertices: Any) -> Array:
        """The places of some vertices in `ids`, and so in each answer: `scores[graph.index(["Bern"])]`."""
        return self._library.from_host(self._numbers(vertices, "the vertices").host().astype(np.int64))

    def edges(self) -> Array:
        """A `[2, edges]` array of sources and targets, by source.

        Weights and masks of edges follow this order.
        """
        return self._named_vertices(self._array("edges"))

    def weights(self) -> Array:
        """Each edge's weight, or None."""
        return self._array("weights") if self._resident.is_weighted else None

    def out_degrees(self) -> Array:
        """The number of edges that leave each vertex."""
        return self._array("out_degrees")

    def in_degrees(self) -> Array:
        """The number of edges that enter each vertex."""
        return self._array("in_degrees")

    def is_undirected(self) -> bool:
        """Whether each edge has its own reverse, of the same weight."""
        return self._resident.is_undirected(self._call().core)

    def to_frame(
        self, library: Literal["pandas", "polars", "pyarrow"] | None = None, /, **columns: Array
    ) -> Frame:
        """A table of `id` and of arrays with a value for each vertex, as in
        `graph.to_frame(rank=found.scores)`.

        By default it is of the library that the edges came from, or else of pandas.
        """
        if (library := library or self._frames) not in FRAMES:  # type: ignore[assignment]
            raise ValueError(f"library is {library!r}, but must be one of {list(FRAMES)}")
        on_host = {name: to_host(values) for name, values in columns.items()}
        for name, values in on_host.items():
            if name == "id" or values.shape != (self.vertex_count,):
                raise ValueError(
                    f"the column {name!r} must have a value for each vertex, and another name than 'id'"
                )
        return FRAMES[str(library)].build({"id": self.ids.copy()} | on_host)

    def to(self, device: DeviceName) -> Self:
        """The same graph on another device."""
        if open_device(str(device)).id == self.device:
            return self
        graph = copy(self)
        graph.__dict__.update(self.__getstate__(), _named=str(device))
        return graph._derived(graph._resident, has_same_edges=True)

    def transpose(self) -> Self:
        """The graph with every edge reversed."""
        return self._derived(self._resident.transpose(self._call().core))

    def undirected(self) -> Self:
        """The graph with each edge going both ways. One that `is_undirected` stays as it is.

        In any other, two opposite edges become parallel ones, until `simple` joins them.
        """
        rows = self._resident.undirected(self._call().core)
        return self._derived(rows, has_same_edges=rows.edge_count == self.edge_count)

    def simple(self, parallels: Literal["sum", "min", "first"] = "sum") -> Self:
        """The graph without loops, and with one edge in place of parallel ones, whose weight `parallels`
        gives.
        """
        return self._derived(self._resident.simple(self._call().core, parallels))

    def with_weights(self, weights: Array) -> Self:
        """The same edges with these weights, in the order of `edges`, or with None."""
        call = self._call()
        return self._derived(
            self._resident.with_weights(call.core, call.send(_any_weights(weights))), has_same_edges=True
        )

    def subgraph(self, mask: Array) -> Self:
        """The vertices for which `mask` is true, which keep their ids, and the edges between them."""
        call, kept = self._call(), mask_of(self._by_vertex(mask, False))
        graph = self._derived(self._resident.subgraph(call.core, call.send(kept)))
        places = np.flatnonzero(kept.host())
        graph._ids, graph.labels = Ids(self.ids[places]), None if self.labels is None else self.labels[places]
        return graph

    def edge_subgraph(self, mask: Array) -> Self:
        """All vertices, and the edges for which `mask` is true."""
        call = self._call()
        return self._derived(self._resident.edge_subgraph(call.core, call.send(mask_of(mask))))

    def with_edges(
        self, sources: Array, targets: Array, weights: Array = None, *, vertex_count: int | None = None
    ) -> Self:
        """The graph with further edges, each one way. Their weights must fit the graph's type.

        If its ids are 0 to n - 1, they may have new vertices.
        """
        if vertex_count is not None and self._ids is not None:
            raise ValueError("a graph with ids of its own cannot gain vertices")
        call, ends = self._call(), self._ends(sources, targets)
        own, vertices = call.send(_any_weights(weights)), any_count(vertex_count, "vertex_count")
        return self._derived(self._resident.with_edges(call.core, call.send(ends), own, vertices))

    def without_edges(self, sources: Array, targets: Array) -> Self:
        """The graph without these edges, and those parallel to them.

        One that is not there is a `ValueError`.
        """
        call, ends = self._call(), self._ends(sources, targets)
        rows = self._resident.without_edges(call.core, call.send(ends))
        if isinstance(rows, tuple):
            source, target = rows if self._ids is None else self.ids[list(rows)].tolist()
            raise ValueError(f"the graph has no edge from {source!r} to {target!r}")
        return self._derived(rows)

    def _ends(self, sources: Array, targets: Array) -> tuple[Input, ...]:
        return alike(
            "the sources and the targets",
            self._numbers(sources, "the sources"),
            self._numbers(targets, "the targets"),
        )


def _ends(sources: Array, targets: Array) -> tuple[Input, ...]:
    return alike(
        "the sources and the targets",
        Input.of_indices(sources, "the sources"),
        Input.of_indices(targets, "the targets"),
    )


def _any_weights(weights: Array) -> Input | None:
    return None if weights is None else Input.of(weights, "the weights")


def mask_of(mask: Array) -> Input:
    """Refuses numbers, which could be meant as a list."""
    array = Input.of(mask, "a mask")
    if "bool" not in str(array.data.dtype) and 0 not in array.shape:
        raise TypeError(f"a mask must be of booleans, not {array.data.dtype}")
    return array


def label_names(labelling: Mapping[str, Any]) -> NDArray[Any]:
    """Each item's label, or None."""
    names: NDArray[Any] = objects([*labelling["names"], None])[labelling["codes"]]
    return names


def require_device(options: Mapping[str, Any], device: _core.Device, what: str) -> None:
    named = options.get("device")
    if named is not None and str(named) != "auto" and open_device(str(named)).id != device.id:
        raise ValueError(f"the {what} is on {device.id}, not on {named}; move it with `.to({str(named)!r})`")


def start(
    graph: GraphLike, options: Mapping[str, Any], work: Callable[[int, int], Work] | None = None
) -> tuple[Graph, Call]:
    """The graph that an algorithm was given, and a call on its device."""
    if not isinstance(graph, Graph):
        matrix, graph = graph, Graph.__new__(Graph)
        graph._load(matrix, options.get("device"), work)
        options = {**options, "device": None}
    return graph, graph._call(options)
