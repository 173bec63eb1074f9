"""Fixtures for the tests against real peers. `python3 tests/run.py` runs them."""

import os
import uuid
from pathlib import Path

import pytest

# Before pylsl loads, and inherited by every posetape that a test starts.
os.environ["LSLAPICFG"] = str(Path(__file__).with_name("loopback.cfg"))

from harness import Posetape


class Module(pytest.Module):
    """Is skipped, with the reason, if it imports a pylsl that has no liblsl."""

    def collect(self):
        try:
            return super().collect()
        except RuntimeError as error:
            if "LSL binary library file was not found" not in str(error):
                raise
        pytest.skip(f"{self.name}: pylsl's wheel for this platform has no liblsl; install one and set PYLSL_LIB")


def pytest_pycollect_makemodule(module_path, parent):
    return Module.from_parent(parent, path=module_path)


@pytest.fixture
def posetape(tmp_path):
    """The binary under test, working in `tmp_path`. Whatever it started is ended with the test."""
    with Posetape(tmp_path) as binary:
        yield binary


@pytest.fixture
def name():
    """A stream name that no other test uses."""
    return f"test-{uuid.uuid4().hex[:12]}"
