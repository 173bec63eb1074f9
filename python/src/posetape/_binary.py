"""Finds the posetape command, and words its options."""

import importlib.util
import os
import shutil
import sys
from collections.abc import Mapping

from ._options import StrPath, changes

# The extension module alone, whatever the folder and the environment: it starts in a few milliseconds.
_LAUNCHER = """
import sys, _signal
_signal.signal(_signal.SIGINT, _signal.SIG_DFL)
sys.path.append(sys.argv[1])
import _native
_native.main(sys.argv[2:])
"""


def command(binary: StrPath | None) -> list[str]:
    """The given binary, else the one that POSETAPE names, else this package's own, else the one on the PATH."""
    name = os.fspath(binary or os.environ.get("POSETAPE") or "")
    if not name and importlib.util.find_spec("._native", __package__):
        return [sys.executable, "-I", "-S", "-c", _LAUNCHER, os.path.dirname(os.path.abspath(__file__))]
    found = shutil.which(name := name or "posetape")
    if found is None:
        raise FileNotFoundError(f"cannot find {name}: install posetape, or set POSETAPE to the binary's path")
    return [found]


def options(settings: Mapping[str, object] | None, **flags: object) -> list[str]:
    """Command-line options for the flags that are not None, then a `--set` for each setting."""
    given = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items() if value is not None]
    return given + [f"--set={path}={value}" for path, value in changes(settings)]
