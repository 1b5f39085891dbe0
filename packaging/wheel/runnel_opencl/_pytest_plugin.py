"""`pytest --runnel-check` runs the tests under Runnel's checker, and fails each test that causes a report."""

from __future__ import annotations

import os
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from ._checker import CheckLog, checker_environment, loaded_driver

# pytest caches its own bytecode of a plugin's package, which `pip uninstall` would not know of and would leave.
for _cached in Path(__file__).parent.glob("__pycache__/*-pytest-*.pyc"):
    with suppress(OSError):
        _cached.unlink()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("runnel", "Runnel's OpenCL checker")
    group.addoption("--runnel-check", action="store_true", help="Fail each test that makes the checker report an error")
    group.addoption("--runnel-checks", metavar="LIST", help="The same, with only these checks, as for `runnel check`")
    group.addoption("--runnel-suppressions", metavar="FILE", help="Leave out the reports that the file's rules match")


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """The driver reads its settings once, so they are set before a conftest.py can use OpenCL."""
    options = early_config.known_args_namespace
    if not options.runnel_check and options.runnel_checks is None:
        return
    settings = settings_for(options.runnel_checks or "all", options.runnel_suppressions)
    log = CheckLog()
    early_config.add_cleanup(log.close)
    os.environ.update(settings, **log.settings())
    early_config.pluginmanager.register(Checker(log), "runnel-checker")


def settings_for(checks: str, suppressions: str | None) -> dict[str, str]:
    if loaded_driver():
        raise pytest.UsageError("--runnel-check: this process has used OpenCL already, so it cannot be checked")
    if "leaks" in checks.split(","):
        raise pytest.UsageError("leaks are found at exit, and belong to no test: use `runnel check -- pytest`")
    options = ["--checks", f"{checks},-leaks"] + (["--suppressions", suppressions] if suppressions else [])
    try:
        return checker_environment(options)
    except ValueError as error:
        raise pytest.UsageError(str(error)) from None


class Checker:
    def __init__(self, log: CheckLog) -> None:
        self.log = log
        self.strays: list[str] = []  # Errors that no test caused, such as those of a module's import.

    def pytest_report_header(self) -> str:
        return f"runnel: checks {os.environ['RUNNEL_CHECK']}"

    def pytest_runtest_logstart(self) -> None:
        self.strays += self.log.new_errors()

    # The outermost wrapper has the last word over xfail. Older pluggy knows only this style of wrapper.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        text = "\n".join(self.log.new_errors())
        if not text:
            return
        if report.failed:
            report.sections.insert(0, ("Runnel's checker", text))
            if hasattr(report.longrepr, "addsection"):
                report.longrepr.addsection(*report.sections.pop(0))
            return
        failure = pytest.CallInfo.from_call(lambda: pytest.fail(text, pytrace=False), report.when).excinfo
        assert failure is not None
        report.outcome, report.longrepr = "failed", item.repr_failure(failure)
        vars(report).pop("wasxfail", None)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.strays += self.log.new_errors()
        getattr(session.config, "workeroutput", {})["runnel_strays"] = self.strays
        if self.strays and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """A worker of pytest-xdist has ended."""
        self.strays += getattr(node, "workeroutput", {}).get("runnel_strays", [])

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.strays:
            terminalreporter.section("Runnel's checker found errors outside the tests", red=True)
            terminalreporter.line("\n".join(dict.fromkeys(self.strays)))
