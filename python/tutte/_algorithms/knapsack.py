"""Knapsacks and subset sums, exactly. All amounts are whole numbers, so scale decimals first."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Unpack

import numpy as np

from .. import _core
from .._arrays import INT64, Array, Input
from .._call import BudgetOptions, Call, checked
from .._costs import is_whole

_NO_LIMIT = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class Knapsack:
    """The chosen `items`, ascending, and the `counts` of their copies.

    No choice brings more than `upper_bound`. `status` is "optimal", "time_limit" or "memory_limit".
    """

    items: Array
    counts: Array
    profit: int
    weight: int
    upper_bound: int
    status: str


@dataclass(frozen=True, eq=False)
class KnapsackBatch:
    """A `[problems, items]` mask of what is `taken`, and each problem's totals.

    The first `solved` are optimal.
    """

    taken: Array
    profits: Array
    weights: Array
    solved: int
    status: str


@dataclass(frozen=True, eq=False)
class BestProfits:
    """The best profit at each capacity from 0."""

    profits: Array
    status: str


@dataclass(frozen=True, eq=False)
class SubsetSum:
    """The places of the chosen numbers. `status` is "found", "none" or "time_limit"."""

    items: Array
    status: str


def _amount(number: Any, name: str, least: float = 0) -> int:
    if not (is_whole(number) and number >= least):
        raise ValueError(
            f"{name} is {number}, but must be a whole number of 63 bits{' from 0' if least == 0 else ''}"
        )
    return int(number)


def _start(items: Input, capacity: int, options: Mapping[str, Any]) -> Call:
    return Call.on_arrays(
        [items], ("packing", [math.prod(items.shape), capacity]), checked(options, BudgetOptions)
    )


def _items(profits: Array, weights: Array) -> tuple[Input, Input]:
    return Input.of_wholes(profits, "the profits"), Input.of_wholes(weights, "the weights")


def _quantities(quantities: Array, shape: tuple[int, ...]) -> Input:
    given = Input.of(quantities, "the quantities")
    copies = given.host() if given.shape else np.full(shape, given.host())
    is_endless = copies == (np.inf if given.dtype.kind == "f" else np.iinfo(given.dtype).max)
    whole = Input.of_wholes(np.where(is_endless, 0, copies), "the quantities").host()
    return Input(
        np.where(is_endless, _NO_LIMIT, whole.clip(max=_NO_LIMIT).astype(INT64)), given.library, INT64
    )


def knapsack(
    profits: Array,
    weights: Array,
    capacity: int,
    *,
    quantities: Array = None,
    method: Literal["two_list", "table", "states"] | None = None,
    **options: Unpack[BudgetOptions],
) -> Knapsack:
    """Chooses the most profitable items that fit the capacity.

    Each item is taken at most once, or up to its quantity. `quantities` may be one number for all, and
    `math.inf` sets no limit.

    >>> knapsack([60, 100, 120], [10, 20, 30], 50).items
    array([1, 2])
    """
    items, room = _items(profits, weights), _amount(capacity, "the capacity")
    call = _start(items[0], room, options)
    copies = None if quantities is None else _quantities(quantities, items[0].shape)
    found = _core.knapsack(
        call.core, call.send(items[0]), call.send(items[1]), room, call.send(copies), method
    )
    return Knapsack(**call.answers(found))


def knapsack_batch(
    profits: Array, weights: Array, capacities: Array, **options: Unpack[BudgetOptions]
) -> KnapsackBatch:
    """Solves `[problems, items]` knapsacks with small capacities at once.

    Pad a shorter problem with items of no profit.
    """
    items, rooms = _items(profits, weights), Input.of_wholes(capacities, "the capacities")
    call = _start(items[0], int(rooms.host().max(initial=0)), options)
    fields = call.answers(_core.knapsack_batch(call.core, *call.send((*items, rooms))))
    return KnapsackBatch(**fields | {"taken": fields["taken"] != 0})


def best_profits(
    profits: Array, weights: Array, capacity: int, **options: Unpack[BudgetOptions]
) -> BestProfits:
    """Gives the best profit of a knapsack at every capacity up to this one."""
    items, room = _items(profits, weights), _amount(capacity, "the capacity")
    call = _start(items[0], room, options)
    return BestProfits(
        **call.answers(_core.best_profits(call.core, call.send(items[0]), call.send(items[1]), room))
    )


def subset_sum(
    numbers: Array,
    target: int,
    *,
    method: Literal["two_list", "four_list", "table", "states"] | None = None,
    **options: Unpack[BudgetOptions],
) -> SubsetSum:
    """Finds numbers that add up to the target, or proves that none do. Both may be negative.

    >>> subset_sum([10, 20, 30], 40).items
    array([0, 2])
    """
    given, wanted = Input.of_wholes(numbers, "the numbers"), _amount(target, "the target", -math.inf)
    call = _start(given, abs(wanted), options)
    return SubsetSum(**call.answers(_core.subset_sum(call.core, call.send(given), wanted, method)))
