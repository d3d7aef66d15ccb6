"""What all calls share: their common options, and the way of arrays into the core and back."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, Self, TypedDict, TypeVar

import numpy as np

from . import _core
from ._arrays import FLOAT64, Input
from ._devices import DeviceName, Work, choose_device
from ._libraries import Library

Piece = TypeVar("Piece")


class Progress(NamedTuple):
    """How far a call has come: an estimate of the share that is done, and the steps so far."""

    fraction: float
    steps: int


class Options(TypedDict, total=False):
    """The keywords that every algorithm takes.

    device: where to run. By default it is `$TUTTE_DEVICE`, else the card of the input, else the quickest for
        the input's size. A `Graph` is used where it is, and `Graph.to` moves it.
    time_limit: the seconds after which the best answer so far is given, with the status `"time_limit"`.
    progress: called with a `Progress` up to 25 times a second, on the caller's thread. An exception from it
        stops the call.
    """

    device: DeviceName
    time_limit: float | None
    progress: Callable[[Progress], object] | None


class BudgetOptions(Options, total=False):
    """`Options`, and `memory_budget`: the most bytes to take on the device, beside the input."""

    memory_budget: int | None


def checked(options: Mapping[str, Any], known: Any) -> dict[str, Any]:
    """Refuses a keyword that the `known` TypedDict lacks."""
    for name in options:
        if name not in known.__optional_keys__:
            raise TypeError(f"this call takes no keyword {name!r}")
    return dict(options)


def count(value: Any, name: str) -> int:
    """A whole number from 0."""
    if not 0 <= (whole := operator.index(value)) < 2**64:
        raise ValueError(f"{name} is {value}, but must be at least 0 and below 2**64")
    return whole


def flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def any_count(value: Any, name: str) -> int | None:
    return None if value is None else count(value, name)


class Call:
    """One call on a device, whose answers are arrays of a `library`."""

    def __init__(self, device: _core.Device, library: Library, options: Mapping[str, Any] = {}) -> None:
        self.device, self.library = device, library
        progress = options.get("progress")
        if not (progress is None or callable(progress)):
            raise TypeError(f"progress must be a function, not {type(progress).__name__}")
        self.core = _core.Call(
            device,
            not self._runs_on(library.card),
            options.get("time_limit"),
            any_count(options.get("memory_budget"), "memory_budget"),
            None if progress is None else lambda fraction, steps: progress(Progress(fraction, steps)),
        )

    @classmethod
    def on_arrays(cls, inputs: Sequence[Input], work: Work, options: Mapping[str, Any]) -> Self:
        """The first of the `inputs` decides the library of the answers."""
        library, needs_f64 = inputs[0].library, any(array.dtype == FLOAT64 for array in inputs)
        return cls(choose_device(options.get("device"), library.card, work, needs_f64), library, options)

    def _runs_on(self, card: int | None) -> bool:
        return card is not None and self.device.id == f"cuda:{card}"

    def send(self, array: Input | tuple[Input, ...] | None) -> Any:
        """An argument for the core. A tuple is the rows of a matrix."""
        if array is None:
            return None
        if isinstance(array, tuple):
            return tuple(self.send(row) for row in array)
        if self._runs_on(array.card):
            return array.library.export(array.data, array.dtype)
        return array.host()

    def answer(self, value: Any) -> Any:
        if isinstance(value, _core.Lent):
            return self.library.borrow(value)
        return self.library.from_host(value) if isinstance(value, np.ndarray) else value

    def answers(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.answer(value) for name, value in fields.items()}


class Stream(Generic[Piece]):
    """An answer in pieces. Once it has ended, `status` is `"complete"` if they were all."""

    def __init__(self, call: Call, core: _core.Stream, convert: Callable[[Any], Piece]) -> None:
        self._call, self._pieces, self._convert = call, core, convert
        self.status: str | None = None

    def __iter__(self) -> Iterator[Piece]:
        return self

    def __next__(self) -> Piece:
        step = self._pieces.advance(self._call.core)
        self.status = step["status"]
        if step["piece"] is None:
            raise StopIteration
        return self._convert(step["piece"])
