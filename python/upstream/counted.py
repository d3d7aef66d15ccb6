"""What the two pytest plugins here share: they count Tutte's calls, and hold the exceptions to their list."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatch
from functools import wraps
from typing import Any

import pytest


class Tally:
    """The calls that Tutte answered, and those that it declined."""

    def __init__(self, names: Iterable[str], exceptions: Mapping[str, str]) -> None:
        """`exceptions` has a pattern of the ids of tests that fail, and the reason."""
        self.names, self.exceptions = list(names), exceptions
        self.answered, self.declined = Counter[str](), Counter[str]()
        self.excepted = Counter[str]()

    def counted(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            try:
                answer = function(*arguments, **keywords)
            except NotImplementedError:
                self.declined[name] += 1
                raise
            self.answered[name] += 1
            return answer

        return call

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for item in items:
            for pattern, reason in self.exceptions.items():
                if fnmatch(item.nodeid, f"*{pattern}"):
                    item.add_marker(pytest.mark.xfail(reason=reason))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped and hasattr(report, "wasxfail"):
            self.excepted.update(own for own in self.exceptions if fnmatch(report.nodeid, f"*{own}"))

    def faults(self) -> list[str]:
        unused = [f"no test reached Tutte's {name}" for name in self.names if not self.answered[name]]
        return unused + [
            f"{own} is excepted, but does not fail" for own in self.exceptions if not self.excepted[own]
        ]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.faults() and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        lines = [
            f"{name}: {self.answered[name]} answered, {self.declined[name]} declined" for name in self.names
        ]
        lines += [
            f"excepted {self.excepted[own]} × {own}: {reason}" for own, reason in self.exceptions.items()
        ]
        total = f"Tutte answered {self.answered.total()} calls, and declined {self.declined.total()}"
        terminalreporter.write_line("\n".join([*lines, total, *self.faults()]))
