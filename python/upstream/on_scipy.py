"""A pytest plugin that runs SciPy's own tests on `tutte.scipy`.

They import the functions by name, so it replaces those first.
"""

import pytest
import scipy.optimize
import scipy.sparse.csgraph
from counted import Tally

import tutte.scipy

MODULES = [
    "scipy.optimize.tests.test_linear_assignment",
    "scipy.sparse.csgraph.tests.test_connected_components",
    "scipy.sparse.csgraph.tests.test_matching",
    "scipy.sparse.csgraph.tests.test_shortest_path",
    "scipy.sparse.csgraph.tests.test_spanning_tree",
]

EXCEPTIONS = {
    "::test_predecessors": "of two shortest paths, Tutte takes the one by the lesser neighbour",
}


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(args: list[str]) -> None:
    args += ["--pyargs", *MODULES]


def pytest_configure(config: pytest.Config) -> None:
    tally = Tally(tutte.scipy.__all__, EXCEPTIONS)
    for name in tally.names:
        module = scipy.optimize if name == "linear_sum_assignment" else scipy.sparse.csgraph
        setattr(module, name, tally.counted(name, getattr(tutte.scipy, name)))
    config.pluginmanager.register(tally)
