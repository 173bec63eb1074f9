"""The command's options as keywords."""

import json
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypedDict

StrPath = str | os.PathLike[str]
Flags = list[tuple[str, str]]


class ReadOptions(TypedDict, total=False):
    """The options that `posetape convert --help` lists under "Reading a file". None leaves one out."""

    stream: str | int | None
    timestamps: str | None
    from_frame: str | None
    unit: str | None
    quaternion_order: str | None
    origin: str | Sequence[float] | None
    rename: str | Mapping[str, str] | None
    rate: float | None
    fill: str | None
    shift: str | Mapping[str, float] | None
    dejitter: str | Iterable[str] | None
    only: str | Iterable[str] | None
    exclude: str | Iterable[str] | None
    entity: str | Mapping[str, str] | None
    session: str | int | None
    columns: str | Sequence[str] | Mapping[str, str | int] | None
    pattern: str | None
    time_unit: str | None
    angle_unit: str | None
    decimal: str | None
    separator: str | None
    encoding: str | None
    input_format: str | None
    fix_scale: bool | None
    keep_invalid: bool | None


class WriteOptions(TypedDict, total=False):
    """The options with which `posetape convert` writes. None leaves one out."""

    format: str | None
    to_frame: str | None
    to_unit: str | None
    force: bool | None
    subject: str | None
    task: str | None
    bids: str | Mapping[str, str | int] | None


def reading(function: str, keywords: Mapping[str, object]) -> Flags:
    return _flags(function, keywords, of_reading=True)


def writing(function: str, keywords: Mapping[str, object]) -> Flags:
    return _flags(function, keywords, of_reading=False)


def _flags(function: str, keywords: Mapping[str, object], of_reading: bool) -> Flags:
    """Each keyword as its flag, without the dashes, and its value as the command takes it."""
    # The robot link's client imports this file, and must not need the extension module.
    from . import _native

    known = dict(_native.keywords(of_reading))
    for keyword in keywords:
        if keyword not in known:
            raise TypeError(f"{function}() got an unexpected keyword argument {keyword!r}; it takes {', '.join(known)}")
    return [(known[keyword], _spelt(value)) for keyword, value in keywords.items() if value is not None]


def _spelt(value: object) -> str:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return ",".join(f"{key}={item}" for key, item in value.items())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return json.dumps(value) if isinstance(value, bool) else str(value)


class Setup(NamedTuple):
    """A scenario, and what is changed in it."""

    scenario: StrPath
    seed: int | None
    duration_s: float | None
    rate: float | None
    objects: int | None
    settings: Flags


def unsigned(seed: int) -> int:
    """A negative seed wraps around, as the command's does."""
    seed = operator.index(seed)
    if not -(2**63) <= seed < 2**64:
        raise ValueError(f"a seed is a whole number of 64 bits, unlike {seed}")
    return seed % 2**64


def changes(settings: Mapping[str, object] | None) -> Flags:
    """Each setting's path, and its value as JSON."""
    return [(path, json.dumps(value, default=_plain)) for path, value in (settings or {}).items()]


def _plain(value: object) -> object:
    """Settings often come from NumPy, as in a sweep over `np.arange`."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a setting cannot be a {type(value).__name__}: it must have a JSON form")
