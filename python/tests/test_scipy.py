"""`tutte.scipy` beside SciPy, on random input. `python/upstream` runs SciPy's own tests."""

import inspect

import numpy as np
import pytest
import scipy.optimize
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph

import tutte.scipy as ours

seeds = pytest.mark.parametrize("seed", range(6))


def random_graph(seed, vertices=25):
    """Its weights are real, so that no two paths tie. The form depends on the seed."""
    matrix = scipy.sparse.random_array((vertices, vertices), density=0.08, rng=seed)
    dense = matrix.toarray()
    forms = [matrix, scipy.sparse.csr_matrix(matrix), matrix.tocsc(), dense, np.ma.masked_equal(dense, 0)]
    return [*forms, np.where(dense == 0, np.inf, dense)][seed]


def assert_same(found, expected):
    assert type(found) is type(expected)
    for own, theirs in zip(found, expected, strict=True) if isinstance(found, tuple) else [(found, expected)]:
        assert_array_equal(own, theirs, strict=True)


@pytest.mark.parametrize("name", sorted(set(ours.__all__) - {"linear_sum_assignment"}))
def test_the_signatures_are_scipys(name):
    def parameters(module):
        return [
            (own.name, own.default) for own in inspect.signature(getattr(module, name)).parameters.values()
        ]

    assert parameters(ours) == parameters(csgraph)


@seeds
@pytest.mark.parametrize("directed", [True, False])
def test_shortest_paths(seed, directed):
    graph = random_graph(seed)
    for options in (
        {},
        {"indices": 3, "limit": 0.9},
        {"indices": [[-1], [2]], "return_predecessors": True},
        {"indices": [1, 5], "min_only": True, "return_predecessors": True},
        {"indices": [4], "unweighted": True},
    ):
        assert_same(ours.dijkstra(graph, directed, **options), csgraph.dijkstra(graph, directed, **options))
    assert_allclose(ours.shortest_path(graph, directed=directed), csgraph.shortest_path(graph, "D", directed))


def test_negative_and_infinite_weights():
    graph = scipy.sparse.csr_array(([4, -3, np.inf, 0], ([0, 1, 2, 3], [1, 2, 3, 0])))
    assert_same(
        ours.shortest_path(graph, return_predecessors=True),
        csgraph.shortest_path(graph, "BF", return_predecessors=True),
    )
    with pytest.warns(UserWarning, match="negative"):
        assert ours.dijkstra(graph, indices=0)[2] == 1
    with pytest.raises(csgraph.NegativeCycleError):
        ours.shortest_path(graph, directed=False)


@seeds
def test_components_and_trees(seed):
    graph = random_graph(seed)
    assert_same(ours.connected_components(graph), csgraph.connected_components(graph))
    count, labels = ours.connected_components(graph, connection="strong")
    expected = csgraph.connected_components(graph, connection="strong")[1]
    assert count == len(set(zip(labels, expected, strict=True))) == expected.max() + 1
    sources, targets = np.isfinite(csgraph.dijkstra(graph)).nonzero()
    assert (labels[sources] >= labels[targets]).all()
    tree, expected = ours.minimum_spanning_tree(graph), csgraph.minimum_spanning_tree(graph)
    assert type(tree) is type(expected)
    assert_same(tree.toarray(), expected.toarray())


@seeds
@pytest.mark.parametrize("maximize", [True, False])
def test_assignments(seed, maximize):
    costs = np.random.default_rng(seed).normal(size=(3 + 5 * seed, 14))
    assert_same(
        ours.linear_sum_assignment(costs, maximize), scipy.optimize.linear_sum_assignment(costs, maximize)
    )
    sparse = scipy.sparse.csr_array(costs * (np.abs(costs) > 0.3))
    found = ours.min_weight_full_bipartite_matching(sparse, maximize)
    assert_array_equal(found, csgraph.min_weight_full_bipartite_matching(sparse, maximize))


@pytest.mark.parametrize("most", [np.finfo("f8").max, np.finfo("f4").max, np.iinfo("i8").max])
def test_the_greatest_number_is_a_cost(most):
    assert ours.linear_sum_assignment(np.array([[most, most], [1, 2]], type(most)))[1].tolist() in (
        [1, 0],
        [0, 1],
    )


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("dijkstra", (np.ones((2, 3)),)),
        ("dijkstra", (np.ones(2),)),
        ("dijkstra", (np.ones((2, 2)), True, 2)),
        ("dijkstra", (np.ones((2, 2)), True, 0, False, False, -1)),
        ("shortest_path", (np.ones((2, 2)), "X")),
        ("connected_components", (np.ones((2, 2)), True, "firm")),
        ("minimum_spanning_tree", (scipy.sparse.eye_array(2, 3),)),
        ("maximum_bipartite_matching", (scipy.sparse.lil_array((2, 2)),)),
        ("min_weight_full_bipartite_matching", (np.ones((2, 2)),)),
    ],
)
def test_the_errors_are_scipys(name, arguments):
    with pytest.raises(Exception) as expected:
        getattr(csgraph, name)(*arguments)
    with pytest.raises(expected.type) as found:
        getattr(ours, name)(*arguments)
    assert str(found.value) == str(expected.value)


@pytest.mark.parametrize("shape", [(2, 3), (3, 2)])
def test_a_sparse_matching_has_scipys_types(shape):
    costs = scipy.sparse.csr_array(np.random.default_rng(0).random(shape))
    assert_same(
        ours.min_weight_full_bipartite_matching(costs), csgraph.min_weight_full_bipartite_matching(costs)
    )


@pytest.mark.parametrize("dtype", [int, float])
def test_a_repeated_entry_counts_as_in_scipy(dtype):
    rows = scipy.sparse.csr_array((np.array([1, 2], dtype), [1, 1], [0, 2, 2]), (2, 2))
    assert_same(ours.dijkstra(rows), csgraph.dijkstra(rows.copy()))
    assert rows.nnz == 2


def test_a_tree_takes_the_least_of_repeated_entries():
    rows = scipy.sparse.csr_array(([np.inf, 38.0], [1, 1], [0, 2, 2]), (2, 2))
    assert ours.minimum_spanning_tree(rows).data.tolist() == [38]


def test_loops_that_matter_to_no_path():
    assert ours.minimum_spanning_tree(scipy.sparse.csr_array([[np.inf]])).nnz == 0
    with pytest.raises(csgraph.NegativeCycleError):
        ours.shortest_path(scipy.sparse.csr_array([[0, 0], [0, -3.0]]), indices=0)
