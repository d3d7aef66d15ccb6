"""Each option reaches its algorithm, and each field comes back.

The library's own tests cover the algorithms.
"""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph

import tutte
from tutte import Graph, Pattern

KARATE = nx.karate_club_graph()


@pytest.fixture
def karate():
    return Graph(nx.to_scipy_sparse_array(KARATE))


def listed(by_node):
    return [by_node[node] for node in sorted(by_node)]


def test_pagerank_in_all_its_forms(karate):
    exact = listed(nx.pagerank(KARATE, 0.7, {3: 1, 5: 2}, tol=1e-14, max_iter=999))
    options = {"damping": 0.7, "personalization": {3: 1, 5: 2}}
    ranks = tutte.pagerank(karate, **options)
    assert ranks.scores.dtype == np.float32 and np.abs(ranks.scores - exact).sum() <= ranks.error_bound
    assert_allclose(tutte.pagerank(karate, tolerance=1e-12, **options).scores, exact, atol=1e-11)
    assert tutte.pagerank(karate, warm_start=ranks.scores, **options).iterations < ranks.iterations
    assert tutte.pagerank(karate, max_iterations=2).status == "iteration_limit"
    batch = tutte.pagerank_batch(karate, [0, {3: 1, 5: 2}], damping=0.7)
    assert_allclose(batch.scores[1], exact, atol=1e-5)
    local = tutte.local_pagerank(karate, [5, 3], method="walks", confidence=0.9999, **options)
    assert local.method == "walks" and local.low[0] <= exact[5] <= local.high[0]


def test_distances_and_routes(matrix):
    expected = csgraph.dijkstra(matrix)
    assert_array_equal(tutte.distance_matrix(matrix).distances, expected)
    assert_array_equal(tutte.distances(matrix, {1, 2}).distances, expected[[1, 2]].min(axis=0))
    near = tutte.distances(matrix, 4, reversed=True, max_distance=1, method="mask").distances
    assert_allclose(near, np.where(expected[:, 4] <= 1, expected[:, 4], np.inf))
    starts, goals = np.arange(20), np.arange(20, 40)
    for guide in (
        {},
        {"coordinates": np.arange(80).reshape(40, 2)},
        {"estimates": expected[:, goals].T.clip(max=9) / 2},
    ):
        found = tutte.routes(matrix, starts, goals, **guide)
        assert_array_equal(found.costs, expected[starts, goals])
        assert_allclose(
            [matrix[path[:-1], path[1:]].sum() if len(path) else np.inf for path in found.paths()],
            found.costs,
        )


def test_whole_distances_are_exact_or_refused():
    chain = Graph.from_edges([0, 1], [1, 2], [2**53, 1], vertex_count=4)
    assert tutte.distances(chain, 0, dtype=int).distances.tolist() == [0, 2**53, 2**53 + 1, 2**63 - 1]
    with pytest.raises(OverflowError, match="int64"):
        tutte.distances(chain, 0)
    narrow = Graph.from_edges([0, 1], [1, 2], np.full(2, 2**32 - 9, np.uint32))
    assert tutte.distances(narrow, 0).distances[2] == 2**33 - 18
    assert narrow.weights().tolist() == [2**32 - 9] * 2


def test_negative_weights():
    def from_0(weights):
        return tutte.signed_distances(Graph.from_edges([0, 1, 2], [1, 2, 1], weights, vertex_count=4), 0)

    assert from_0([4, -3, 3]).distances.tolist() == [0, 4, 1, np.inf]
    assert from_0([4.0, -3, 2]).negative_cycle.tolist() == [1, 2]


def test_a_grid_names_cells_by_row_and_column():
    costs = [[1, 0, 1], [1, 1, 1]]
    assert tutte.route(tutte.Grid(costs), (0, 0), (0, 2)).cost == 4
    across = tutte.distance_matrix(tutte.Grid(np.ones((2, 3)), diagonals=True), [(0, 0)], [(1, 2), (1, 0)])
    assert_allclose(across.distances, [[1 + 2**0.5, 1]])
    for cell, words in (((0, 1), "blocked"), ((2, 0), "off the grid")):
        with pytest.raises(ValueError, match=words):
            tutte.route(tutte.Grid(costs), (0, 0), cell)


def test_structure(karate, matrix):
    assert tutte.components(matrix).count == csgraph.connected_components(matrix)[0]
    assert (
        tutte.strong_components(matrix).count == csgraph.connected_components(matrix, connection="strong")[0]
    )
    assert tutte.cores(karate).cores.tolist() == listed(nx.core_number(KARATE))
    assert tutte.clustering(karate).average == pytest.approx(nx.average_clustering(KARATE))
    forest = tutte.spanning_forest(karate, maximum=True)
    assert forest.weight == forest.weights.sum() == nx.maximum_spanning_tree(KARATE).size("weight")
    assert_array_equal(karate.edges()[:, forest.positions], forest.edges)


def test_centralities(karate):
    for scores, expected in [
        (tutte.degree_centrality(karate), nx.degree_centrality(KARATE)),
        (tutte.betweenness(karate).scores, nx.betweenness_centrality(KARATE, weight="weight")),
        (tutte.closeness(karate).scores, nx.closeness_centrality(KARATE, distance="weight")),
        (tutte.eigenvector_centrality(karate).scores, nx.eigenvector_centrality_numpy(KARATE, "weight")),
        (tutte.katz_centrality(karate, 0.01).scores, nx.katz_centrality_numpy(KARATE, 0.01, weight="weight")),
        (tutte.hits(karate).hubs, nx.hits(KARATE)[0]),
    ]:
        assert_allclose(scores, listed(expected), atol=1e-5)
    assert (
        tutte.betweenness(karate, samples=5).sources,
        tutte.closeness(karate, sources=[1, 2]).sources,
    ) == (5, 2)
    assert tutte.katz_centrality(karate, 1).status == "diverged"


def test_communities(karate):
    found = tutte.leiden(karate, seed=3)
    parts = [np.flatnonzero(found.labels == label) for label in range(found.count)]
    assert (
        found.modularity == pytest.approx(nx.community.modularity(KARATE, parts)) and found.modularity > 0.43
    )
    assert tutte.leiden(karate, resolution=4).count > found.count
    assert tutte.label_propagation(karate, max_iterations=1).iterations == 1
    clubs = dict(KARATE.nodes("club"))
    expected = nx.community.modularity(KARATE, nx.utils.groups(clubs).values())
    assert tutte.modularity(karate, clubs) == pytest.approx(expected)


def test_subgraph_matching(karate):
    triangles = nx.triangles(KARATE)
    assert tutte.count_matches(karate, Pattern.triangle()).count == 2 * sum(triangles.values())
    assert tutte.count_matches_per_vertex(
        karate, Pattern.triangle(), distinct=True
    ).counts.tolist() == listed(triangles)
    squares = tutte.find_matches(karate, Pattern.cycle(4), induced=True, distinct=True).vertices
    assert len(squares) == sum(len(cycle) == 4 for cycle in nx.chordless_cycles(KARATE, 4))
    assert tutte.count_matches(karate, Pattern.star(4), limit=3) == tutte.MatchCount(3, "limit")
    stream = tutte.stream_matches(karate, Pattern.diamond())
    assert sum(map(len, stream)) == tutte.count_matches(karate, Pattern.diamond()).count
    assert stream.status == "complete"


def test_labels_of_vertices_and_edges():
    graph = Graph.from_ids(["a", "b", "c"], ["b", "c", "a"])
    pattern = Pattern([(0, 1)], directed=True, vertex_labels=["bank", None], edge_labels=[7])
    found = tutte.find_matches(graph, pattern, labels={"b": "bank", "c": "bank"}, edge_labels=[7, 7, 8])
    assert found.vertices.tolist() == [["b", "c"]]
    with pytest.raises(ValueError, match="labels"):
        tutte.count_matches(graph, pattern)
