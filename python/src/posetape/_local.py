"""A match in this process, with no socket."""

import contextlib
from collections.abc import Iterator
from typing import Any

from . import _native
from ._errors import ExistsError, LinkError, PosetapeError
from ._match import Match
from ._options import StrPath
from ._packet import Packet
from ._robot import with_arrays


@contextlib.contextmanager
def as_link_errors() -> Iterator[None]:
    """Whatever the simulator refuses is a LinkError, in this process as in another, but for a file that exists."""
    try:
        yield
    except ExistsError:
        raise
    except PosetapeError as error:
        raise LinkError(str(error)) from None


class LocalMatch(Match):
    """It behaves as a Match does, but reads its devices and readings only when they are asked for."""

    def __init__(self, task: _native.Task, seed: int, record: StrPath | None = None, force: bool = False) -> None:
        with as_link_errors():
            self.episode = task.start(seed, record, force)
        self.dt, self._is_recorded = task.dt, record is not None
        self.update()

    def update(self) -> None:
        """Call it when time has passed."""
        self.tick, self.time, self.score, self.digest = self.episode.clock()
        vars(self).pop("readings", None)

    def __getattr__(self, name: str) -> Any:
        if name == "devices":
            packets = map(Packet.parse, self.episode.devices())
            self.devices = {values.pop("name"): values for _, values in packets}
        elif name == "readings":
            packets = map(Packet.parse, self.episode.readings())
            self.readings = {own: with_arrays(self.devices[own]["kind"], values) for own, values in packets}
        return object.__getattribute__(self, name)

    def send(self, name: str, /, **values: Any) -> None:
        with as_link_errors():
            self.episode.send(str(Packet(name, values)))

    def receive(self) -> Packet:
        raise LinkError("a match in this process has no packet waiting: look at its readings")

    def _truth(self) -> dict[str, Any]:
        return Packet.parse(self.episode.truth()).values

    def _advance(self, ticks: int, **options: bool) -> None:
        try:
            with as_link_errors():
                self.episode.advance(min(ticks, 2**63))
        finally:
            self.update()

    def close(self) -> None:
        if self._is_recorded:
            self.step(ticks=2**62)
