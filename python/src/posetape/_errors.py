"""What posetape raises and warns of, in the command's words."""

import os
import re
import sys
import warnings
from collections.abc import Sequence


class PosetapeError(Exception):
    """The base of posetape's errors. Its text is the command's: the place, the cause, and what to do."""

    help: str | None = None
    """What to do about it, when that is known."""


class InputError(PosetapeError, ValueError):
    """A file, a scenario, a stream or an option is wrong, or is past a limit."""


class DamagedError(InputError):
    """A file is cut or corrupt before anything can be read from it."""


class AmbiguousError(InputError):
    """A file has several streams, and none is the obvious one."""


class NotFoundError(PosetapeError, FileNotFoundError):
    """There is no such file, or no such stream on the network."""


class ExistsError(PosetapeError, FileExistsError):
    """The output exists, and `force` was not given."""


class IoError(PosetapeError, OSError):
    """The system could not read, write or connect."""


class LinkError(PosetapeError):
    """posetape refused something, could not be reached, or went away."""


class PosetapeWarning(UserWarning):
    """Something was left out, assumed or not understood."""


_KINDS: dict[str, type[PosetapeError]] = {
    "InvalidInput": InputError,
    "Damaged": DamagedError,
    "Ambiguous": AmbiguousError,
    "NotFound": NotFoundError,
    "AlreadyExists": ExistsError,
}
# The keywords that are not their flag with underscores.
RENAMED = {"from": "from_frame", "to": "to_frame", "duration": "duration_s", "set": "settings", "fault": "faults"}


def exception(kind: str, message: str, advice: str | None, remedy: Sequence[tuple[str, str]] = ()) -> PosetapeError:
    """Called by the extension module. `remedy` has the options that would settle it."""
    text = message if advice is None else f"{message}\n  help: {advice}"
    keywords = ", ".join(f"{_keyword(flag)}={True if value == 'true' else value!r}" for flag, value in remedy)
    error = _KINDS.get(kind, IoError)(f"{text}\n  try: {keywords}" if keywords else text)
    error.help = advice
    flag = re.search(r"(?<!\S)--([a-z][a-z-]*)", advice or "")
    if flag and not remedy and flag[1] != "peer" and sys.version_info >= (3, 11):
        error.add_note(f"  In Python, {flag[0]} is the keyword {_keyword(flag[1])}=")
    return error


def _keyword(flag: str) -> str:
    return RENAMED.get(flag, flag.replace("-", "_"))


def warn(text: str) -> None:
    """Blames the first caller outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, PosetapeWarning, stacklevel=level)
