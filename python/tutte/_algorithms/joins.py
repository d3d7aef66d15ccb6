"""Joins on equal keys, of data frames and of arrays."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias, Unpack

import numpy as np

from .. import _core
from .._arrays import Array, Input
from .._call import BudgetOptions, Call, Stream, any_count, checked, flag
from .._devices import DeviceName, open_device
from .._frames import FRAMES, Arrow, Frame, frame_library, is_frame
from .._libraries import NUMPY, library_of

#: A data frame, a vector of keys, or a tuple of vectors for a key of several columns.
Table: TypeAlias = Any
Columns: TypeAlias = Hashable | list[Hashable]


class JoinOptions(BudgetOptions, total=False):
    """`BudgetOptions`, and the keywords of joins.

    on: the key column of two data frames, or a list of them. `left_on` and `right_on` name each side's.
    how: "inner" by default. "semi" and "anti" give the left rows that have a partner, or that have none.
    ordered: gives the rows by left row and then by right row. It is the default only in `join`.
    method: by default hashing, or CMD if the tables exceed the budget or there are several `devices`.
    """

    on: Columns
    left_on: Columns
    right_on: Columns
    how: Literal["inner", "left", "right", "full", "semi", "anti"]
    ordered: bool
    method: Literal["hash", "sort_merge", "cmd"] | None
    devices: Sequence[DeviceName]


@dataclass(frozen=True, eq=False)
class JoinedRows:
    """The place of each joined row in the `left` table and in the `right`, or -1.

    A semi or an anti join has no right ones.
    """

    left: Array
    right: Array
    status: str


@dataclass(frozen=True)
class JoinCount:
    """The number of joined rows."""

    rows: int
    status: str


class _Keys(NamedTuple):
    columns: tuple[Input, ...]
    #: Zero for a null.
    valid: Input | None


class _Question(NamedTuple):
    left: object
    right: object
    how: str
    ordered: bool
    method: str | None
    devices: list[_core.Device]


def _key_names(options: Mapping[str, Any]) -> list[list[Hashable]]:
    on, left, right = (options.get(name) for name in ("on", "left_on", "right_on"))
    if (left is None, right is None) != (on is not None,) * 2:
        raise TypeError("name the key columns with `on`, or with `left_on` and `right_on`")
    names = [own if isinstance(own, list) else [own] for own in ((left, right) if on is None else (on, on))]
    if len(names[0]) != len(names[1]) or not names[0]:
        raise ValueError(
            f"each side needs as many key columns, but they have {len(names[0])} and {len(names[1])}"
        )
    return names


def _frame_keys(left: Frame, right: Frame) -> list[_Keys]:
    return [
        _Keys(
            tuple(Input.of(words, "keys") for words in columns),
            None if valid is None else Input.of(valid, "keys"),
        )
        for columns, valid in _core.frame_keys(left, right)
    ]


def _selected(tables: Sequence[Frame], names: list[list[Hashable]]) -> list[Frame]:
    selected, ranges = [], []
    for table, own in zip(tables, names, strict=True):
        frames = FRAMES[frame_library(table)]
        selected.append(frames.select(adopted := frames.adopt(table), own))
        ranges.append([frames.range_type(adopted[name]) for name in own])
    for name, one, other in zip(names[0], *ranges, strict=True):
        if one != other:
            raise TypeError(f"the key {name!r} is of {one or other} on one side, and must be so on both")
    return selected


def _is_whole(column: Any) -> bool:
    library = library_of(column)
    if library is NUMPY and not isinstance(column, np.ndarray) and hasattr(column, "__arrow_c_stream__"):
        return False
    dtype = np.asarray(column).dtype if library is NUMPY else column.dtype
    return not np.ma.is_masked(column) and "int" in str(dtype)


def _keys(tables: Sequence[Table], options: Mapping[str, Any]) -> list[_Keys]:
    if any(is_frame(table) for table in tables):
        return _frame_keys(*_selected(tables, _key_names(options)))
    if options.keys() & {"on", "left_on", "right_on"}:
        raise TypeError("`on` names columns of data frames, but the tables are arrays")
    columns = [table if isinstance(table, tuple) else (table,) for table in tables]
    if len(columns[0]) != len(columns[1]) or not columns[0]:
        raise ValueError(
            f"each side needs as many key columns, but they have {len(columns[0])} and {len(columns[1])}"
        )
    if all(_is_whole(column) for side in columns for column in side):
        return [_Keys(tuple(_vector(column) for column in side), None) for side in columns]

    def as_frame(side: tuple[Any, ...]) -> Frame:
        on_host = (own if library_of(own) is NUMPY else library_of(own).to_host(own) for own in side)
        return FRAMES["pyarrow"].build({str(place): own for place, own in enumerate(on_host)})

    left, right = _frame_keys(*map(as_frame, columns))
    left.columns[0].library = library_of(columns[0][0])
    return [left, right]


def _vector(column: Array) -> Input:
    if len((keys := Input.of(column, "the keys")).shape) != 1:
        raise ValueError(f"keys must be a vector, or a tuple of vectors, but the shape is {keys.shape}")
    return keys


def _start(left: Table, right: Table, given: Mapping[str, Any]) -> tuple[Call, _Question]:
    options = checked(given, JoinOptions)
    sides = _keys([left, right], options)
    firsts = [side.columns[0] for side in sides]
    call = Call.on_arrays(firsts, ("joining", [sum(first.shape[0] for first in firsts)]), options)
    keys = [(call.send(side.columns), call.send(side.valid)) for side in sides]
    devices = [open_device(str(name)) for name in options.get("devices", ())]
    how, ordered = options.get("how", "inner"), flag(options.get("ordered", False), "ordered")
    return call, _Question(keys[0], keys[1], how, ordered, options.get("method"), devices)


def join_rows(left: Table, right: Table, **options: Unpack[JoinOptions]) -> JoinedRows:
    """Lists the rows of two tables whose keys are equal, as their places. A null matches nothing.

    Whole keys stay on their device. Those of other types, such as text, need pyarrow.

    >>> found = join_rows([7, 9, 7], [8, 7], how="left", ordered=True)
    >>> found.left, found.right
    (array([0, 1, 2]), array([ 1, -1,  1]))
    """
    call, question = _start(left, right, options)
    return JoinedRows(**call.answers(_core.join(call.core, question)))


def count_join(left: Table, right: Table, **options: Unpack[JoinOptions]) -> JoinCount:
    """Counts the rows that `join_rows` would give, without making them."""
    call, question = _start(left, right, options)
    return JoinCount(**_core.count_join(call.core, question))


def stream_join(
    left: Table, right: Table, *, piece_rows: int | None = None, **options: Unpack[JoinOptions]
) -> Stream[tuple[Array, Array]]:
    """Gives the left and the right rows of `join_rows` in pieces that keep to the memory budget, or to
    `piece_rows`.
    """
    call, question = _start(left, right, options)
    stream = _core.stream_join(call.core, question, any_count(piece_rows, "piece_rows"))
    return Stream(call, stream, lambda piece: (call.answer(piece[0]), call.answer(piece[1])))


def join(left: Frame, right: Frame, *, suffix: str = "_right", **options: Unpack[JoinOptions]) -> Frame:
    """Joins two tables of pandas, Polars or pyarrow, and gives a table of the left one's library.

    Keys may be numbers, text, dates and more, and compare by value. A null matches nothing, and in pandas NaN
    is one. A key that `on` names is given once, in a type that holds both sides' exactly. A right column
    whose name is taken gets the `suffix`. pandas' index is left out. A join that its `time_limit` cuts short
    raises `TimeoutError`.
    """
    frames = FRAMES[frame_library(left)]
    left, right = frames.adopt(left), FRAMES[frame_library(right)].adopt(right)
    found = join_rows(left, right, **{"ordered": True, **options})  # type: ignore[arg-type]
    if found.status != "complete":
        raise TimeoutError("the time limit passed before the join was complete")
    for names in (frames.names(left), FRAMES[frame_library(right)].names(right)):
        if len(set(names)) < len(names):
            raise ValueError(f"two columns have one name among {names}")
    columns = {name: frames.take(left[name], found.left) for name in frames.names(left)}
    if options.get("how") in ("semi", "anti"):
        return frames.build(columns)
    right, shared = frames.adopt(right), [] if options.get("on") is None else _key_names(options)[0]
    for name in frames.names(right):
        if name not in shared:
            own = name
            while own in columns or (own != name and own in frames.names(right)):
                own = f"{own}{suffix or '_'}"
            columns[own] = frames.take(right[name], found.right)
        elif found.left.min(initial=0) < 0:
            columns[name] = _coalesced(frames, left[name], right[name], found)
    return frames.build(columns)


def _coalesced(frames: Arrow, left: Any, right: Any, found: JoinedRows) -> Any:
    """The left key of each joined row, or the right one where there is no left row."""
    has_left = found.left >= 0
    both = frames.concat(frames.take(left, found.left[has_left]), frames.take(right, found.right[~has_left]))
    return frames.take(both, np.where(has_left, has_left.cumsum(), has_left.sum() + (~has_left).cumsum()) - 1)
