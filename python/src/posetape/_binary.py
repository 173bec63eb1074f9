"""Finds the posetape binary, and words its options."""

import json
import os
import shutil
from collections.abc import Mapping

StrPath = str | os.PathLike[str]


def find(binary: StrPath | None) -> str:
    """The given binary, else the one that POSETAPE names, else the one on the PATH."""
    name = os.fspath(binary or os.environ.get("POSETAPE") or "posetape")
    found = shutil.which(name)
    if found is None:
        raise FileNotFoundError(f"cannot find {name}: install posetape, or set POSETAPE to the binary's path")
    return found


def options(settings: Mapping[str, object] | None, **flags: object) -> list[str]:
    """Command-line options for the flags that are not None, then a `--set` for each setting."""
    given = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items() if value is not None]
    return given + [f"--set={path}={json.dumps(value, default=_plain)}" for path, value in (settings or {}).items()]


def _plain(value: object) -> object:
    """Settings often come from NumPy, as in a sweep over `np.arange`."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a setting cannot be a {type(value).__name__}: it must have a JSON form")
