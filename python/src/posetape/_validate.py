"""Checks a stream against the Transforms specification."""

import json
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

from . import _native
from ._options import ReadOptions, StrPath, reading
from ._stream import Stream

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Finding:
    """One broken rule: where it is first broken, and how often. Indices count from 0."""

    rule: str
    severity: str
    """`error` or `warning`."""
    message: str
    fix: str
    section: str
    count: int
    found: str
    expected: str
    object: str | None
    channel: int | None
    sample: int | None
    timestamp: float | None


@dataclass(frozen=True)
class Report:
    """What a validation found. It is true if `ok`, and `str` gives the command's report."""

    ok: bool
    findings: list[Finding]
    """Errors first."""
    hints: list[str]
    """Likely mistakes of frame or unit, which never change the verdict."""
    remarks: list[str]
    """What is wrong with the file or the connection, rather than the stream."""
    not_judged: list[str]
    samples: int
    measured_rate: float | None
    _text: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self._text


def validate(
    source: StrPath | Stream | None = None,
    *,
    strict: bool = False,
    duration_s: float | None = None,
    calibration: bool = False,
    name: str | None = None,
    type: str | None = None,
    source_id: str | None = None,
    timeout_s: float = 5.0,
    **options: "Unpack[ReadOptions]",
) -> Report:
    """Judges a file, a recording or, without `source`, a live stream, as `posetape validate` does.

    Warnings fail only a `strict` validation. A live stream is by default the one of type Transforms;
    it is looked for during `timeout_s`, and listened to for `duration_s`, by default 5 s. The reading
    options are for a file.
    """
    flags, is_named = reading("validate", options), (name, type, source_id) != (None, None, None)
    if source is not None and is_named:
        raise TypeError("name, type and source_id choose a live stream; give them or a source, not both")
    if flags and (source is None or isinstance(source, Stream)):
        raise TypeError("the reading options are for a file")
    check = {"strict": strict, "duration_s": duration_s, "calibration": calibration}
    if source is None:
        document, text = _native.validate_live((name, type if is_named else "Transforms", source_id), timeout_s, check)
    elif isinstance(source, Stream):
        document, text = _native.validate_stream(source._parts, check)
    else:
        document, text = _native.validate_file(source, flags, check)
    report = json.loads(document)
    findings = [Finding(*(own[known.name] for known in fields(Finding))) for own in report["findings"]]
    hints = [hint["message"] for hint in report["hints"]]
    rest = {key: report[key] for key in ("ok", "remarks", "not_judged", "samples", "measured_rate")}
    return Report(findings=findings, hints=hints, _text=text, **rest)
