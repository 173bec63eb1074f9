"""Fixtures for the tests against real peers. `python3 tests/run.py` runs them."""

import os
import uuid
from pathlib import Path

import pytest

# Before pylsl loads, and inherited by every posetape that a test starts.
os.environ["LSLAPICFG"] = str(Path(__file__).with_name("loopback.cfg"))

from harness import Posetape


@pytest.fixture
def posetape(tmp_path):
    """The binary under test, working in `tmp_path`. Whatever it started is ended with the test."""
    with Posetape(tmp_path) as binary:
        yield binary


@pytest.fixture
def name():
    """A stream name that no other test uses."""
    return f"test-{uuid.uuid4().hex[:12]}"
