"""The back end beside NetworkX, on random graphs. `python/upstream` runs NetworkX's own tests."""

import inspect
import itertools
import random
import sys
from collections.abc import Iterator

import networkx as nx
import pytest

import _tutte_networkx
import tutte._networkx as backend

FUNCTIONS = _tutte_networkx.backend_info()["functions"]
ORIGINALS = nx.utils.backends._registered_algorithms
pytestmark = pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs")


def random_graph(kind, seed):
    """Its weights are real, so that no two paths tie.

    It has loops, nodes of mixed types, and in a multigraph parallel edges.
    """
    draw, nodes = random.Random(seed), [*range(9), "a", "b", (1, 2), None.__class__]
    graph = kind()
    graph.add_nodes_from(draw.sample(nodes, len(nodes)))
    graph.add_weighted_edges_from(
        (*draw.choices(nodes, k=2), 0.1 + draw.random()) for _ in range(14 + 12 * seed)
    )
    return graph


def plain(value):
    """Any answer as the paths to its leaves."""
    if isinstance(value, nx.Graph):
        value = [list(value.nodes(data=True)), list(value.edges(data=True))]
    if not isinstance(value, dict | list | tuple | Iterator):
        return {(): value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {(key, *path): leaf for key, part in parts for path, leaf in plain(part).items()}


def outcome(name, graph, options, **backend):
    function = getattr(sys.modules[ORIGINALS[name].__module__], name)
    try:
        return plain(function(graph, **options, **backend))
    except (nx.NetworkXException, KeyError, ValueError) as error:
        return {"raised": type(error)}


#: Those whose answers may tie or come in another order, which other tests check.
NOT_UNIQUE = {
    "all_pairs_shortest_path",
    "hopcroft_karp_matching",
    "leiden_communities",
    "minimum_weight_full_matching",
    "single_source_shortest_path",
    "single_target_shortest_path",
    "strongly_connected_components",
}


@pytest.mark.parametrize("name", sorted(set(FUNCTIONS) - NOT_UNIQUE))
def test_answers_are_networkxs(name):
    arguments = {
        "source": 0,
        "target": "a",
        "n": 3,
        "sources": {1, "b"},
        "weight": "weight",
        "distance": "weight",
    }
    arguments |= {
        "cutoff": 1.5,
        "k": 6,
        "seed": 1,
        "alpha": 0.05,
        "personalization": {0: 1, 5: 2},
        "tol": 1e-10,
    }
    arguments |= {"max_iter": 5000, "communities": [set(range(9)), {"a", "b", (1, 2), None.__class__}]}
    parameters, answered = inspect.signature(ORIGINALS[name]).parameters, 0
    required = {own for own, parameter in parameters.items() if parameter.default is parameter.empty}
    kinds = nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph
    for seed, kind, used in itertools.product(
        range(3), kinds, [parameters, required | {"weight", "tol"}, required]
    ):
        graph = random_graph(kind, seed)
        if name == "core_number":
            graph.remove_edges_from(list(nx.selfloop_edges(graph)))
        options = {own: arguments[own] for own in used if own in arguments and own in parameters}
        expected = outcome(name, graph, options)
        has_ties = name == "shortest_path" and "weight" not in used
        if has_ties or expected == {"raised": nx.PowerIterationFailedConvergence}:
            continue
        try:
            found = outcome(name, graph, options, backend="tutte")
        except NotImplementedError:
            continue
        near = 1e-3 if "tol" in parameters and "tol" not in options and name != "pagerank" else 1e-6
        expected = {
            path: pytest.approx(own, near, near) if isinstance(own, float) else own
            for path, own in expected.items()
        }
        assert found == expected, (kind, seed, options)
        answered += "raised" not in found
    assert answered >= 2


def test_the_listed_functions_have_networkxs_signatures():
    modules = (backend.centrality, backend.matching, backend.paths, backend.structure)
    assert sorted(FUNCTIONS) == sorted(name for module in modules for name in module.__all__)
    for name in FUNCTIONS:
        own, theirs = (
            inspect.signature(function).parameters.values()
            for function in (getattr(backend, name), ORIGINALS[name].orig_func)
        )
        assert [(one.name, one.default) for one in own] == [(one.name, one.default) for one in theirs], name


@pytest.mark.parametrize("seed", range(3))
def test_answers_that_may_tie_are_as_good(seed):
    graph = random_graph(nx.DiGraph, seed)
    for target, path in nx.single_source_shortest_path(graph, 0, backend="tutte").items():
        assert nx.is_path(graph, path) and len(path) == nx.shortest_path_length(graph, 0, target) + 1
    parts = list(nx.strongly_connected_components(graph, backend="tutte"))
    assert set(map(frozenset, parts)) == set(map(frozenset, nx.strongly_connected_components(graph)))
    assert all(source > target for source, target in nx.condensation(graph, parts).edges)
    sides = nx.bipartite.random_graph(8, 11, 0.6, seed)
    nx.set_edge_attributes(
        sides, {edge: random.Random(sum(edge) * edge[0]).random() for edge in sides.edges}, "weight"
    )
    assert len(nx.bipartite.maximum_matching(sides, range(8), backend="tutte")) == 16
    solve = nx.bipartite.minimum_weight_full_matching
    totals = [
        sum(sides.edges[pair]["weight"] for pair in solve(sides, range(8), **own).items())
        for own in ({}, {"backend": "tutte"})
    ]
    assert totals[0] == pytest.approx(totals[1])


def test_it_declines_and_networkx_then_answers():
    graph = nx.path_graph(4)
    with pytest.raises(NotImplementedError):
        nx.dijkstra_path_length(graph, 0, 3, weight=lambda *_: 2, backend="tutte")
    with nx.config(backend_priority=["tutte"]):
        assert nx.dijkstra_path_length(graph, 0, 3, weight=lambda *_: 2) == 6
        assert dict(nx.all_pairs_dijkstra_path_length(graph, weight=lambda *_: 2))[0][3] == 6


def test_a_changed_graph_is_converted_again():
    graph = nx.path_graph(4)
    assert nx.is_connected(graph, backend="tutte")
    graph.remove_edge(1, 2)
    assert not nx.is_connected(graph, backend="tutte")


def test_importing_networkx_does_not_load_tutte(script):
    assert (
        script("import networkx, sys; print('tutte' in networkx.pagerank.backends, 'tutte' in sys.modules)")
        == "True False\n"
    )


def test_a_negative_cutoff_leaves_the_source():
    graph = nx.Graph([(0, 1, {"weight": 0})])
    assert nx.single_source_dijkstra_path_length(graph, 0, -1, backend="tutte") == {0: 0}
    assert dict(nx.all_pairs_dijkstra_path_length(graph, -1, backend="tutte")) == {0: {0: 0}, 1: {1: 0}}


def test_a_change_in_place_is_seen():
    graph = nx.Graph([(0, 1, {"weight": 1})])
    view = nx.subgraph_view(graph)
    for weight in 1, 5, 5.0, 2.5:
        graph[0][1]["weight"] = weight
        length = nx.dijkstra_path_length(G=graph, source=0, target=1, backend="tutte")
        assert (length, type(length)) == (weight, type(weight))
    assert nx.number_connected_components(view, backend="tutte") == 1
    graph.remove_edge(0, 1)
    assert nx.number_connected_components(view, backend="tutte") == 2
