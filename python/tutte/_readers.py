"""Files, read by the rules of the `tutte` command.

Its flags are keywords here: `--source-column` is `source_column`.
"""

import os
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._call import checked
from ._costs import Costs, CostsLike
from ._devices import DeviceName
from ._errors import ReadError
from ._frames import Frame
from ._graph import Graph, label_names
from ._grid import Grid

Path: TypeAlias = str | os.PathLike[str]

#: A column's name, or its position from 1.
Column: TypeAlias = str | int


class TableOptions(TypedDict, total=False):
    """How to read a table, where the file does not say.

    An ambiguous file raises a `ReadError` that names the command's flag, with a note that gives its keyword.

    format: "csv", "parquet", "arrow", "xlsx", "npy", "npz", or one of the reader's own, such as "mtx".
    header: whether there is a header row.
    delimiter: one character. A space stands for any run of spaces and tabs.
    literal_quotes: whether quotes are plain characters.
    sheet: that of a workbook, by name or by position from 1.
    ignore_column: a column to leave out, or a list of them.
    totals: whether the last row holds totals, and is to be left out.
    encoding: such as "windows-1252". By default it is UTF-8, or what a byte-order mark says.
    null: the text of a missing value. Once it is given, NA is a name.
    decimal: the decimal mark.
    compare: whether ids compare as they are spelled, or numbers, dates and times among them by value.
    column: the columns of roles, such as `{"vertex": 2}`.
    """

    format: str
    header: bool
    delimiter: str
    literal_quotes: bool
    sheet: Column
    ignore_column: Column | list[Column]
    totals: bool
    encoding: str
    null: str
    decimal: Literal["point", "comma"]
    compare: Literal["text", "value"]
    column: Mapping[str, Column]


@dataclass(frozen=True, eq=False)
class CostFile:
    """`costs` for `assign` or `transport`: an array, which is masked if it has empty cells, or sparse
    `Costs`.

    The labels and the amounts are None if there are none.
    """

    costs: CostsLike
    row_labels: list[str] | None
    column_labels: list[str] | None
    supply: NDArray[Any] | None
    demand: NDArray[Any] | None


@dataclass(frozen=True, eq=False)
class ItemFile:
    """Items as whole numbers: the profits times 10 ** `profit_decimals`, and the weights and the capacity
    times 10 ** `weight_decimals`.
    """

    profits: NDArray[Any]
    weights: NDArray[Any]
    quantities: NDArray[Any] | None
    capacity: int | None
    names: list[str] | None
    profit_decimals: int
    weight_decimals: int


@dataclass(frozen=True, eq=False)
class SetFile:
    """`values` are for `MultiCosts.euclidean` if they `are_points`, and else for `MultiCosts.pairwise`.

    A table also gives each set's name and size, and perhaps its items' labels. Smaller sets are padded.
    """

    values: NDArray[Any]
    are_points: bool
    names: list[str] | None
    sizes: list[int] | None
    labels: list[list[str]] | None


@dataclass(frozen=True, eq=False)
class Positions:
    """`[vertices, 2]` coordinates for `routes`, and whether they are longitudes and latitudes."""

    coordinates: NDArray[Any]
    lon_lat: bool


def _names(*columns: Column | None) -> list[str | None]:
    return [None if column is None else str(column) for column in columns]


def _table(given: Mapping[str, Any]) -> dict[str, Any]:
    options = dict.fromkeys(TableOptions.__optional_keys__) | checked(given, TableOptions)
    ignored = options["ignore_column"]
    return options | {
        "sheet": _names(options["sheet"])[0],
        "ignore_column": _names(
            *([] if ignored is None else ignored if isinstance(ignored, list | tuple) else [ignored])
        ),
        "column": [(role, str(column)) for role, column in (options["column"] or {}).items()],
    }


def _keyword(flag: str) -> str:
    if side := re.fullmatch(r"(supply|demand)-(.+)", flag):
        return f"{side[1]}_options={{{side[2].replace('-', '_')!r}: …}}"
    return {"no-header": "header=False", "unweighted": "unweighted=True"}.get(
        flag, flag.replace("-", "_") + "=…"
    )


def _read(reader: Callable[..., Any], path: Path, *arguments: Any, depth: int = 3) -> Any:
    """Calls one of the core's readers, and gives its notes as warnings.

    `depth` is that of the user's call.
    """
    os.stat(path)
    try:
        found = reader(path, *arguments)
    except ReadError as error:
        flags = dict.fromkeys(re.findall(r"(?<= )--([a-z][a-z-]+)", str(error)))
        if flags:
            error.add_note("In Python, " + ", and ".join(f"--{flag} is {_keyword(flag)}" for flag in flags))
        raise
    for note in found.pop("notes") if isinstance(found, dict) else []:
        warnings.warn(f"{os.fspath(path)}: {note}", stacklevel=depth)
    return found


def read_graph(
    path: Path,
    *,
    source_column: Column | None = None,
    target_column: Column | None = None,
    weight: Column | None = None,
    edge_labels: Column | None = None,
    oneway_column: Column | None = None,
    undirected: bool = False,
    unweighted: bool = False,
    negative_weights: bool = False,
    infinite: Literal["refused", "no_edge"] = "refused",
    device: DeviceName = None,
    **table: Unpack[TableOptions],
) -> Graph:
    """Reads a table of edges, Matrix Market, GraphML, DIMACS, METIS and more, packed or not.

    Vertices keep the file's ids.
    """
    columns = _names(source_column, target_column, weight, edge_labels, oneway_column)
    found = _read(
        _core.read_graph, path, columns, undirected, unweighted, negative_weights, infinite, _table(table)
    )
    return Graph._of_read(found, device)


def read_map(path: Path, *, diagonals: bool = True, device: DeviceName = None) -> Grid:
    """Reads a Moving AI map, in which each open cell costs 1."""
    return Grid(_read(_core.read_map, path), diagonals=diagonals, device=device)


def read_costs(
    path: Path,
    *,
    labels: Literal["none", "rows", "columns", "both"] | None = None,
    row_column: Column | None = None,
    column_column: Column | None = None,
    cost_column: Column | None = None,
    maximize: bool = False,
    supply: Path | None = None,
    demand: Path | None = None,
    supply_options: TableOptions | None = None,
    demand_options: TableOptions | None = None,
    **table: Unpack[TableOptions],
) -> CostFile:
    """Reads a cost matrix or a list of pairs, and perhaps the files of the rows' `supply` and the columns'
    `demand`.

    `labels` says which sides have labels, where those are numbers. `maximize` says which infinity forbids a
    pair.
    """
    if labels not in (None, "none", "rows", "columns", "both"):
        raise ValueError(f"labels is {labels!r}, but must be 'none', 'rows', 'columns' or 'both'")
    sides = None if labels is None else [labels in (side, "both") for side in ("rows", "columns")]
    shared = {
        name: value for name, value in table.items() if name in ("encoding", "null", "decimal", "compare")
    }
    files = (supply, supply_options), (demand, demand_options)
    amounts = [None if file is None else (file, _table(shared | dict(own or {}))) for file, own in files]
    found = _read(
        _core.read_costs,
        path,
        _names(row_column, column_column, cost_column),
        sides,
        maximize,
        amounts,
        _table(table),
    )
    if found["pairs"] is not None:
        costs: CostsLike = Costs.from_pairs(found["pairs"].T, found["values"], found["shape"])
    else:
        costs = found["values"].reshape(found["shape"])
        if len(found["forbidden"]):
            mask = np.zeros(costs.size, bool)
            mask[found["forbidden"]] = True
            costs = np.ma.MaskedArray(costs, mask.reshape(costs.shape))
    return CostFile(costs, found["labels"][0], found["labels"][1], found["supply"], found["demand"])


def read_items(
    path: Path,
    *,
    profit_column: Column | None = None,
    weight_column: Column | None = None,
    quantity_column: Column | None = None,
    name_column: Column | None = None,
    **table: Unpack[TableOptions],
) -> ItemFile:
    """Reads the items of a knapsack, exactly.

    With `format="numbers"` it reads those of a subset sum, as the weights.
    """
    columns = _names(profit_column, weight_column, quantity_column, name_column)
    return ItemFile(**_read(_core.read_items, path, columns, _table(table)))


def read_sets(
    path: Path,
    *,
    points: bool = False,
    set_column: Column | None = None,
    label_column: Column | None = None,
    coordinate_columns: Sequence[Column] = (),
    **table: Unpack[TableOptions],
) -> SetFile:
    """Reads the sets of a multidimensional assignment.

    `points` says that an array holds those, and not costs.
    """
    columns = [coordinate_columns] if isinstance(coordinate_columns, str) else coordinate_columns
    found = _read(
        _core.read_sets, path, points, *_names(set_column, label_column), _names(*columns), _table(table)
    )
    names, sizes = ([own[part] for own in found["sets"]] if found["sets"] else None for part in (0, 1))
    return SetFile(
        found["values"].reshape(found["shape"]), found["are_points"], names, sizes, found["labels"]
    )


def read_table(path: Path, *, keep_empty_rows: bool | None = None, **table: Unpack[TableOptions]) -> Frame:
    """Reads any table as a `pyarrow.Table`, with every cell as it was, so a CSV's columns are text."""
    return import_module("pyarrow").table(
        _read(_core.read_table, path, keep_empty_rows, _table(table))["table"]
    )


def _about_vertices(path: Path, graph: Graph, what: str, table: Mapping[str, Any]) -> Any:
    return _read(
        _core.read_places, path, what, [str(own) for own in graph.ids.tolist()], _table(table), depth=4
    )["data"]


def read_vertices(path: Path, graph: Graph, **table: Unpack[TableOptions]) -> NDArray[Any]:
    """Reads a list of the graph's vertices."""
    listed: NDArray[Any] = graph.ids[_about_vertices(path, graph, "vertices", table)]
    return listed


def read_pairs(path: Path, graph: Graph, **table: Unpack[TableOptions]) -> NDArray[Any]:
    """Reads pairs of the graph's vertices as `[2, pairs]`, for `routes(graph, *pairs)`."""
    pairs: NDArray[Any] = graph.ids[_about_vertices(path, graph, "pairs", table).T]
    return pairs


def read_coordinates(path: Path, graph: Graph, **table: Unpack[TableOptions]) -> Positions:
    """Reads the position of each of the graph's vertices."""
    found = _about_vertices(path, graph, "coordinates", table)
    return Positions(found["points"], found["lon_lat"])


def read_labels(path: Path, graph: Graph, **table: Unpack[TableOptions]) -> NDArray[Any]:
    """Reads labels of the graph's vertices as text. A vertex that is not listed has None."""
    return label_names(_about_vertices(path, graph, "labels", table))


def read_seeds(path: Path, graph: Graph, **table: Unpack[TableOptions]) -> dict[str | None, dict[Any, float]]:
    """Reads sets of weighted vertices by the sets' names, for `pagerank_batch(graph, seeds.values())`.

    A lone set is under None.
    """
    found = _about_vertices(path, graph, "seeds", table)
    vertices, weights = graph.ids[found["vertices"]].tolist(), found["weights"].tolist()
    names = label_names(found["sets"]) if found["sets"] else [None] * len(vertices)
    sets: dict[str | None, dict[Any, float]] = {}
    for name, vertex, weight in zip(names, vertices, weights, strict=True):
        own = sets.setdefault(name, {})
        own[vertex] = own.get(vertex, 0.0) + weight
    return sets
