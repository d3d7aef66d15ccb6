"""Assignments, transport and knapsacks."""

import math
from itertools import permutations

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

import tutte
from tutte import Costs, MultiCosts


def least(costs, maximize=False):
    return costs[linear_sum_assignment(costs, maximize)].sum()


def test_a_ragged_batch(rng):
    costs, sizes = rng.random((3, 6, 5)), [(6, 5), (2, 4), (0, 3)]
    found = tutte.assign(costs, sizes=sizes, maximize=True)
    assert_allclose(
        found.cost,
        [least(own[:rows, :columns], True) for own, (rows, columns) in zip(costs, sizes, strict=True)],
    )
    assert costs[found.pairs()].sum() == pytest.approx(found.cost.sum())
    assert found.status == ["optimal"] * 3


def test_forbidden_pairs_and_limits(rng):
    costs = np.array([[1, 4], [2, 9]])
    assert tutte.assign(costs, forbidden=[False, True]).status == "infeasible"
    assert tutte.assign(costs, forbidden=[False, True], partial=True).column_of_row.tolist() == [0, -1]
    assert [len(tutte.assign(costs, cost_limit=limit).pairs()[0]) for limit in (0, 1.5, 6, math.inf)] == [
        0,
        1,
        2,
        2,
    ]
    costs = rng.random((30, 30))
    assert tutte.assign(costs.T, warm_start=tutte.assign(costs), method="whole_device").cost == pytest.approx(
        least(costs)
    )


@pytest.mark.parametrize(
    ("measure", "name"),
    [
        (Costs.euclidean, "euclidean"),
        (Costs.squared_euclidean, "sqeuclidean"),
        (Costs.manhattan, "cityblock"),
        (Costs.cosine, "cosine"),
    ],
)
def test_costs_from_points(rng, measure, name):
    rows, columns = rng.integers(1, 99, (7, 3)), rng.random((9, 3), np.float32) * 99
    assert tutte.assign(measure(rows, columns)).cost == pytest.approx(least(cdist(rows, columns, name)))


def test_costs_from_boxes_and_lists():
    boxes, others = [[0, 0, 2, 2], [5, 5, 2, 2]], [[5, 6, 2, 2], [20, 20, 1, 1]]
    for measure in (Costs.iou, Costs.giou, Costs.iou_overlapping):
        found = tutte.assign(measure(boxes, others, "corner_and_size"), cost_limit=0.9)
        assert found.column_of_row.tolist() == [-1, 0] and found.cost == pytest.approx(2 / 3)
    assert tutte.assign(Costs.euclidean_within([[0], [9]], [[1], [20]], 2), partial=True).cost == 1
    assert tutte.assign(Costs.from_pairs(([0, 1, 1], [1, 0, 1]), [0, 5, 1], (2, 2))).cost == 5
    repeated = scipy.sparse.csr_array(([1, 2], [0, 0], [0, 2]), (1, 1))
    assert tutte.assign(repeated).cost == 3 and repeated.nnz == 2


def test_the_k_best(rng):
    costs = rng.integers(0, 99, (4, 4))
    found = tutte.best_assignments(costs, 30)
    assert found.count == 24
    assert found.costs.tolist() == sorted(costs[range(4), order].sum() for order in permutations(range(4)))


def test_a_bipartite_matching_has_its_cover(matrix):
    found, pairs = tutte.bipartite_matching(matrix), matrix.tocoo()
    assert (found.row_cover[pairs.row] | found.column_cover[pairs.col]).all()
    assert (
        found.size
        == found.row_cover.sum() + found.column_cover.sum()
        == np.count_nonzero(matrix[found.pairs()])
    )


@pytest.mark.parametrize("dtype", ["u1", "u8", "f4", "f8"])
def test_transport(rng, dtype):
    costs = rng.integers(0, 50, (2, 6, 3))
    found = tutte.transport(costs, np.ones(6, dtype), np.full(3, 2, dtype))
    assert found.cost.tolist() == [least(own.repeat(2, axis=1)) for own in costs]
    assert_array_equal((found.plan() * costs).sum(axis=(1, 2)), found.cost)
    assert (
        tutte.transport(costs[0], [1] * 6, [math.inf] * 3, maximize=True).cost == costs[0].max(axis=1).sum()
    )


def test_multi_assignment(rng):
    points = 10 * np.arange(8).reshape(4, 2) + rng.random((3, 4, 2))
    expected = np.arange(4).repeat(3).reshape(4, 3)
    pairwise = [cdist(points[first], points[second]) for first, second in ((0, 1), (0, 2), (1, 2))]
    for costs in (pairwise, MultiCosts.euclidean(points)):
        found = tutte.multi_assign(costs, gap=0.01)
        assert_array_equal(found.groups, expected)
        assert found.lower_bound <= found.cost == found.history[-1][1]
    assert tutte.multi_assign(MultiCosts.euclidean(points, [4, 4, 3], 5)).groups[3].tolist() == [3, 3, -1]
    near = MultiCosts.euclidean_within(points.reshape(-1, 2), [4] * 3, radius=3, price=2.5, horizon=1)
    assert tutte.multi_assign(near).group_of_item.tolist() == [0, 1, 2, 3] * 3
    candidates = scipy.sparse.coo_array(([3, 1, 1, 1], ([0, 0, 2, 3], [1, 2, 3, 4])), (5, 5))
    assert tutte.multi_assign(MultiCosts.gated(candidates, [1, 2, 1, 1], 1.5, 1)).group_of_item.tolist() == [
        0,
        1,
        0,
        0,
        0,
    ]


def test_knapsacks():
    profits, weights = [60, 100, 120], [10, 20, 30]
    assert tutte.knapsack(profits, weights, 50, method="table").profit == 220
    assert tutte.knapsack(profits, weights, 50, quantities=math.inf).counts.tolist() == [5]
    assert tutte.knapsack(profits, weights, 50, quantities=[1, math.inf, 0]).profit == 260
    assert tutte.best_profits(profits, weights, 30).profits[::10].tolist() == [0, 60, 100, 160]
    batch = tutte.knapsack_batch([profits] * 2, [weights] * 2, [10, 50])
    assert batch.taken.tolist() == [[True, False, False], [False, True, True]]
    assert tutte.subset_sum([5, -9, 2], -7).items.tolist() == [1, 2]
    assert tutte.subset_sum(weights, 5).status == "none"
