"""Arrays as users have them, on the host."""

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch
from numpy.testing import assert_array_equal
from scipy.optimize import linear_sum_assignment

import tutte

COSTS = np.array([[7, 2, 9, 4], [3, 8, 5, 6], [9, 1, 6, 8]])
BEST = linear_sum_assignment(COSTS)[1]


def unaligned(array):
    moved = np.ndarray(array.shape, np.float64, bytearray(8 * array.size + 1), offset=1)
    moved[...] = array
    return moved


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


@pytest.mark.parametrize(
    "form",
    [
        *(lambda costs, code=code: costs.astype(code) for code in [*"bBhHiIlLefdgO", ">f8", ">i4"]),
        np.asfortranarray,
        unaligned,
        read_only,
        np.ndarray.tolist,
        np.ma.MaskedArray,
        pd.DataFrame,
        lambda costs: pd.DataFrame(costs).astype("Int64"),
        lambda costs: costs[::-1, ::-1].copy()[::-1, ::-1],
        lambda costs: costs.repeat(3, axis=1)[:, ::3],
        lambda costs: np.rec.fromarrays([costs.astype("u1"), costs])["f1"],
        scipy.sparse.csr_array,
        scipy.sparse.csc_matrix,
        scipy.sparse.dok_array,
        lambda costs: scipy.sparse.coo_array(costs.astype("u1")),
    ],
)
def test_any_type_and_layout_gives_one_answer(form):
    found = tutte.assign(form(COSTS))
    assert_array_equal(found.column_of_row, BEST, strict=True)
    assert (found.cost, found.status) == (8, "optimal")


def test_a_broadcast_array_and_empty_ones():
    assert tutte.assign(np.broadcast_to(COSTS, (5, 3, 4))).cost.tolist() == [8] * 5
    assert tutte.assign(np.empty((0, 3))).row_of_column.tolist() == [-1] * 3
    assert tutte.assign(np.empty((0, 2, 2))).status == []


def test_whole_costs_keep_all_their_digits():
    assert tutte.assign(COSTS + 2**60).cost == 8 + 3 * 2**60


@pytest.mark.parametrize("dtype", [torch.int8, torch.int64, torch.bfloat16, torch.float16, torch.float64])
def test_torch_gets_torch(dtype):
    costs = torch.tensor(COSTS.T, dtype=dtype, requires_grad=dtype.is_floating_point).T
    found = tutte.assign(costs)
    assert found.column_of_row.dtype == torch.int64
    assert costs[found.pairs()].sum() == 8


def test_a_graph_answers_in_its_library():
    edges = torch.tensor([[0, 1, 2], [1, 2, 0]])
    assert isinstance(tutte.pagerank(tutte.Graph.from_edges(*edges)).scores, torch.Tensor)
    sparse = torch.sparse_coo_tensor(edges, torch.tensor([1.0, 2, 4]), check_invariants=True)
    assert tutte.distances(sparse, torch.tensor(0)).distances.tolist() == [0, 1, 3]
    assert tutte.find_matches(tutte.Graph.from_ids(*edges + 5), tutte.Pattern.triangle()).vertices.min() == 5


@pytest.mark.parametrize("dtype", [jnp.bfloat16, jnp.float32, jnp.int32])
def test_jax_gets_jax(dtype):
    costs = jnp.array(COSTS, dtype)
    found = tutte.assign(costs)
    assert isinstance(found.column_of_row, jax.Array)
    assert costs[found.pairs()].sum() == 8
    assert tutte.transport(costs, [1, 1, 1], [1, 1, 1, 1]).plan().sum() == 3


def test_jax_without_64_bits_loses_no_digit_in_silence():
    with pytest.raises(OverflowError, match="jax_enable_x64"):
        tutte.assign(jnp.full((2, 3, 3), 2**30))
    with pytest.raises(TypeError, match="outside jit"):
        jax.jit(tutte.assign)(jnp.ones((2, 2)))


def test_anything_with_dlpack():
    class Foreign:
        __dlpack__, __dlpack_device__ = COSTS.__dlpack__, COSTS.__dlpack_device__

    assert tutte.assign(Foreign()).cost == 8


def test_a_masked_cost_is_forbidden_and_any_other_masked_value_is_refused():
    assert tutte.assign(np.ma.masked_equal(COSTS, 1)).cost == 11
    with pytest.raises(ValueError, match="masked"):
        tutte.Graph.from_edges([0, 1], [1, 0], np.ma.masked_equal([1, 2], 2))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: tutte.assign([1, 2]), ValueError, "shape"),
        (lambda: tutte.assign(None), TypeError, "NoneType"),
        (lambda: tutte.assign([["a"]]), TypeError, "real numbers"),
        (lambda: tutte.assign([[1j]]), TypeError, "complex"),
        (lambda: tutte.assign([[10**30]]), TypeError, "64 bits"),
        (lambda: tutte.assign([[1.0, np.nan]]), ValueError, r"\[0, 1\] is NaN"),
        (lambda: tutte.assign(COSTS, forbidden=[0, 1, 2, 3]), TypeError, "booleans"),
        (lambda: tutte.assign(COSTS, method="best"), ValueError, "'batched', 'whole_device'"),
        (lambda: tutte.assign(COSTS, maximise=True), TypeError, "maximise"),
        (lambda: tutte.assign(COSTS, memory_budget=1), TypeError, "memory_budget"),
        (lambda: tutte.assign(COSTS, time_limit=-1), ValueError, "time_limit"),
        (lambda: tutte.assign(COSTS, device="tpu"), ValueError, "not a device"),
        (lambda: tutte.assign(COSTS, device="cuda:99"), tutte.DeviceError, "cuda"),
        (lambda: tutte.assign(np.full((2, 2), 2**62)), OverflowError, "range"),
        (lambda: tutte.pagerank(COSTS), ValueError, "square"),
        (lambda: tutte.pagerank([[np.nan]]), ValueError, "NaN"),
        (lambda: tutte.pagerank([[1]], damping=2), ValueError, "damping"),
        (lambda: tutte.pagerank([[1]], max_iterations=-1), ValueError, "max_iterations"),
        (lambda: tutte.pagerank([[-1]]), ValueError, "negative weight"),
        (lambda: tutte.distances([[1]], 3), ValueError, "below 1"),
        (lambda: tutte.distances([[1]], 0.5), ValueError, "whole"),
        (lambda: tutte.distances([[1]], [True]), TypeError, "mask"),
        (lambda: tutte.distances([[1]], 0, max_distance=-1), ValueError, "max_distance"),
        (lambda: tutte.Graph.from_edges([0, 1], [1]), ValueError, "lengths"),
        (lambda: tutte.Graph.from_edges([-1], [1]), ValueError, "-1"),
        (lambda: tutte.cores([[0, 1], [0, 0]]), ValueError, "undirected"),
        (lambda: tutte.components([[1]], memory_budget=1), MemoryError, "budget"),
        (lambda: tutte.knapsack([1.5], [1], 2), ValueError, "1.5"),
    ],
)
def test_bad_input_raises_the_usual_kind(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_damaged_sparse_rows_are_refused(matrix):
    matrix.indices[3] = 4000
    for solve in (tutte.pagerank, tutte.assign, tutte.bipartite_matching):
        with pytest.raises(ValueError, match="4000"):
            solve(matrix)
