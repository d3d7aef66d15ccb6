"""Arrays as users have them, brought to the six types and the two layouts that the core takes."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._libraries import Library, is_instance, library_of

#: An array of NumPy, PyTorch, CuPy or JAX. An input may be anything else that NumPy converts, such as a list.
Array: TypeAlias = Any

INT64, FLOAT32, FLOAT64 = np.dtype(np.int64), np.dtype(np.float32), np.dtype(np.float64)


@cache
def _widened(dtype: object) -> np.dtype[Any] | None:
    name = dtype.name if isinstance(dtype, np.dtype) else str(dtype).removeprefix("torch.")
    if name in ("int32", "int64", "uint32", "uint64", "float32", "float64"):
        return np.dtype(name)
    if name.startswith(("bool", "int", "uint")):
        return np.dtype(np.int32)
    if name.startswith(("float", "bfloat")):
        return FLOAT64 if name in ("float96", "float128") else FLOAT32
    return None


def _unsigned(given: Any, floats: NDArray[Any]) -> NDArray[Any]:
    """NumPy rounds a list of whole numbers to floats if some need uint64 and others do not."""
    exact = np.array(given, object)
    are_unsigned = all(isinstance(own, int | np.integer) and own >= 0 for own in exact.flat)
    return exact.astype(np.uint64) if are_unsigned else floats


@dataclass(slots=True)
class Input:
    """An array on its way in. `data` is NumPy's, unless it is on a CUDA card."""

    data: Any
    library: Library
    #: The type that the core is to get.
    dtype: np.dtype[Any]

    @classmethod
    def of(cls, given: Any, what: str) -> Self:
        if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
            raise ValueError(f"{what} cannot have masked values")
        if is_sparse(given):
            raise TypeError(f"{what} cannot be sparse")
        library = library_of(given)
        data = library.to_host(given) if library.card is None else given
        if isinstance(data, np.ndarray) and data.dtype.hasobject:
            data = np.array(data.tolist()).reshape(data.shape)
        if (
            isinstance(given, list | tuple)
            and data.dtype == FLOAT64
            and 2**63 <= data.max(initial=0) <= 2**64
        ):
            data = _unsigned(given, data)
        if (dtype := _widened(data.dtype)) is None:
            found = f"{data.dtype} values" if data.ndim else type(given).__name__
            raise TypeError(f"{what} must be an array of real numbers of at most 64 bits, not {found}")
        return cls(data, library, dtype)

    @classmethod
    def of_wholes(cls, given: Any, what: str) -> Self:
        """It takes floats that are whole, as `numpy.loadtxt` gives them."""
        array = cls.of(given, what)
        if array.dtype.kind != "f":
            return array
        floats = array.host()
        if (is_broken := ~((np.rint(floats) == floats) & (np.abs(floats) < 2.0**63))).any():
            raise ValueError(f"{what} must be whole numbers, but one is {floats[is_broken].flat[0]}")
        return cls(floats, array.library, INT64)

    @classmethod
    def of_indices(cls, given: Any, what: str) -> Self:
        """A vector, or one number."""
        array = cls.of_wholes(list(given) if isinstance(given, set | frozenset) else given, what)
        if "bool" in str(array.data.dtype):
            raise TypeError(f"{what} must be listed, and cannot be a mask")
        if len(array.shape) > 1:
            raise ValueError(f"{what} must be a vector, but the shape is {array.shape}")
        return array if array.shape else replace(array, data=array.data.reshape(1))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.data.shape)

    @property
    def card(self) -> int | None:
        return None if isinstance(self.data, np.ndarray) else self.library.card

    def as_type(self, dtype: DTypeLike) -> Self:
        return replace(self, dtype=np.dtype(dtype))

    def host(self) -> NDArray[Any]:
        """It is aligned, in the machine's byte order, and stored by rows or by columns."""
        data = self.data if self.card is None else self.library.to_host(self.data)
        if data.dtype == self.dtype and data.flags.forc and data.flags.aligned:
            return np.asarray(data)
        return np.array(data, self.dtype, order="A")


def alike(what: str, *rows: Input) -> tuple[Input, ...]:
    """Vectors of whole numbers in one type, to be the rows of a matrix."""
    if len({row.shape for row in rows}) > 1:
        raise ValueError(f"the lengths of {what} differ: {' and '.join(str(row.shape[0]) for row in rows)}")
    if len({row.dtype for row in rows}) == 1:
        return rows
    if any(row.dtype == np.uint64 and row.host().max(initial=0) >= 2**63 for row in rows):
        raise OverflowError("numbers from 2**63 on need uint64 in every array")
    return tuple(row.as_type(INT64) for row in rows)


class Csr(NamedTuple):
    offsets: Input
    indices: Input
    values: Input
    shape: tuple[int, int]


def is_sparse(matrix: Any) -> bool:
    """Whether it is a sparse array of SciPy, CuPy or PyTorch."""
    return hasattr(matrix, "tocsr") or (
        is_instance(matrix, "torch", "Tensor") and "sparse" in str(matrix.layout)
    )


def csr_of(matrix: Any, *, canonical: bool = False) -> Csr:
    """The rows of a sparse array. If they are to be `canonical`, a repeated entry is added up."""
    if len(matrix.shape) != 2:
        raise ValueError(f"a sparse array must have two axes, but the shape is {tuple(matrix.shape)}")
    if hasattr(matrix, "tocsr"):
        rows = matrix.tocsr()
        if canonical and not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
        parts = rows.indptr, rows.indices[: rows.nnz], rows.data[: rows.nnz]
    else:
        rows = matrix.detach().to_sparse_csr()
        parts = rows.crow_indices(), rows.col_indices(), rows.values()
    offsets, indices, values = (Input.of(part, "a sparse array's values") for part in parts)
    return Csr(offsets, indices, values, (int(matrix.shape[0]), int(matrix.shape[1])))
