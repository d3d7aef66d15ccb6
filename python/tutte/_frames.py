"""The data frame libraries.

Only key columns go to the core; the others never leave their library, and keep their types.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._libraries import is_instance

#: A table of pandas, Polars or pyarrow. Any other with `__arrow_c_stream__` counts as pyarrow's.
Frame: TypeAlias = Any


class Arrow:
    """pyarrow, and the interface of the others."""

    def adopt(self, frame: Any) -> Frame:
        return import_module("pyarrow").table(frame)

    def names(self, frame: Frame) -> list[Any]:
        return list(frame.column_names)

    def build(self, columns: Mapping[Any, Any]) -> Frame:
        return import_module("pyarrow").table(dict(columns))

    def take(self, column: Any, rows: NDArray[Any]) -> Any:
        """The row −1 is null."""
        return _without_views(column).take(import_module("pyarrow").array(rows, mask=rows < 0))

    def concat(self, first: Any, second: Any) -> Any:
        """One column of the values of both, each exactly as it was."""
        first, second = self.alike(first, second)
        return import_module("pyarrow").chunked_array(first.chunks + second.chunks, first.type)

    def alike(self, first: Any, second: Any) -> tuple[Any, Any]:
        """Both columns in one type that changes no value."""
        if self._type(first) == self._type(second):
            return first, second
        first, second = self._decoded(first), self._decoded(second)
        for own in self._common_types(first, second):
            cast = self._cast_exactly(first, own), self._cast_exactly(second, own)
            if cast[0] is not None and cast[1] is not None:
                return cast
        raise TypeError(
            f"no one type holds these keys of {self._type(first)} and of {self._type(second)} exactly; "
            "cast one, or keep both with left_on and right_on"
        )

    def _type(self, column: Any) -> Any:
        return column.type

    def _decoded(self, column: Any) -> Any:
        is_coded = import_module("pyarrow").types.is_dictionary(column.type)
        return _without_views(column).cast(_plain_type(column.type.value_type)) if is_coded else column

    def _common_types(self, first: Any, second: Any) -> Iterator[Any]:
        arrow, types = import_module("pyarrow"), [first.type, second.type]
        if all(map(arrow.types.is_timestamp, types)):
            types[1] = arrow.timestamp(second.type.unit, first.type.tz)
        with suppress(arrow.ArrowException):
            schemas = [arrow.schema({"key": own}) for own in types]
            yield arrow.unify_schemas(schemas, promote_options="permissive").types[0]
        yield from types
        if all(map(arrow.types.is_integer, types)):
            yield arrow.decimal128(20)

    def _cast_exactly(self, column: Any, to: Any) -> Any:
        arrow, compute = import_module("pyarrow"), import_module("pyarrow.compute")
        if column.null_count == len(column):
            return arrow.chunked_array([arrow.nulls(len(column), to)])
        with suppress(arrow.ArrowException):
            cast = column.cast(to)
            has_changed = compute.not_equal(cast.cast(column.type), column)
            # NaN is not equal to itself.
            if not compute.any(compute.and_(has_changed, compute.equal(column, column))).as_py():
                return cast
        return None

    def is_instant(self, column: Any) -> bool:
        types = import_module("pyarrow").types
        return bool(types.is_timestamp(column.type) or types.is_date(column.type))

    def range_type(self, column: Any) -> str | None:
        """The type of pandas' periods or intervals, which the core gets as text."""
        return None

    def _for_the_core(self, column: Any, name: Hashable) -> Any:
        if getattr(column.type, "extension_name", "").startswith("pandas."):
            raise TypeError(f"the column {name!r} is of {column.type}; pass it in a table of pandas")
        return column

    def _of_selected(self) -> "Arrow":
        return self

    def select(self, frame: Frame, names: Sequence[Hashable], *, are_ends: bool = False) -> Frame:
        """These columns, for the core.

        If the first two `are_ends` of edges, an instant is spelled alike in both.
        """
        known, library = self.names(frame), self._of_selected()
        for name in names:
            if name not in known:
                raise KeyError(f"there is no column {name!r} among {known}")
            if known.count(name) > 1:
                raise ValueError(f"several columns are called {name!r}")
        columns = [self._for_the_core(frame[name], name) for name in names]
        if are_ends and all(map(library.is_instant, columns[:2])):
            columns[:2] = library.alike(*columns[:2])
        shown = [str(name) + " " * names[:place].count(name) for place, name in enumerate(names)]
        return library.build(dict(zip(shown, columns, strict=True)))


def _plain_type(stored: Any) -> Any:
    """pyarrow has few functions for views."""
    arrow = import_module("pyarrow")
    if arrow.types.is_dictionary(stored):
        return arrow.dictionary(stored.index_type, _plain_type(stored.value_type), stored.ordered)
    if arrow.types.is_string_view(stored):
        return arrow.large_string()
    return arrow.large_binary() if arrow.types.is_binary_view(stored) else stored


def _without_views(column: Any) -> Any:
    return column if (plain := _plain_type(column.type)) == column.type else column.cast(plain)


class Pandas(Arrow):
    def adopt(self, frame: Any) -> Frame:
        if is_instance(frame, "pandas", "DataFrame"):
            return frame.reset_index(drop=True)
        columns = super().adopt(frame)
        for place, column in enumerate(columns.columns):
            columns = columns.set_column(place, columns.column_names[place], _without_views(column))
        return columns.to_pandas(integer_object_nulls=True)

    def names(self, frame: Frame) -> list[Any]:
        return list(frame.columns)

    def build(self, columns: Mapping[Any, Any]) -> Frame:
        return import_module("pandas").DataFrame(dict(columns), copy=False)

    def take(self, column: Any, rows: NDArray[Any]) -> Any:
        pandas = import_module("pandas")
        if isinstance(column.dtype, pandas.ArrowDtype):
            taken = super().take(self._as_arrow(column), rows)
            return pandas.Series(pandas.arrays.ArrowExtensionArray(taken))
        # With a gap, pandas would turn whole numbers into floats, and lose digits.
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub" and rows.min(initial=0) < 0:
            column = column.convert_dtypes()
        return pandas.Series(column.array.take(rows, allow_fill=True), dtype=column.dtype, copy=False)

    def concat(self, first: Any, second: Any) -> Any:
        if first.dtype == second.dtype or self.range_type(first):
            return import_module("pandas").concat([first, second], ignore_index=True)
        both = FRAMES["pyarrow"].concat(*(_without_views(self._as_arrow(own)) for own in (first, second)))
        return both.to_pandas(integer_object_nulls=True)

    def _as_arrow(self, column: Any) -> Any:
        arrow = import_module("pyarrow")
        return arrow.table({"values": arrow.array(column, from_pandas=True)})["values"]

    def range_type(self, column: Any) -> str | None:
        pandas, stored = import_module("pandas"), column.dtype
        stored = stored.categories.dtype if isinstance(stored, pandas.CategoricalDtype) else stored
        return str(stored) if isinstance(stored, pandas.PeriodDtype | pandas.IntervalDtype) else None

    def _for_the_core(self, column: Any, name: Hashable) -> Any:
        if self.range_type(column):
            categories = column.astype("category").cat
            column = categories.rename_categories([str(own) for own in categories.categories])
        try:
            return self._as_arrow(column)
        except (import_module("pyarrow").ArrowException, OverflowError) as error:
            raise TypeError(f"the values of the column {name!r} have no one type: {error}") from error

    def _of_selected(self) -> Arrow:
        return FRAMES["pyarrow"]


class Polars(Arrow):
    def adopt(self, frame: Any) -> Frame:
        if is_instance(frame, "pandas", "DataFrame"):
            frame = super().adopt(frame)
        return (
            frame if is_instance(frame, "polars", "DataFrame") else import_module("polars").DataFrame(frame)
        )

    def names(self, frame: Frame) -> list[Any]:
        return list(frame.columns)

    def build(self, columns: Mapping[Any, Any]) -> Frame:
        listed = {
            name: own.tolist() if own.dtype == np.dtype(object) else own for name, own in columns.items()
        }
        return import_module("polars").DataFrame(listed)

    def take(self, column: Any, rows: NDArray[Any]) -> Any:
        return column.gather(import_module("polars").Series(rows).replace(-1, None))

    def concat(self, first: Any, second: Any) -> Any:
        return import_module("polars").concat(self.alike(first, second))

    def _type(self, column: Any) -> Any:
        return column.dtype

    def _decoded(self, column: Any) -> Any:
        polars = import_module("polars")
        return column.cast(polars.String) if column.dtype in (polars.Enum, polars.Categorical) else column

    def _common_types(self, first: Any, second: Any) -> Iterator[Any]:
        polars, types = import_module("polars"), [first.dtype, second.dtype]
        if types == [polars.Datetime] * 2:
            types[1] = polars.Datetime(second.dtype.time_unit, first.dtype.time_zone)
        with suppress(polars.exceptions.PolarsError):
            empty = [polars.DataFrame(schema={"key": own}) for own in types]
            yield polars.concat(empty, how="vertical_relaxed").dtypes[0]
        yield from types

    def _cast_exactly(self, column: Any, to: Any) -> Any:
        polars = import_module("polars")
        if column.null_count() == len(column):
            return polars.Series(column.name, dtype=to).extend_constant(None, len(column))
        with suppress(polars.exceptions.PolarsError):
            if (cast := column.cast(to)).cast(column.dtype).equals(column):
                return cast
        return None

    def is_instant(self, column: Any) -> bool:
        return column.dtype in (import_module("polars").Datetime, import_module("polars").Date)

    def _for_the_core(self, column: Any, name: Hashable) -> Any:
        # Polars exports these types in forms that Arrow's Rust crates refuse.
        polars = import_module("polars")
        if str(column.dtype) in ("Int128", "UInt128"):
            return column.cast(polars.Decimal(38, 0))
        return column.cast(bool) if column.dtype == polars.Null else column


FRAMES = {"pandas": Pandas(), "polars": Polars(), "pyarrow": Arrow()}


def is_frame(value: object) -> bool:
    """Whether it is a table, and not one column."""
    is_column = any(
        is_instance(value, *own)
        for own in [("pandas", "Series"), ("polars", "Series"), ("pyarrow", "ChunkedArray")]
    )
    return hasattr(value, "__arrow_c_stream__") and not is_column


def frame_library(frame: Frame) -> str:
    if not is_frame(frame):
        advice = "; collect it first" if hasattr(frame, "collect") else ""
        raise TypeError(
            f"this takes a table of pandas, Polars or pyarrow, not {type(frame).__name__}{advice}"
        )
    return next((name for name in ("pandas", "polars") if is_instance(frame, name, "DataFrame")), "pyarrow")
