"""A recording's sensor readings as arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._robot import with_arrays

Readings = dict[str, dict[str, dict[str, NDArray[Any]]]]


def readings_of(about: _native.About) -> Readings:
    robots: Readings = {}
    for robot, device, kind, times, columns in _native.readings(about):
        names = [name for name, _ in columns]
        rows = zip(*(values for _, values in columns), strict=True)
        decoded = [with_arrays(kind, dict(zip(names, row, strict=True))) for row in rows]
        table = {"time": np.array(times, np.float64)}
        for name in names:
            table["time_" if name == "time" else name] = _column([row[name] for row in decoded])
        robots.setdefault(robot, {})[device] = table
    return robots


def _column(values: list[Any]) -> NDArray[Any]:
    """A device of your own may leave a variable out of some readings, which is then NaN or None."""
    kinds = set(map(type, values))
    if kinds in ({int}, {bool}, {str}, {np.ndarray}):
        return np.array(values)
    # As objects, since NumPy's own bytes would lose their last zeros.
    return np.array(values, np.float64 if kinds <= {int, float, type(None)} else object)
