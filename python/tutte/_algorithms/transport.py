"""Transport with capacities, and the earth mover's distance."""

from dataclasses import dataclass
from typing import Any, Unpack

from .. import _core
from .._arrays import FLOAT32, FLOAT64, Array, Input
from .._call import Call, Options, checked
from .._costs import CostInputs, CostsLike
from .._libraries import library_of
from .assignment import per_problem


@dataclass(frozen=True, eq=False)
class Transport:
    """The `[2, flows]` rows and columns of the `pairs` that carry something, their `flows`, and the duals
    that prove the plan.

    `status` is "optimal", "infeasible" or "time_limit". For a batch it is a list, `cost` is an array, and the
    pairs have the problems as a further first row.
    """

    pairs: Array
    flows: Array
    cost: Any
    row_duals: Array
    column_duals: Array
    status: Any

    def plan(self) -> Array:
        """The flows as a dense array of the costs' shape.

        It is the gradient of the cost with respect to the costs.
        """
        shape = (*self.row_duals.shape, self.column_duals.shape[-1])
        return library_of(self.flows).scattered(shape, tuple(self.pairs), self.flows)


def transport(
    costs: CostsLike,
    supply: Array,
    demand: Array,
    *,
    maximize: bool = False,
    forbidden: Array = None,
    sizes: Array = None,
    saturate: bool = False,
    **options: Unpack[Options],
) -> Transport:
    """Moves each row's `supply` to the columns' `demand` at the least total cost, exactly.

    The costs are as in `assign`. If the two totals differ, the smaller is moved in full, and the other side's
    numbers are capacities, which may be infinite. A batch takes `[problems, side]` amounts, or one vector for
    all.

    >>> transport([[1, 3], [2, 9], [4, 5]], [4, 5, 2], [6, 10]).plan()
    array([[1, 3],
           [5, 0],
           [0, 2]])
    """
    given, sides = (
        CostInputs(costs, forbidden, sizes),
        [Input.of(supply, "the supply"), Input.of(demand, "the demand")],
    )
    types = {side.dtype for side in sides}
    if any(dtype.kind == "f" for dtype in types):
        # If a side was stored in float32, the two agree only to its rounding.
        dtype = FLOAT32 if FLOAT32 in types and types <= {FLOAT32, FLOAT64} else FLOAT64
        sides = [side.as_type(dtype) for side in sides]
    work = ("transporting", given.shape if given.pair_count is None else (given.pair_count,))
    call = Call.on_arrays([given.values, *sides], work, checked(options, Options))
    found = _core.transport(
        call.core, given.send(call), call.send(sides[0]), call.send(sides[1]), maximize, saturate
    )
    return Transport(**per_problem(call, given, found, "cost"))
