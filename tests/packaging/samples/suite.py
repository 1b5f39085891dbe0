"""For `pytest --runnel-check`. Each test's name starts with its verdict."""

import subprocess
import sys
import unittest
from pathlib import Path

import pytest
from conftest import launch


def test_passed_first(fill):
    fill(16).wait()


def test_failed_overrun(fill):
    fill(17).wait()


def test_passed_after_a_fault(fill):
    fill(16).wait()


def test_failed_same_overrun_again(fill):
    fill(17).wait()


def test_failed_without_waiting(fill):
    fill(16)
    fill(1 << 22)


def test_passed_after_a_pending_fault(fill):
    fill(16).wait()


def test_passed_with_a_command_that_cannot_start(fill, gate):
    fill(16, [gate])


def test_error_when_the_fixture_lets_it_start(fill, gate):
    fill(17, [gate])


def test_failed_on_its_own_too(fill):
    fill(17).wait()
    raise RuntimeError("its own failure")


@pytest.mark.xfail
def test_failed_although_expected_to(fill):
    fill(17).wait()
    raise RuntimeError


def test_failed_in_a_child():
    subprocess.run([sys.executable, "-c", "import conftest; conftest.launch(17).wait()"], cwd=Path(__file__).parent)


class TestWithUnittest(unittest.TestCase):
    def test_failed_in_a_class(self):
        launch(17).wait()
