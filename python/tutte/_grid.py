"""Maps of cells, for routes."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from . import _core
from ._arrays import FLOAT32, Array, Input
from ._call import Call
from ._devices import DeviceName, choose_device
from ._graph import require_device
from ._libraries import to_host


class Grid:
    """A matrix of cell costs on a device. A cell is named by its `(row, column)`.

    A move costs what the cell that it enters does, and zero and infinity block a cell. With `diagonals`, a
    diagonal move costs √2 times that, and cuts no corner.
    """

    def __init__(self, costs: Array, *, diagonals: bool = False, device: DeviceName = None) -> None:
        given = Input.of(costs, "the costs")
        # The copy is for pickling, and for naming a blocked cell.
        self._costs, self._library, self.diagonals = given.host().copy(), given.library, bool(diagonals)
        self._named = None if device is None else str(device)
        self._uploaded: tuple[_core.Device, _core.Grid] | None = None
        self._upload()

    def _upload(self) -> tuple[_core.Device, _core.Grid]:
        if self._uploaded is None:
            costs = Input.of(self._costs, "the costs")
            needs_f64 = costs.dtype != FLOAT32 and (self.diagonals or costs.dtype.kind == "f")
            device = choose_device(
                self._named, self._library.card, ("analysing", [self._costs.size]), needs_f64
            )
            self._uploaded = device, _core.Grid.from_costs(_core.Call(device), costs.host(), self.diagonals)
        return self._uploaded

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_uploaded": None}

    def __repr__(self) -> str:
        return f"<tutte.Grid of {self.shape[0]} × {self.shape[1]} cells on {self.device}>"

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and the columns."""
        return self._costs.shape[0], self._costs.shape[1]

    @property
    def device(self) -> str:
        """The id of the device that holds it."""
        return self._upload()[0].id

    def to(self, device: DeviceName) -> Self:
        """The same grid on another device."""
        grid = type(self)(self._costs, diagonals=self.diagonals, device=device)
        grid._library = self._library
        return grid

    @property
    def _resident(self) -> _core.Grid:
        return self._upload()[1]

    def _call(self, options: Mapping[str, Any]) -> Call:
        require_device(options, self._upload()[0], "grid")
        return Call(self._upload()[0], self._library, options)

    def _numbers(self, cells: Any, what: str) -> Input:
        places = Input.of_wholes(cells, what).host()
        if places.size and (places.shape[-1:] != (2,) or places.ndim > 2):
            raise ValueError(f"{what} must be (row, column) pairs, but the shape is {places.shape}")
        places = places.reshape(-1, 2)
        if (is_outside := ((places < 0) | (places >= self.shape)).any(axis=1)).any():
            raise ValueError(
                f"the cell {tuple(places[is_outside][0].tolist())} is off the grid of {self.shape}"
            )
        costs = self._costs[places[:, 0], places[:, 1]]
        if (is_blocked := (costs == 0) | np.isinf(costs)).any():
            raise ValueError(
                f"the cell {tuple(places[is_blocked][0].tolist())} is blocked, but is among {what}"
            )
        return Input.of(places.astype(np.int64) @ [self.shape[1], 1], what)

    def _named_vertices(self, numbers: Array) -> Array:
        if numbers is None:
            return None
        return self._library.from_host(np.stack(np.divmod(to_host(numbers), self.shape[1]), axis=-1))
