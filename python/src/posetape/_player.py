"""Sends a recording or a scenario over LSL, while the program goes on."""

import operator
import secrets
import weakref
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from . import _native
from ._options import ReadOptions, Setup, StrPath, changes, reading, unsigned
from ._recording import Recording
from ._stream import Stream

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Broadcast(NamedTuple):
    identity: tuple[str | None, str | None, str | None]
    wait: bool
    paused: bool
    speed: float
    faults: list[str]
    fault_seed: int = 0
    loop: bool = False
    start: float | None = None
    end: float | None = None
    prefix: str | None = None


class Player:
    """A stream being sent, from `replay` or `emit`. Keep it for as long as it is to go on.

    Each control returns once it has taken effect; while the player waits for its receiver, it is
    kept for later. The outlet stays open after the last sample, until the player is closed.
    """

    seed: int
    """The seed of its faults and, from `emit`, of its scenario."""

    def __init__(self, native: _native.Player, seed: int) -> None:
        self._native, self.seed = native, seed
        # A program that ends without closing it still sends what it had queued.
        self._close = weakref.finalize(self, native.close)

    @property
    def name(self) -> str:
        """The name by which a receiver finds the stream."""
        return self._native.identities[0][0]

    @property
    def source_id(self) -> str:
        """The stream's source id."""
        return self._native.identities[0][1]

    @property
    def names(self) -> list[str]:
        """The name of every stream that it sends, `name` first."""
        return [name for name, _ in self._native.identities]

    @property
    def time(self) -> float:
        """Seconds from the first frame to the last one sent, or to the one that a seek has made the next."""
        return self._native.position[0]

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the last; infinite for a scenario without end."""
        return self._native.position[1]

    @property
    def is_paused(self) -> bool:
        """Whether it waits for a control, as it also does at the end."""
        return self._native.position[2]

    @property
    def is_over(self) -> bool:
        """Whether it has sent its last frame."""
        return self._native.position[3]

    @property
    def samples(self) -> int:
        """How many it has sent."""
        return self._native.samples

    def pause(self) -> None:
        """Sends nothing more until told to."""
        self._native.send("pause")

    def resume(self) -> None:
        """Plays on."""
        self._native.send("resume")

    def step(self, frames: int = 1) -> None:
        """Sends this many frames, at their rate, then pauses."""
        self._native.send(f"step {operator.index(frames)}")

    def seek(self, seconds: float) -> None:
        """The next frame is the first at or after this long from the first. Timestamps go on without a jump."""
        self._native.send(f"seek {float(seconds)!r}")

    def set_speed(self, speed: float) -> None:
        """Plays this many times as fast as real time."""
        self._native.send(f"speed {float(speed)!r}")

    def wait(self, timeout_s: float | None = None) -> bool:
        """Waits until the last frame is sent. Returns False if `timeout_s` passes first."""
        return self._native.wait(timeout_s)

    def close(self) -> None:
        """Ends the stream, as leaving a `with` block does. It raises any error that ended it sooner."""
        self._close()

    def __enter__(self) -> "Player":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def replay(
    source: StrPath | Stream,
    *,
    wait: bool = False,
    paused: bool = False,
    loop: bool = False,
    speed: float = 1.0,
    start: float | None = None,
    end: float | None = None,
    name: str | None = None,
    type: str | None = None,
    source_id: str | None = None,
    faults: str | Iterable[str] = (),
    seed: int = 0,
    all_streams: bool = False,
    prefix: str | None = None,
    **options: "Unpack[ReadOptions]",
) -> Player:
    """Streams a recording or a file to LSL, as `posetape replay` does. It returns once the outlet is open.

    `wait` holds the first sample until a receiver connects. `faults` are spelt as for `--fault`, and
    `seed` is theirs. `all_streams` gives the other streams an outlet each, under names that start
    with `prefix`; with `wait`, each keeps its samples for its own first receiver. The reading options are for a file.
    """
    flags, seed = reading("replay", options), unsigned(seed)
    broadcast = _Broadcast(
        (name, type, source_id), wait, paused, speed, _faults(faults), seed, loop, start, end, prefix
    )
    if not isinstance(source, Stream):
        return Player(_native.Player.of_file(source, flags, all_streams, broadcast), seed)
    if flags:
        raise TypeError("the reading options are for a file: give them to load")
    streams = source._all_parts() if all_streams and isinstance(source, Recording) else [source._parts]
    return Player(_native.Player.of_streams(streams, broadcast), seed)


def emit(
    scenario: StrPath = "wander",
    *,
    seed: int | None = None,
    duration_s: float | None = None,
    rate: float | None = None,
    objects: int | None = None,
    settings: Mapping[str, object] | None = None,
    wait: bool = False,
    paused: bool = False,
    speed: float = 1.0,
    name: str | None = None,
    type: str | None = None,
    source_id: str | None = None,
    faults: str | Iterable[str] = (),
) -> Player:
    """Streams a scenario live, as `posetape emit` does. It returns once the outlet is open.

    It has no end unless `duration_s` is given. Without a seed it draws one, which is the player's
    `seed`. The other arguments are those of `simulate` and `replay`.
    """
    if seed is None:
        given = (settings or {}).get("seed")
        seed = given if isinstance(given, int) else secrets.randbelow(1_000_000)
    setup = Setup(scenario, unsigned(seed), duration_s, rate, objects, changes(settings))
    broadcast = _Broadcast((name, type, source_id), wait, paused, speed, _faults(faults))
    return Player(_native.Player.of_scenario(setup, broadcast), seed)


def configure_lsl(*, local: bool = False, peers: Iterable[str] = ()) -> None:
    """Keeps discovery on this machine, or also asks `peers` directly, as `--local` and `--peer` do.

    Call it before posetape's first stream in this process. It changes nothing for pylsl.
    """
    _native.configure_lsl(local, [peers] if isinstance(peers, str) else list(peers))


def _faults(faults: str | Iterable[str]) -> list[str]:
    return faults.split(",") if isinstance(faults, str) else list(faults)
