"""The ids of a graph's vertices, and the way between them and the numbers that the core knows."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Input


def objects(values: Iterable[Any]) -> NDArray[Any]:
    return np.fromiter(values, object)


class Ids:
    """Whole numbers that ascend, or text."""

    def __init__(self, values: NDArray[Any]) -> None:
        values.flags.writeable = False
        self.values = values

    def __reduce__(self) -> tuple[Any, ...]:
        return Ids, (self.values,)

    @property
    def are_text(self) -> bool:
        return bool(self.values.dtype == object)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.values)}

    def numbers(self, ids: Any, what: str) -> NDArray[Any]:
        if self.are_text:
            names = list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]
            # An element of an Arrow array is a scalar of its own kind.
            names = [name.as_py() if hasattr(name, "as_py") else name for name in names]
            wanted, places = (
                objects(names),
                np.array([self._places.get(name, -1) for name in names], np.int64),
            )
            is_unknown = places < 0
        else:
            wanted = Input.of_indices(ids, what).host()
            alike = wanted.astype(self.values.dtype)
            places = np.searchsorted(self.values, alike)
            is_unknown = (places == np.searchsorted(self.values, alike, "right")) | (
                (wanted < 0) != (alike < 0)
            )
            is_unknown |= alike.astype(wanted.dtype) != wanted
        if is_unknown.any():
            raise ValueError(
                f"the graph has no vertex {wanted[is_unknown].tolist()[0]!r}, which is among {what}"
            )
        return places

    def named(self, numbers: NDArray[Any]) -> NDArray[Any]:
        """The number −1 stays so if that can be no id, and else becomes None."""
        ids: NDArray[Any] = self.values[numbers]
        is_absent = numbers < 0
        if not is_absent.any():
            return ids
        if self.are_text or self.values[0] < 0 or self.values[-1] >= 2**63:
            return np.where(is_absent, np.array(None), ids.astype(object))
        return np.where(is_absent, -1, ids.astype(np.int64))
