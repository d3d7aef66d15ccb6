"""The data frame libraries.

Only key columns go to the core; the others never leave their library, and keep their types.
"""

from collections.abc import Hashable, Mapping, Sequence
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

    def column(self, frame: Frame, name: Hashable) -> Any:
        return frame[name]

    def build(self, columns: Mapping[Any, Any]) -> Frame:
        return import_module("pyarrow").table(dict(columns))

    def take(self, column: Any, rows: NDArray[Any]) -> Any:
        """The row −1 is null."""
        arrow = import_module("pyarrow")
        if column.type == arrow.string_view():
            column = column.cast(arrow.large_string())
        return column.take(arrow.array(rows, mask=rows < 0))

    def coalesce(self, first: Any, second: Any) -> Any:
        return import_module("pyarrow.compute").coalesce(first, second)

    def select(self, frame: Frame, names: Sequence[Hashable]) -> Frame:
        """These columns, named by their places, for the core."""
        known = self.names(frame)
        for name in names:
            if name not in known:
                raise KeyError(f"there is no column {name!r} among {known}")
            if known.count(name) > 1:
                raise ValueError(f"several columns are called {name!r}")
        shown = [str(name) + " " * names[:place].count(name) for place, name in enumerate(names)]
        return self.build({own: self.column(frame, name) for own, name in zip(shown, names, strict=True)})


class Pandas(Arrow):
    def adopt(self, frame: Any) -> Frame:
        if is_instance(frame, "pandas", "DataFrame"):
            return frame.reset_index(drop=True)
        return super().adopt(frame).to_pandas(integer_object_nulls=True)

    def names(self, frame: Frame) -> list[Any]:
        return list(frame.columns)

    def build(self, columns: Mapping[Any, Any]) -> Frame:
        return import_module("pandas").DataFrame(dict(columns), copy=False)

    def take(self, column: Any, rows: NDArray[Any]) -> Any:
        # With a gap, pandas would turn whole numbers into floats, and lose digits.
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iub" and rows.min(initial=0) < 0:
            column = column.convert_dtypes()
        taken = column.array.take(rows, allow_fill=True)
        return import_module("pandas").Series(taken, dtype=column.dtype, copy=False)

    def coalesce(self, first: Any, second: Any) -> Any:
        has_first = first.notna()
        return (
            import_module("pandas")
            .concat([first[has_first], second[~has_first]])
            .sort_index()
            .reset_index(drop=True)
        )


class Polars(Arrow):
    def adopt(self, frame: Any) -> Frame:
        if is_instance(frame, "pandas", "DataFrame"):
            frame = frame.reset_index(drop=True)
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

    def coalesce(self, first: Any, second: Any) -> Any:
        polars = import_module("polars")
        return polars.select(polars.coalesce(first, second)).to_series()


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
