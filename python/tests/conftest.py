"""The package's tests use the real binary and the installed wheel. `python3 tests/run.py python/tests` runs them."""

import os
import sys
from pathlib import Path

import pytest
from harness import BINARY, ROOT, Posetape

# Before pylsl or the package reads its settings.
os.environ["LSLAPICFG"] = str(ROOT / "tests" / "interop" / "loopback.cfg")


@pytest.fixture(autouse=True)
def shell(tmp_path, monkeypatch):
    """A user's shell in an empty folder: `posetape`, `python3` and the package are all at hand."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("POSETAPE", str(BINARY))
    monkeypatch.setenv("PATH", f"{BINARY.parent}{os.pathsep}{Path(sys.executable).parent}", prepend=os.pathsep)
    with Posetape(tmp_path) as binary:
        yield binary


@pytest.fixture
def pylsl():
    try:
        import pylsl
    except RuntimeError:
        pytest.skip("pylsl's wheel for this platform has no liblsl; install one and set PYLSL_LIB")
    return pylsl
