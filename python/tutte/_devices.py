"""Finding devices, and choosing one for a call."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from . import _core, _nvrtc
from ._errors import DeviceError

#: `"auto"`, `"cpu"`, `"cuda[:N]"` or `"wgpu[:N]"`, or anything that prints so, such as a `torch.device`.
DeviceName: TypeAlias = Any

#: A kind of work that `_core.Work` knows, and its sizes.
Work: TypeAlias = tuple[str, Sequence[int]]


@dataclass(frozen=True)
class DeviceInfo:
    """A device that was found.

    Pass its `id` as `device`. `software` marks a GPU that is emulated on the CPU.
    """

    id: str
    name: str
    backend: str
    driver: str
    software: bool

    def __str__(self) -> str:
        return self.id


class MemoryUse(NamedTuple):
    """The bytes that Tutte's arrays take on a device: now, and at most so far."""

    live: int
    peak: int


def devices() -> list[DeviceInfo]:
    """Every device that the drivers report, the best first. It opens none."""
    _nvrtc.prepare()
    return [DeviceInfo(**found) for found in _core.find_devices(None)]


def memory_use(device: DeviceName) -> MemoryUse:
    """The memory that Tutte takes on a device, without the freed buffers that it keeps for reuse."""
    return MemoryUse(*open_device(str(device)).memory_use())


def release_memory(device: DeviceName) -> None:
    """Gives the freed buffers that Tutte keeps for reuse back to the driver, so that another library can have
    them.
    """
    open_device(str(device)).release_memory()


@cache
def open_device(name: str) -> _core.Device:
    if name.lower().lstrip().startswith(("cuda", "auto")):
        _nvrtc.prepare()
    try:
        return _core.Device.open(name)
    except DeviceError as error:
        if _nvrtc.is_missing(error):
            error.add_note(_nvrtc.ADVICE)
        raise


def choose_device(named: DeviceName, card: int | None, work: Work, needs_f64: bool) -> _core.Device:
    """The device that is named, else the `card` that the input is on, else the quickest for the work."""
    name = (os.environ.get("TUTTE_DEVICE") or "auto") if named is None else str(named)
    if card is not None and name in ("auto", "cuda"):
        return open_device(f"cuda:{card}")
    if name != "auto":
        return open_device(name)
    estimate = _core.Work(*work)
    if not estimate.repays_a_gpu():
        return open_device("cpu")
    _nvrtc.prepare()
    return open_device(estimate.device(needs_f64).id)
