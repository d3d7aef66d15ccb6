"""The ids of a graph's vertices, and the way between them and the numbers that the core knows."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Input
from ._libraries import NUMPY, library_of


def objects(values: Iterable[Any]) -> NDArray[Any]:
    return np.fromiter(values, object)


def _listed(ids: Any) -> list[Any]:
    """A vector's values as Python's own, or one id."""
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(ids, method):
            ids = getattr(ids, method)()
    ids = ids.as_py() if hasattr(ids, "as_py") else ids
    return list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str) else [ids]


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
            names = _listed(ids)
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


def has_text(ids: Any) -> bool:
    """Whether a vector has any text."""
    if library_of(ids) is not NUMPY:
        return False
    # NumPy would pad each text of a list to the longest.
    may_have = isinstance(ids, list | tuple) or np.asarray(ids).dtype.kind in "OUT"
    return may_have and any(isinstance(name, str) for name in _listed(ids))


def text_ids(*ends: Any) -> Ids | None:
    """The ids that the ends of some edges name, unless none is text."""
    if not any(map(has_text, ends)):
        return None
    names = dict.fromkeys(name for end in ends for name in _listed(end))
    for name in names:
        if isinstance(name, str):
            continue
        if str(name) in ("None", "nan", "<NA>"):
            raise ValueError(f"an id is missing: it is {name}")
        raise TypeError(f"the ids must all be text or all be whole numbers, but {name!r} is among text")
    return Ids(objects(map(str, names)))
