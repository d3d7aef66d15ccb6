"""Arrays that are on a CUDA card, and stay there."""

import gc
import pickle

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linear_sum_assignment

import tutte

if not torch.cuda.is_available():
    pytest.skip("there is no CUDA card", allow_module_level=True)

import cupy  # noqa: E402
import cupyx.scipy.sparse  # noqa: E402
import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402

ON_CARD = {"torch": lambda array: torch.tensor(array).cuda(), "cupy": cupy.array, "jax": jnp.array}
libraries = pytest.mark.parametrize("library", ON_CARD)

#: About a tenth of a second.
CYCLES = 200_000_000


@pytest.fixture(autouse=True)
def unnamed(monkeypatch):
    monkeypatch.setenv("TUTTE_DEVICE", "")


def is_in_kind(answer, given):
    return type(answer) is type(given) and answer.__dlpack_device__() == given.__dlpack_device__()


@libraries
@pytest.mark.parametrize("dtype", ["u1", "i4", "i8", "f2", "f4", "f8"])
@pytest.mark.parametrize("device", [None, "cpu"])
def test_answers_come_back_in_kind(library, dtype, device, rng):
    costs = rng.integers(0, 200, (9, 14)).astype(dtype)
    given = ON_CARD[library](costs.repeat(2, axis=0).T.copy()).T[::2]
    found = tutte.assign(given, device=device, forbidden=ON_CARD[library](np.zeros(14, bool)))
    assert is_in_kind(found.row_of_column, given) and is_in_kind(found.row_duals, given)
    assert found.row_of_column.tolist().count(-1) == 5
    assert (
        found.cost
        == sum(given[found.pairs()].tolist())
        == costs[linear_sum_assignment(costs)].sum(dtype=float)
    )


@libraries
def test_nothing_passes_through_the_host(library, rng, monkeypatch):
    costs, edges = (
        ON_CARD[library](rng.random((3, 9, 9), "f4")),
        ON_CARD[library](rng.integers(0, 50, (2, 400))),
    )
    for way in ("to_host", "from_host"):
        monkeypatch.setattr(type(tutte._libraries.library_of(costs)), way, None)
    graph = tutte.Graph.from_edges(*edges)
    assert graph.device == "cuda:0"
    for answer in (tutte.assign(costs).cost, tutte.pagerank(graph).scores, tutte.join_rows(*edges).left):
        assert is_in_kind(answer, costs)


@libraries
def test_every_kind_of_answer_is_that_of_the_host(library, matrix):
    pairs, put = matrix.tocoo(), ON_CARD[library]

    def answers(put):
        rows, columns, weights = put(pairs.row), put(pairs.col), put((1 + pairs.data * 9).astype("i4"))
        graph = tutte.Graph.from_edges(rows, columns, weights, vertex_count=40)
        found, routes = (
            tutte.distances(graph, rows[:2], predecessors=True),
            tutte.routes(graph, rows[:5], columns[5:10]),
        )
        yield from (
            found.distances,
            found.predecessors,
            routes.offsets,
            routes.vertices,
            graph.edges(),
            graph.weights(),
        )
        yield from (tutte.strong_components(graph).labels, tutte.spanning_forest(graph.undirected()).edges)
        yield tutte.pagerank(pickle.loads(pickle.dumps(tutte.Graph.from_ids(rows * 3, columns * 3)))).scores
        yield tutte.count_matches_per_vertex(graph, tutte.Pattern.path(3)).counts
        yield tutte.find_matches(graph, tutte.Pattern.clique(9)).vertices
        yield tutte.knapsack(weights, weights, 0).items
        yield tutte.join_rows(rows, columns, how="full", ordered=True).right
        yield tutte.transport(put(np.array([[1, 3], [2, 9]])), weights[:2] * 0 + 1, [1, 1]).plan()
        yield tutte.assign(
            tutte.Costs.from_pairs((rows, columns), weights, (40, 40)), partial=True
        ).column_of_row

    for found, expected in zip(answers(put), answers(np.array), strict=True):
        assert is_in_kind(found, put(pairs.row)) and tuple(found.shape) == expected.shape
        assert_allclose(np.reshape(found.tolist(), expected.shape), expected, atol=1e-5)


def test_other_forms_on_the_card(matrix):
    expected = tutte.distances(matrix, 1).distances
    assert_array_equal(tutte.distances(cupyx.scipy.sparse.csr_matrix(matrix), 1).distances.get(), expected)
    assert_array_equal(
        tutte.distances(torch.tensor(matrix.toarray()).cuda().to_sparse(), 1).distances.cpu(), expected
    )
    assert tutte.assign(cupy.array([[1, 2], [3, 9]])[::-1]).column_of_row.tolist() == [0, 1]
    assert tutte.assign(torch.eye(3, device="cuda", dtype=torch.bfloat16, requires_grad=True)).cost == 0
    assert tutte.assign(torch.empty(2, 0, 3, device="cuda")).row_of_column.tolist() == [[-1] * 3] * 2
    with pytest.raises(OverflowError, match="x64"):
        tutte.assign(jnp.full((2, 3, 3), 2**30))
    with jax.enable_x64():
        assert tutte.assign(jnp.full((2, 3, 3), 2**30)).cost.tolist() == [3 * 2**30] * 2


def test_input_waits_for_the_stream_that_writes_it():
    order = torch.randperm(64, device="cuda")
    tutte.assign(torch.zeros(64, 64, device="cuda"))
    for stream in (torch.cuda.Stream(), torch.cuda.default_stream()):
        costs = torch.ones(64, 64, device="cuda")
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(CYCLES)
            costs.scatter_(1, order[:, None], 0.0)
            assert tutte.assign(costs).column_of_row.tolist() == order.tolist()
    costs, stream = cupy.ones((64, 64), "f4"), cupy.cuda.Stream(non_blocking=True)
    costs -= 0
    cupy.cuda.runtime.deviceSynchronize()
    with stream, torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
        torch.cuda._sleep(CYCLES)
        costs -= 1
        assert tutte.assign(costs).cost == 0


def test_an_answer_is_not_reused_while_a_stream_reads_it():
    count = 3_000_000
    chain = torch.arange(count, device="cuda")
    star = tutte.Graph.from_edges(chain * 0, chain, torch.ones(count, device="cuda"))
    for _ in range(3):
        lengths = tutte.distances(star, 0).distances
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(CYCLES)
            total = lengths.sum(dtype=torch.float64)
        del lengths
        others = [tutte.distances(star, 1).distances for _ in range(3)]
        torch.cuda.synchronize()
        assert total == count - 1 and others[0].isinf().any()


def test_lent_memory_comes_back():
    costs = torch.rand(64, 99, 99, device="cuda")
    gc.collect()
    tutte.release_memory("cuda")
    before = tutte.memory_use("cuda").live
    for _ in range(1000):
        tutte.assign(costs)
    assert tutte.memory_use("cuda").live < before + 2**24
    tutte.release_memory("cuda")
    assert tutte.memory_use("cuda").live == before
