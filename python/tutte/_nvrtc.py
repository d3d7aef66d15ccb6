"""CUDA without its toolkit: the compiler and the headers from NVIDIA's wheels."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from . import _core
from ._errors import DeviceError

ADVICE = "`pip install 'tutte[cuda]'` brings NVRTC and its headers, so that no toolkit is needed"


def is_missing(error: DeviceError) -> bool:
    return any(part in str(error) for part in ("NVRTC was not found", "headers were not found"))


@cache
def prepare() -> None:
    """Comes before CUDA is first looked for. An installed toolkit is preferred."""
    try:
        _core.find_devices("cuda")
    except DeviceError as error:
        if is_missing(error):
            # Without the wheels, opening the device gives the error.
            with suppress(ImportError, RuntimeError):
                _load_wheels()


def _load_wheels() -> None:
    from cuda import pathfinder

    # The core then finds it by its bare name.
    pathfinder.load_nvidia_dynamic_lib("nvrtc")
    if headers := pathfinder.find_nvidia_header_directory("cudart"):
        # cubecl knows no other way. `putenv` leaves `os.environ`, which other libraries read, as it is.
        os.putenv("CUDA_PATH", str(Path(headers).parent))
