"""A pytest plugin that runs NetworkX's own tests on the back end.

NetworkX answers what that declines, so the calls are counted.
"""

import os

import pytest
from counted import Tally

import _tutte_networkx
import tutte._networkx

MODULES = [
    "bipartite.tests.test_matching",
    "centrality.tests.test_betweenness_centrality",
    "centrality.tests.test_closeness_centrality",
    "centrality.tests.test_degree_centrality",
    "centrality.tests.test_eigenvector_centrality",
    "centrality.tests.test_katz_centrality",
    "community.tests.test_leiden",
    "community.tests.test_quality",
    "components",
    "link_analysis",
    "shortest_paths",
    "tests.test_cluster",
    "tests.test_core",
    "tests.test_dag",
    "tree.tests.test_mst",
]

EXCEPTIONS: dict[str, str] = {}


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(args: list[str]) -> None:
    args += ["--pyargs", *(f"networkx.algorithms.{module}" for module in MODULES)]
    args += ["-p", "networkx.conftest"]
    os.environ.update(NETWORKX_TEST_BACKEND="tutte", NETWORKX_FALLBACK_TO_NX="True")


def pytest_configure(config: pytest.Config) -> None:
    tally = Tally(_tutte_networkx.backend_info()["functions"], EXCEPTIONS)
    for name in tally.names:
        setattr(tutte._networkx, name, tally.counted(name, getattr(tutte._networkx, name)))
    config.pluginmanager.register(tally)
