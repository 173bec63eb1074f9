"""Where recordings come from: files and simulations."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from . import _native
from ._options import ReadOptions, Setup, StrPath, changes, reading, unsigned
from ._recording import Recording, recording_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


def load(
    path: StrPath, *, start: float | None = None, end: float | None = None, **options: "Unpack[ReadOptions]"
) -> Recording:
    """Reads any file that `posetape convert` reads, with its reading options as keywords.

    `start` and `end` are seconds from the first frame; the end is left out. Of a file of several
    streams it reads the Transforms one, or `stream=`, and keeps the others in `streams`. A file
    that is damaged part of the way is read up to there, with a warning.
    """
    return recording_of(_native.Loader(path, reading("load", options), start, end).next(None))


def pieces(
    path: StrPath,
    seconds: float = 60.0,
    *,
    start: float | None = None,
    end: float | None = None,
    **options: "Unpack[ReadOptions]",
) -> Iterator[Recording]:
    """Reads a long file as `load` does, `seconds` at a time, and holds only the piece at hand.

    Each frame, marker and sample of another stream is in exactly one piece.
    """
    loader = _native.Loader(path, reading("pieces", options), start, end)
    return map(recording_of, iter(lambda: loader.next(seconds), []))


def simulate(
    scenario: StrPath = "wander",
    *,
    seed: int | None = None,
    duration_s: float | None = None,
    rate: float | None = None,
    objects: int | None = None,
    settings: Mapping[str, object] | None = None,
) -> Recording:
    """Runs a built-in scenario or a JSON file as `posetape simulate` does, to the same digest.

    `objects` is the size of the scenario's first group, and `settings` are `--set` paths and their values.
    """
    seed = None if seed is None else unsigned(seed)
    return recording_of(_native.simulate(Setup(scenario, seed, duration_s, rate, objects, changes(settings))))
