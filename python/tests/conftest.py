"""The tests run on the device that TUTTE_DEVICE names, by default the CPU."""

import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
import scipy.sparse

os.environ.setdefault("TUTTE_DEVICE", "cpu")
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def matrix(rng):
    """A directed graph of 40 vertices, with real weights and several strong components."""
    return scipy.sparse.random_array((40, 40), density=0.06, rng=rng, format="csr")


@pytest.fixture
def script(tmp_path):
    """Runs a program in an interpreter of its own, and gives what it printed."""

    def run(text, **environment):
        (tmp_path / "program.py").write_text(textwrap.dedent(text))
        environment = {name: value for name, value in (os.environ | environment).items() if value is not None}
        words = [sys.executable, tmp_path / "program.py"]
        done = subprocess.run(words, capture_output=True, text=True, timeout=240, env=environment)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
