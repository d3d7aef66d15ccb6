"""Cost matrices: arrays, sparse arrays, and those that are computed on the device."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from ._arrays import FLOAT32, FLOAT64, Array, Input, alike, csr_of, is_sparse
from ._call import Call, count
from ._graph import mask_of

#: How a box's four numbers are meant: x₁ y₁ x₂ y₂, x y w h, or the centre and w h.
Layout: TypeAlias = Literal["corners", "corner_and_size", "centre_and_size"]

#: A `[rows, columns]` or `[problems, rows, columns]` array, a sparse array, or `Costs`.
CostsLike: TypeAlias = Any


@dataclass(frozen=True, eq=False, repr=False)
class Costs:
    """Costs that are computed on the device from points or boxes, or that are listed pair by pair.

    It only refers to its arrays. Points are `[items, dimensions]` and boxes `[items, 4]`; a further first
    axis makes a batch.

    >>> from tutte import assign
    >>> assign(Costs.euclidean([[0, 0], [5, 5]], [[5, 6], [1, 0]])).column_of_row
    array([1, 0])
    """

    _form: str
    _arrays: tuple[Array, ...]
    _shape: tuple[int, ...] = ()
    _radius: float = 0.0
    _layout: Layout = "corners"

    def __repr__(self) -> str:
        return f"<tutte.Costs: {self._form}>"

    @classmethod
    def euclidean(cls, rows: Array, columns: Array) -> Self:
        """The distances between the rows' points and the columns'."""
        return cls("euclidean", (rows, columns))

    @classmethod
    def squared_euclidean(cls, rows: Array, columns: Array) -> Self:
        """The squares of the distances between the rows' points and the columns'."""
        return cls("squared_euclidean", (rows, columns))

    @classmethod
    def manhattan(cls, rows: Array, columns: Array) -> Self:
        """The L1 distances between the rows' points and the columns'."""
        return cls("manhattan", (rows, columns))

    @classmethod
    def cosine(cls, rows: Array, columns: Array) -> Self:
        """One minus the cosine between the rows' vectors and the columns'."""
        return cls("cosine", (rows, columns))

    @classmethod
    def iou(cls, rows: Array, columns: Array, layout: Layout = "corners") -> Self:
        """One minus the intersection over union of the rows' boxes and the columns'."""
        return cls("iou", (rows, columns), _layout=layout)

    @classmethod
    def giou(cls, rows: Array, columns: Array, layout: Layout = "corners") -> Self:
        """One minus the generalised intersection over union of the rows' boxes and the columns'."""
        return cls("giou", (rows, columns), _layout=layout)

    @classmethod
    def euclidean_within(cls, rows: Array, columns: Array, radius: float) -> Self:
        """Sparse costs: the distances of the points that are at most `radius` apart."""
        return cls("euclidean_within", (rows, columns), _radius=float(radius))

    @classmethod
    def iou_overlapping(cls, rows: Array, columns: Array, layout: Layout = "corners") -> Self:
        """Sparse costs: one minus the intersection over union of the boxes that share some area."""
        return cls("iou_overlapping", (rows, columns), _layout=layout)

    @classmethod
    def from_pairs(cls, pairs: Sequence[Array], costs: Array, shape: Sequence[int]) -> Self:
        """Sparse costs. `pairs` is `(rows, columns)`, or for a batch `(problems, rows, columns)`."""
        return cls("pairs", (costs, *pairs), tuple(count(size, "a size") for size in shape))


class _Sent(NamedTuple):
    form: str
    values: object
    others: list[object]
    shape: tuple[int, ...]
    radius: float
    layout: str
    sizes: list[list[int]] | None
    forbidden: object


class CostInputs:
    """Any costs, as arrays for the core."""

    others: list[Input | tuple[Input, ...]]

    def __init__(self, costs: CostsLike, forbidden: Array = None, sizes: Array = None) -> None:
        self.form, self.radius, self.layout, self.others = "dense", 0.0, "corners", []
        if isinstance(costs, Costs):
            self._describe(costs)
        elif is_sparse(costs):
            offsets, indices, self.values, shape = csr_of(costs, canonical=True)
            self.form, self.others, self.shape = "csr", [offsets, indices], tuple[int, ...](shape)
        else:
            if isinstance(costs, np.ma.MaskedArray):
                given = False if forbidden is None else mask_of(forbidden).host() != 0
                costs, forbidden = costs.data, np.ma.getmaskarray(costs) | given
            self.values = Input.of(costs, "the costs")
            self.shape = self.values.shape
        self.forbidden = None if forbidden is None else mask_of(forbidden)
        self.sizes = None if sizes is None else Input.of_wholes(sizes, "the sizes").host()
        if self.sizes is not None and (self.sizes.shape[1:] != (2,) or (self.sizes < 0).any()):
            raise ValueError("sizes must have the rows and the columns of each problem, as [problems, 2]")

    def _describe(self, costs: Costs) -> None:
        self.form, self.radius, self.layout = costs._form, costs._radius, costs._layout
        if self.form == "pairs":
            self.values, self.shape = Input.of(costs._arrays[0], "the costs"), costs._shape
            if len(costs._arrays) - 1 != len(self.shape):
                raise ValueError(
                    f"the pairs must be {len(self.shape)} vectors, one for each axis of the shape"
                )
            self.others = [
                alike(
                    "the pairs' vectors", *(Input.of_indices(axis, "the pairs") for axis in costs._arrays[1:])
                )
            ]
            return
        rows, columns = (Input.of(side, "the points or boxes") for side in costs._arrays)
        dtype = FLOAT32 if rows.dtype == columns.dtype == FLOAT32 else FLOAT64
        self.values, self.others = rows.as_type(dtype), [columns.as_type(dtype)]
        self.shape = (*rows.shape[:-1], *columns.shape[-2:-1])

    @property
    def is_batch(self) -> bool:
        return len(self.shape) == 3

    @property
    def pair_count(self) -> int | None:
        """The pairs of sparse costs. For those from points, it is a guess."""
        if self.form in ("euclidean_within", "iou_overlapping"):
            return 5 * math.prod(self.shape[:-1])
        return math.prod(self.values.shape) if self.form in ("csr", "pairs") else None

    def meet(self, number: float | None) -> None:
        """Makes whole costs floats, if they are to be compared with a number that is not whole."""
        if number is not None and self.values.dtype.kind != "f" and not is_whole(number):
            self.values = as_floats(self.values)

    def send(self, call: Call) -> object:
        values, others = call.send(self.values), [call.send(own) for own in self.others]
        sizes = None if self.sizes is None else self.sizes.tolist()
        return _Sent(
            self.form, values, others, self.shape, self.radius, self.layout, sizes, call.send(self.forbidden)
        )


def is_whole(number: float) -> bool:
    return abs(number) < 2**63 and number == int(number)


def as_floats(costs: Input) -> Input:
    """Whole costs as floats.

    Their type's greatest value forbids a pair, and so does its least when maximising.
    """
    wholes, ends = costs.host(), np.iinfo(costs.dtype)
    floats = np.where(wholes == ends.max, np.inf, wholes)
    return Input(
        np.where(wholes <= -ends.max, -np.inf, floats) if ends.min else floats, costs.library, FLOAT64
    )
