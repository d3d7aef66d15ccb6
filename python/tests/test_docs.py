"""The examples, and the programs in the README and the manual."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent


@pytest.mark.parametrize("path", sorted((ROOT / "examples/python").glob("*.py")), ids=lambda path: path.stem)
def test_an_example_prints_its_snapshot(path, capsys):
    runpy.run_path(str(path), run_name="__main__")
    assert capsys.readouterr().out == (ROOT / f"snapshots/python__{path.stem}.txt").read_text()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_programs_of_a_page_run(page):
    programs = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)
    assert programs
    for program in programs:
        exec(program, {})
