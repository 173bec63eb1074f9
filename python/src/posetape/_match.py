"""A match in a simulator of its own."""

import math
import os
import re
import struct
import subprocess
import sys
import threading
from collections.abc import Mapping
from typing import IO, Any, NamedTuple

from ._binary import command, options
from ._errors import LinkError, exception
from ._options import StrPath
from ._robot import Robot

_POSE = struct.Struct("<7d")


class Pose(NamedTuple):
    """Where an object is in the world, in the robot link's frame: metres, x forward, y left, z up."""

    x: float
    y: float
    z: float
    qx: float
    qy: float
    qz: float
    qw: float

    @property
    def theta(self) -> float:
        """Its heading in radians, counter-clockwise from x, within ±π."""
        x, y, z, w = self[3:]
        return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


class Match(Robot):
    """Starts a simulator of its own, and drives one robot in it: by default the scenario's first.

    `settings` are `--set` paths and their values. `record` names a .ptape to write, which `force` may replace.
    """

    def __init__(
        self,
        scenario: StrPath = "eurobot",
        *,
        robot: str | None = None,
        seed: int | None = None,
        duration_s: float | None = None,
        settings: Mapping[str, object] | None = None,
        record: StrPath | None = None,
        force: bool = False,
        view: bool = False,
        binary: StrPath | None = None,
    ) -> None:
        # The simulator refuses too, but only once it is listening, when that would look like a lost link.
        if record is not None and not force and os.path.isfile(record):
            raise exception("AlreadyExists", f"{os.fspath(record)}: the file exists", "pass --force to replace it")
        # No time limit, so that a debugger may pause; if this process dies, its socket says so.
        flags = options(settings, robot=robot, seed=seed, duration=duration_s, output=record, listen=0, link_timeout=0)
        flags += ["--force"] * (force and record is not None) + ["--view"] * view
        self._process = subprocess.Popen(
            [*command(binary), "simulate", *flags, "--", os.fspath(scenario)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        assert self._process.stderr is not None
        self._is_recorded, self.digest = record is not None, None
        self._relay = threading.Thread(target=_relay, args=[self._process.stderr], daemon=True)
        try:
            address = _address(self._process.stderr)
            self._relay.start()
            super().__init__(address, robot, patience_s=0)
            # Once it has been asked for, the truth comes with the end too.
            self._truth()
        except BaseException:
            self._process.kill()
            self._process.wait()
            raise

    def pose(self, name: str) -> Pose:
        """The true pose of any object, now or at the end. Asking changes nothing in the match."""
        truth = self._truth()
        names = truth["names"].split(",")
        if name not in names:
            raise KeyError(f"no object is named {name!r} among: {', '.join(names[:50])}")
        return Pose(*_POSE.unpack_from(truth["poses"], _POSE.size * names.index(name)))

    def _truth(self) -> dict[str, Any]:
        if "poses" not in self._clock:
            self._advance(0, truth=True)
        return self._clock

    def close(self) -> None:
        """Ends the simulator. A match that is being recorded is first played out, on the last commands."""
        try:
            if self._is_recorded and hasattr(self, "dt") and self._process.poll() is None:
                self.step(ticks=2**62)
        finally:
            if not (self._is_recorded and self.is_over):
                # Before the socket closes, or the simulator would report a lost program.
                self._process.kill()
                self._process.wait()
            super().close()
            self._process.wait()
            self._relay.join()
        if self._is_recorded and self.is_over and self._process.returncode != 0:
            raise LinkError(f"posetape ended with status {self._process.returncode}, so the recording may be missing")


def _address(stderr: IO[str]) -> str:
    said: list[str] = []
    for line in stderr:
        if listening := re.match(r"Listening on (\S+)", line):
            sys.stderr.writelines(said)
            return listening[1]
        said.append(line)
    stderr.close()
    raise LinkError("".join(said).strip().removeprefix("error: ") or "posetape ended without a word")


def _relay(stderr: IO[str]) -> None:
    with stderr:
        for line in stderr:
            if line.startswith(("warning: ", "error: ", "viewer: ", "  ")):
                sys.stderr.write(line)
