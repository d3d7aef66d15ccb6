"""Multidimensional assignment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self, Unpack

from .. import _core
from .._arrays import FLOAT64, Array, Input
from .._call import BudgetOptions, Call, any_count, checked, count
from .._costs import CostInputs, CostsLike, as_floats, is_whole
from .._devices import DeviceName, open_device


@dataclass(frozen=True, eq=False, repr=False)
class MultiCosts:
    """The costs between the items of K sets. It only refers to its arrays.

    With `sizes`, set s has only its first `sizes[s]` items, and a group may lack any set. An item then pays
    the `price` for each other set that its group lacks. With a `horizon`, only sets that are at most so many
    apart have to do with each other, so a long video costs what its candidates do.
    """

    _form: str
    _source: Any
    _sizes: Sequence[int] | None = None
    _price: float | None = None
    _radius: float = 0.0
    _horizon: int = 0

    def __repr__(self) -> str:
        return f"<tutte.MultiCosts: {self._form}>"

    @classmethod
    def pairwise(cls, costs: Array, sizes: Sequence[int] | None = None, price: float | None = None) -> Self:
        """`[pairs, N, N]`: a matrix for the sets (0, 1), (0, 2), …, (1, 2), …, with the earlier set's items
        as rows.
        """
        return cls("pairwise", costs, sizes, price)

    @classmethod
    def euclidean(cls, points: Array, sizes: Sequence[int] | None = None, price: float | None = None) -> Self:
        """The distances between `[K, N, dimensions]` points."""
        return cls("euclidean", points, sizes, price)

    @classmethod
    def gated(cls, candidates: CostsLike, sizes: Sequence[int], price: float, horizon: int) -> Self:
        """Only the pairs of a sparse `[items, items]` matrix, in which the items of all sets are numbered end
        to end.
        """
        return cls("gated", candidates, sizes, price, _horizon=horizon)

    @classmethod
    def euclidean_within(
        cls, points: Array, sizes: Sequence[int], radius: float, price: float, horizon: int
    ) -> Self:
        """Only the pairs of `[items, dimensions]` points that are at most `radius` apart.

        The points stand set by set.
        """
        return cls("euclidean_within", points, sizes, price, radius, horizon)


@dataclass(frozen=True, eq=False)
class MultiAssignment:
    """`groups` is `[groups, sets]`, with each group's item or -1.

    With a horizon, read `group_of_item` instead. No solution costs less than `lower_bound`, and `gap` is
    (cost - bound) ÷ |cost|. `history` lists the seconds, the cost and the bound at each change. `status` is
    "optimal", "feasible", "infeasible" or "unknown", and `stop` is "gap", "finished" or "time_limit".
    """

    groups: Array
    group_of_item: Array
    cost: float
    lower_bound: float
    gap: float
    history: list[tuple[float, float, float]]
    bound: str
    stop: str
    status: str


class _Problem(NamedTuple):
    form: str
    source: object
    sizes: list[int] | None
    price: float
    radius: float
    horizon: int
    most_groups: int | None


def multi_assign(
    costs: MultiCosts | Array,
    *,
    gap: float = 0.0,
    bound: Literal["pairwise", "subgradient", "ascent", "streaming"] | None = None,
    rounds: int | None = None,
    restarts: int | None = None,
    most_groups: int | None = None,
    seed: int = 0,
    also_on: Sequence[DeviceName] = (),
    **options: Unpack[BudgetOptions],
) -> MultiAssignment:
    """Forms groups with one item from each set, each costing the sum over its pairs, and proves how good they
    are.

    An array stands for `MultiCosts.pairwise`. The problem is NP-hard, so on large input set a `gap` or a
    `time_limit`. `also_on` names further devices that share the work.

    >>> multi_assign([[[1, 5], [5, 1]], [[4, 2], [2, 4]], [[9, 3], [3, 9]]]).groups
    array([[0, 0, 1],
           [1, 1, 0]])
    """
    given = costs if isinstance(costs, MultiCosts) else MultiCosts.pairwise(costs)
    if (given._sizes is None) != (given._price is None):
        raise ValueError("sizes and a price go together")
    if most_groups is not None and (given._sizes is None or given._horizon):
        raise ValueError("most_groups is for costs with a price and no horizon")
    price, candidates = given._price or 0, None
    if given._form == "gated":
        candidates = CostInputs(given._source)
        candidates.meet(price)
        values = candidates.values
    else:
        values = Input.of(given._source, "the costs or points")
        if values.dtype.kind != "f" and given._form != "pairwise":
            values = values.as_type(FLOAT64)
        elif values.dtype.kind != "f" and not is_whole(price):
            values = as_floats(values)
    size = math.prod(values.shape[:2]) ** 2 // 2 if given._form == "euclidean" else math.prod(values.shape)
    # The device works on whole numbers, and needs no f64.
    call = Call.on_arrays(
        [values.as_type("int64") if candidates is None else values],
        ("grouping", [size]),
        checked(options, BudgetOptions),
    )
    problem = _Problem(
        given._form,
        values.host() if candidates is None else candidates.send(call),
        None if given._sizes is None else [count(size, "a size") for size in given._sizes],
        price,
        given._radius,
        count(given._horizon, "horizon"),
        any_count(most_groups, "most_groups"),
    )
    counts = any_count(rounds, "rounds"), any_count(restarts, "restarts"), count(seed, "seed")
    found = _core.multi_assign(
        call.core, problem, gap, bound, *counts, [open_device(str(name)) for name in also_on]
    )
    return MultiAssignment(**call.answers(found))
