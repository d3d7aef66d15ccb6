"""The array libraries. Each takes its arrays to the host or to DLPack, and makes its own from answers.

None is imported here: an array of a library can only exist if the caller has imported that.
"""

import sys
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core

DLPACK_CUDA = 2

#: CUDA's legacy default stream, which has this number in DLPack and in the driver.
LEGACY_STREAM = 1


class Exported(NamedTuple):
    """A DLPack capsule, and the CUDA stream on which its array is ready."""

    capsule: object
    stream: int


@dataclass(frozen=True)
class Library:
    """NumPy, which also stands for lists and for any library that is not named below."""

    #: The CUDA card that its arrays are on, if they can be exchanged there.
    card: int | None = None

    def to_host(self, array: Any) -> NDArray[Any]:
        is_only_dlpack = hasattr(array, "__dlpack__") and not hasattr(array, "__array__")
        return np.from_dlpack(array) if is_only_dlpack else np.asarray(array)

    def from_host(self, array: NDArray[Any]) -> Any:
        return array

    def export(self, array: Any, dtype: np.dtype[Any]) -> Exported:
        """The array on its card, in this type and row by row."""
        raise NotImplementedError

    def borrow(self, answer: _core.Lent) -> Any:
        """An array in the answer's memory. One of int32 holds indices, and is widened."""
        raise NotImplementedError

    def nonzero(self, mask: Any) -> tuple[Any, ...]:
        return tuple(mask.nonzero())

    def scattered(self, shape: tuple[int, ...], places: tuple[Any, ...], values: Any) -> Any:
        """Zeros, but for the `values` at their `places`."""
        dense = np.zeros_like(values, shape=shape)
        dense[places] = values
        return dense


@cache
def _torch_type(dtype: np.dtype[Any]) -> Any:
    return getattr(import_module("torch"), dtype.name)


@dataclass(frozen=True)
class Torch(Library):
    place: Any = None

    def to_host(self, array: Any) -> NDArray[Any]:
        is_narrow = array.is_floating_point() and array.element_size() < 4
        return np.asarray((array.float() if is_narrow else array).numpy(force=True))

    def from_host(self, array: NDArray[Any]) -> Any:
        return import_module("torch").from_numpy(array).to(self.place)

    def export(self, array: Any, dtype: np.dtype[Any]) -> Exported:
        # A tensor's `__dlpack__` would take as long as a small solve, to order two streams.
        torch = sys.modules["torch"]
        if array.dtype != (wanted := _torch_type(dtype)) or array.is_neg() or not array.is_contiguous():
            array = array.detach().resolve_neg().to(wanted).contiguous()
        return Exported(torch.to_dlpack(array), torch.cuda.current_stream(self.card).cuda_stream)

    def borrow(self, answer: _core.Lent) -> Any:
        torch = sys.modules["torch"]
        tensor = torch.from_dlpack(answer.__dlpack__())
        return tensor.long() if tensor.dtype == torch.int32 else tensor

    def nonzero(self, mask: Any) -> tuple[Any, ...]:
        return tuple(mask.nonzero(as_tuple=True))

    def scattered(self, shape: tuple[int, ...], places: tuple[Any, ...], values: Any) -> Any:
        return values.new_zeros(shape).index_put_(places, values)


@dataclass(frozen=True)
class CuPy(Library):
    number: int = 0

    def to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.get())

    def from_host(self, array: NDArray[Any]) -> Any:
        cupy = import_module("cupy")
        with cupy.cuda.Device(self.number):
            return cupy.asarray(array)

    def export(self, array: Any, dtype: np.dtype[Any]) -> Exported:
        with array.device:
            packed = array.astype(dtype, order="C", copy=False)
            return Exported(packed.__dlpack__(stream=LEGACY_STREAM), LEGACY_STREAM)

    def borrow(self, answer: _core.Lent) -> Any:
        cupy = import_module("cupy")
        with cupy.cuda.Device(self.number):
            array = cupy.from_dlpack(answer)
            return array.astype(np.int64) if array.dtype == np.int32 else array


@dataclass(frozen=True)
class Jax(Library):
    """Unless `jax_enable_x64` is set, JAX has only 32 bits.

    Floats are then rounded, but no whole number is cut.
    """

    platform: str = "cpu"
    number: int = 0

    def from_host(self, array: NDArray[Any]) -> Any:
        jax = import_module("jax")
        with np.errstate(over="ignore"):
            narrow = array.astype(jax.dtypes.canonicalize_dtype(array.dtype), copy=False)
        if (narrow != array if array.dtype.kind == "i" else np.isinf(narrow) != np.isinf(array)).any():
            raise OverflowError("the answer needs 64 bits; set jax_enable_x64, or pass NumPy arrays")
        place = next(own for own in jax.local_devices(backend=self.platform) if own.id == self.number)
        return jax.device_put(narrow, place)

    def export(self, array: Any, dtype: np.dtype[Any]) -> Exported:
        with import_module("jax").enable_x64():
            return Exported(array.astype(dtype).__dlpack__(stream=LEGACY_STREAM), LEGACY_STREAM)

    def borrow(self, answer: _core.Lent) -> Any:
        jax = import_module("jax")
        has_64_bits = jax.config.jax_enable_x64
        with jax.enable_x64():
            array = jax.dlpack.from_dlpack(answer)
        if has_64_bits:
            return array.astype(np.int64) if array.dtype == np.int32 else array
        return array if array.itemsize == 4 else self.from_host(np.asarray(array))

    def scattered(self, shape: tuple[int, ...], places: tuple[Any, ...], values: Any) -> Any:
        return import_module("jax.numpy").zeros(shape, values.dtype).at[places].set(values)


NUMPY = Library()


def is_instance(value: object, module: str, name: str) -> bool:
    """Whether it is of a class of a library, without importing that."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name, ()))


def _card_of(array: Any) -> int | None:
    kind, number = array.__dlpack_device__()
    return number if kind == DLPACK_CUDA else None


@cache
def _torch_on(place: Any) -> Torch:
    # ROCm's builds call their cards "cuda" too.
    is_on_a_card = place.type == "cuda" and not import_module("torch").version.hip
    return Torch(place.index if is_on_a_card else None, place)


def library_of(array: Any) -> Library:
    if isinstance(array, np.ndarray):
        return NUMPY
    if is_instance(array, "torch", "Tensor"):
        return _torch_on(array.device)
    if is_instance(array, "cupy", "ndarray"):
        return CuPy(_card_of(array), array.device.id)
    if is_instance(array, "jax", "Array"):
        if is_instance(array, "jax.core", "Tracer"):
            raise TypeError("Tutte cannot be traced; call it outside jit, or through jax.pure_callback")
        first, *others = array.devices()
        is_on_a_card = first.platform == "gpu" and not others
        return Jax(_card_of(array) if is_on_a_card else None, first.platform, first.id)
    return NUMPY


def to_host(array: Any) -> NDArray[Any]:
    return library_of(array).to_host(array)
