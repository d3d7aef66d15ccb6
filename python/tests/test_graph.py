"""Making and changing graphs, and naming their vertices."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tutte
from tutte import Graph


def dense(graph):
    matrix = np.zeros((graph.vertex_count,) * 2)
    np.add.at(matrix, tuple(graph.index(ends) for ends in graph.edges()), graph.weights())
    return matrix


@pytest.mark.parametrize("sign", [1, -1])
def test_every_way_in_gives_the_same_graph(matrix, sign):
    matrix = (sign * matrix).tocoo()
    listed = Graph.from_edges(matrix.row, matrix.col.astype(float), matrix.data, vertex_count=40)
    for graph in (
        listed,
        Graph(matrix),
        Graph(matrix.toarray()),
        Graph(matrix.T).transpose(),
        listed.to("cpu"),
    ):
        assert_array_equal(dense(graph), matrix.toarray())
    assert not listed.is_undirected() and listed.undirected().is_undirected()


def test_a_graph_copies_its_input(matrix):
    graph, before = Graph(matrix), matrix.toarray()
    matrix.data[:] = 0
    assert_array_equal(dense(graph), before)


def test_graphs_from_a_graph():
    graph = Graph.from_ids([10, 10, 20, 30, 30], [20, 20, 30, 30, 10], [1, 2, 3, 4, 5])
    assert graph.simple().weights().tolist() == [3, 3, 5]
    assert graph.simple("min").weights().tolist() == [1, 3, 5]
    assert graph.subgraph(graph.ids > 10).edges().tolist() == [[20, 30], [30, 30]]
    assert graph.edge_subgraph(graph.weights() > 4).edges().tolist() == [[30], [10]]
    assert graph.with_weights(None).weights() is None
    changed = graph.without_edges(10, 20).with_edges([20], [10], [9])
    assert tutte.distances(changed, 20).distances.tolist() == [8, 0, 3]
    assert (graph.out_degrees().tolist(), graph.in_degrees().tolist()) == ([2, 1, 2], [1, 2, 2])


@pytest.mark.parametrize(
    "ids", [[5, 70, 900], [-1, 0, 3], ["x", "", "7"], np.array([1, 2**63, 2**64 - 1], "u8")]
)
def test_ids_go_in_and_come_out(ids):
    graph = Graph.from_ids(ids[:2], ids[1:], [2, 3])
    first, second, third = graph.ids.tolist()
    assert [first, second, third] == list(ids)
    found = tutte.distances(graph, ids[0], predecessors=True)
    assert found.predecessors.tolist() == [-1 if first == 5 else None, first, second]
    assert tutte.route(graph, ids[0], ids[2]).path.tolist() == list(ids)
    assert tutte.pagerank(graph, personalization={ids[2]: 1}).scores[2] == pytest.approx(1, abs=1e-4)
    with pytest.raises(ValueError, match="no vertex"):
        tutte.distances(graph, "y" if first == "x" else 2)


def test_a_negative_number_is_not_the_greatest_unsigned_id():
    with pytest.raises(ValueError, match="no vertex -1"):
        Graph.from_ids(*np.array([[1], [2**64 - 1]], "u8")).index(-1)


def test_a_series_is_read_by_its_index():
    graph = Graph.from_ids(["a", "b"], ["b", "c"])
    by_name = tutte.pagerank(graph, personalization=pd.Series({"c": 1.0, "a": 3.0, "b": 0.0}))
    assert_allclose(by_name.scores, tutte.pagerank(graph, personalization=[3, 0, 1]).scores)


def test_a_graph_is_not_moved_in_silence():
    other = next((own.id for own in tutte.devices() if own.id != "cpu"), None)
    if other is None:
        pytest.skip("there is only the CPU")
    graph = Graph([[1.0]], device="cpu")
    with pytest.raises(ValueError, match="move it"):
        tutte.pagerank(graph, device=other)
    assert graph.to(other).device == other


def test_a_dropped_graph_frees_its_memory():
    device = Graph([[1]]).device
    before = tutte.memory_use(device).live
    graph = Graph.from_edges(np.arange(10_000), np.arange(10_000) // 2)
    tutte.pagerank(graph)
    assert tutte.memory_use(device).live > before + 80_000
    del graph
    tutte.release_memory(device)
    assert tutte.memory_use(device).live <= before


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: Graph.from_ids(["c"], ["a"]).without_edges(["a"], ["c"]), ValueError, "from 'a' to 'c'"),
        (lambda: Graph.from_ids(["a", None], ["a", "b"]), ValueError, "an id is missing"),
        (lambda: Graph.from_ids([1, 2], ["1", "b"]), TypeError, "1 is among text"),
        (lambda: Graph.from_edges(["a"], ["b"]), TypeError, "from_ids"),
        (lambda: Graph.from_edges([0, 1], [1]), ValueError, "the sources and the targets differ"),
        (lambda: Graph.from_edges([0], [1], [1]).with_edges([1], [0], [0.5]), ValueError, "exactly$"),
        (lambda: tutte.pagerank_batch([[0, 1], [1, 0]], [pd.Series({0: 1})]), TypeError, "to_dict"),
    ],
)
def test_a_fault_is_told_in_the_users_terms(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_a_list_of_hashes_keeps_its_digits():
    assert Graph.from_ids([2**63 + 1, 1], [2**63 + 2, 1]).ids.tolist() == [1, 2**63 + 1, 2**63 + 2]
