"""Records live streams, while the program goes on."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from functools import cached_property

from . import _native
from ._errors import AmbiguousError
from ._load import load
from ._options import StrPath
from ._recording import Recording


class Recorder:
    """A recording under way, from `record`. Keep it for as long as it is to go on."""

    def __init__(self, native: _native.Recorder, path: StrPath) -> None:
        self._native, self._path = native, os.path.abspath(path)
        # A program that ends without closing it still gets a whole file.
        self._close = weakref.finalize(self, native.close)

    @property
    def samples(self) -> int:
        """How many it has had, of all its streams. The count is up to a fraction of a second behind."""
        return self._native.samples

    def wait(self, timeout_s: float | None = None) -> bool:
        """Waits until `duration_s` or `until_lost` ends it. Returns False if `timeout_s` passes first."""
        return self._native.wait(timeout_s)

    def close(self) -> None:
        """Keeps what has arrived and finishes the file, as leaving a `with` block does."""
        self._close()

    @cached_property
    def recording(self) -> Recording:
        """The Transforms stream, or else the first, with the others beside it. Asking for it closes the recorder."""
        self.close()
        try:
            return load(self._path)
        except AmbiguousError:
            return load(self._path, stream=1)

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def record(
    path: StrPath | None = None,
    *,
    name: str | None = None,
    type: str | None = None,
    source_id: str | None = None,
    streams: str | Iterable[str] = (),
    all_streams: bool = False,
    duration_s: float | None = None,
    until_lost: bool = False,
    timeout_s: float = 5.0,
    force: bool = False,
) -> Recorder:
    """Records into a .ptape or an XDF, or without `path` a temporary file. It returns once connected.

    It takes every stream that matches, by default by the type Transforms. `streams` lists names, types
    or source ids, and `all_streams` takes all there are. It looks for the first during `timeout_s`.
    """
    wanted = [streams] if isinstance(streams, str) else list(streams)
    is_chosen = all_streams or wanted or (name, type, source_id) != (None, None, None)
    capture = {
        "identity": (name, type if is_chosen else "Transforms", source_id),
        "streams": wanted,
        "timeout_s": timeout_s,
        "duration_s": duration_s,
        "until_lost": until_lost,
        "force": force,
    }
    if path is not None:
        return Recorder(_native.Recorder(os.path.abspath(path), capture), path)
    folder = tempfile.mkdtemp(prefix="posetape-")
    path = os.path.join(folder, "recording.ptape")
    try:
        recorder = Recorder(_native.Recorder(path, capture), path)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    weakref.finalize(recorder, _discard, recorder._native, folder)
    return recorder


def _discard(native: _native.Recorder, folder: str) -> None:
    # Windows removes no file that is open.
    try:
        native.close()
    finally:
        shutil.rmtree(folder, ignore_errors=True)
