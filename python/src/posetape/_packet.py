"""A packet, and its one line of text."""

import base64
import json
import numbers
import re
from collections.abc import Callable
from typing import Any, NamedTuple

_NAME = re.compile(r"[\w./-]+")
_VARIABLE = re.compile(r' +([^ :]+):([ifbsx])=("(?:[^"\\]|\\.)*"|[^ "]*)')
_READERS: dict[str, Callable[[str], Any]] = {
    "i": int,
    "f": float,
    "b": lambda text: bool(["0", "1"].index(text)),
    "s": lambda text: json.loads(text) if text.startswith('"') else text,
    "x": lambda text: base64.b64decode(text, validate=True),
}


class Packet(NamedTuple):
    """A name and named values, each an int, a float, a bool, a str or bytes."""

    name: str
    values: dict[str, Any]

    @classmethod
    def parse(cls, line: str) -> "Packet":
        """Reads a line of the link. Raises ValueError if it is malformed."""
        line = line.rstrip("\r\n ")
        name = _checked(line.partition(" ")[0])
        values, position = {}, len(name)
        while position < len(line):
            variable = _VARIABLE.match(line, position)
            if variable is None:
                raise ValueError(f"{name}: {line[position : position + 40].strip()!r} is not written name:type=value")
            try:
                values[variable[1]] = _READERS[variable[2]](variable[3])
            except ValueError:
                raise ValueError(f"{name}: the value in {variable[0].strip()[:40]!r} is not of its type") from None
            position = variable.end()
        return cls(name, values)

    def __str__(self) -> str:
        """Its line on the link, without the line end."""
        variables = (f"{_checked(name)}:{_typed(name, value)}" for name, value in self.values.items())
        return " ".join([_checked(self.name), *variables])


def _checked(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise ValueError(f"{name!r} is not a name: use letters, digits and _ - . /")
    return name


def _typed(name: str, value: object) -> str:
    # NumPy's scalars, whose bool is no `numbers.Number`.
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        value = value.item()
    if isinstance(value, bool):
        return f"b={value:d}"
    if isinstance(value, numbers.Integral):
        return f"i={int(value)}"
    if isinstance(value, numbers.Real):
        return f"f={float(value)!r}"
    if isinstance(value, str):
        return f"s={value if _NAME.fullmatch(value) else json.dumps(value)}"
    if isinstance(value, bytes | bytearray | memoryview):
        return f"x={base64.b64encode(value).decode()}"
    raise TypeError(f"{name} is a {type(value).__name__}; a packet holds int, float, bool, str and bytes")
