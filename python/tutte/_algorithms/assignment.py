"""Linear assignment, its runners-up, and bipartite matching."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Unpack

import numpy as np

from .. import _core
from .._arrays import Array, Input, alike, csr_of, is_sparse
from .._call import Call, Options, checked, count, flag
from .._costs import CostInputs, CostsLike
from .._libraries import library_of


def _matched(column_of_row: Array) -> tuple[Array, ...]:
    places = library_of(column_of_row).nonzero(column_of_row >= 0)
    return *places, column_of_row[places]


@dataclass(frozen=True, eq=False)
class Assignment:
    """Each row's column and each column's row, with -1 for none, and the duals that prove the matching best.

    `status` is "optimal", "infeasible" or "time_limit". For a batch it is a list, `cost` is an array, and
    each array has the problems as its first axis.
    """

    column_of_row: Array
    row_of_column: Array
    row_duals: Array
    column_duals: Array
    cost: Any
    status: Any

    def pairs(self) -> tuple[Array, ...]:
        """The matched `(rows, columns)`, or `(problems, rows, columns)`, so that `costs[found.pairs()]` has
        their costs.
        """
        return _matched(self.column_of_row)


@dataclass(frozen=True, eq=False)
class BestAssignments:
    """`[solutions, rows]`: each row's column or -1, best first; each solution's cost; and their `count`.

    A batch has the problems as a further first axis, and a problem with fewer solutions is padded with -1 and
    0.
    """

    column_of_row: Array
    costs: Array
    count: Any
    status: Any


@dataclass(frozen=True, eq=False)
class BipartiteMatching:
    """A largest matching, with -1 for the unmatched.

    The covers mark as few rows and columns as touch every pair.
    """

    column_of_row: Array
    row_of_column: Array
    size: int
    row_cover: Array
    column_cover: Array
    status: str

    def pairs(self) -> tuple[Array, ...]:
        """The matched `(rows, columns)`."""
        return _matched(self.column_of_row)


class _Question(NamedTuple):
    maximize: bool
    partial: bool
    cost_limit: float | None


def _question(maximize: bool, partial: bool, cost_limit: float | None) -> _Question:
    return _Question(flag(maximize, "maximize"), flag(partial, "partial"), cost_limit)


def _start(costs: CostInputs, cost_limit: float | None, options: Mapping[str, Any]) -> Call:
    costs.meet(cost_limit)
    work = (
        ("assigning", costs.shape) if costs.pair_count is None else ("assigning_sparse", (costs.pair_count,))
    )
    return Call.on_arrays([costs.values], work, checked(options, Options))


def per_problem(call: Call, costs: CostInputs, found: dict[str, Any], name: str) -> dict[str, Any]:
    """The answers. For one matrix, the status and the field of this `name` are single values."""
    if not costs.is_batch:
        own = found[name] if isinstance(found[name], np.ndarray) else call.answer(found[name])
        found |= {name: own[0].item(), "status": found["status"][0]}
    return call.answers(found)


def assign(
    costs: CostsLike,
    *,
    maximize: bool = False,
    partial: bool = False,
    cost_limit: float | None = None,
    forbidden: Array = None,
    sizes: Array = None,
    warm_start: Assignment | None = None,
    saturate: bool = False,
    method: Literal["batched", "whole_device"] | None = None,
    **options: Unpack[Options],
) -> Assignment:
    """Matches the smaller side of a cost matrix in full at the least total cost, or does so for each of a
    batch.

    `costs` is an array, a sparse array or `Costs`. A pair is forbidden if it is absent, masked, true in
    `forbidden`, or costs infinity or the greatest value of a 32- or 64-bit type. `sizes` has each problem's
    rows and columns, for a padded batch.

    If forbidden pairs rule a full matching out, the status is "infeasible"; `partial` then matches as many as
    possible. With a `cost_limit` t, the matching has any size and the least sum of (cost - t). `warm_start`
    is the answer to a like problem. With `saturate`, a total that is past its type's range is no
    `OverflowError`.

    >>> found = assign([[1, 3, 9], [2, 6, 9]])
    >>> found.column_of_row, found.cost, found.status
    (array([1, 0]), 5, 'optimal')
    """
    given = CostInputs(costs, forbidden, sizes)
    call, duals = _start(given, cost_limit, options), None
    if warm_start is not None:
        if not isinstance(warm_start, Assignment):
            raise TypeError(f"warm_start must be an Assignment, not {type(warm_start).__name__}")
        duals = call.send(
            (Input.of(warm_start.row_duals, "duals"), Input.of(warm_start.column_duals, "duals"))
        )
    question = _question(maximize, partial, cost_limit)
    found = _core.assign(call.core, given.send(call), question, saturate, duals, method)
    return Assignment(**per_problem(call, given, found, "cost"))


def best_assignments(
    costs: CostsLike,
    k: int,
    *,
    maximize: bool = False,
    partial: bool = False,
    cost_limit: float | None = None,
    forbidden: Array = None,
    sizes: Array = None,
    **options: Unpack[Options],
) -> BestAssignments:
    """Lists the `k` best matchings in order, by Murty's method. The other arguments are those of `assign`.

    >>> best_assignments([[1, 2, 9], [3, 8, 5]], 3).costs
    array([5, 6, 7])
    """
    given = CostInputs(costs, forbidden, sizes)
    call = _start(given, cost_limit, options)
    found = _core.best_assignments(
        call.core, given.send(call), count(k, "k"), _question(maximize, partial, cost_limit)
    )
    return BestAssignments(**per_problem(call, given, found, "count"))


def bipartite_matching(
    pairs: Any, shape: tuple[int, int] | None = None, **options: Unpack[Options]
) -> BipartiteMatching:
    """Finds a largest matching.

    `pairs` is a sparse array, whose stored entries count, or `(rows, columns)` with a `shape`.

    >>> bipartite_matching(([0, 0, 1], [0, 1, 0]), (2, 2)).column_of_row
    array([1, 0])
    """
    if is_sparse(pairs):
        offsets, columns, _, shape = csr_of(pairs)
        numbers = np.repeat(np.arange(shape[0]), np.diff(offsets.host()))
        rows = Input(numbers, columns.library, columns.dtype)
    elif shape is None or len(pairs) != 2 or len(shape) != 2:
        raise TypeError("pairs must be a sparse array, or (rows, columns) with a shape of two sizes")
    else:
        rows, columns = Input.of_indices(pairs[0], "the rows"), Input.of_indices(pairs[1], "the columns")
    call = Call.on_arrays([columns], ("assigning_sparse", columns.shape), checked(options, Options))
    sizes = [count(size, "a size") for size in shape]
    fields = call.answers(
        _core.bipartite_matching(
            call.core, call.send(alike("the rows and the columns", rows, columns)), sizes
        )
    )
    return BipartiteMatching(**fields | {name: fields[name] != 0 for name in ("row_cover", "column_cover")})
