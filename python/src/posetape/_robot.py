"""One simulated robot, as its program sees it."""

import contextlib
import os
from typing import Any

from ._errors import LinkError
from ._link import Link


class Robot(Link):
    """Send commands with `send`, let time pass with `step`, then look at `readings`."""

    dt: float
    """The length of a tick, in seconds."""
    devices: dict[str, dict[str, Any]]
    """Each device's `kind`, `inputs` and other details, by name."""
    readings: dict[str, dict[str, Any]]
    """The latest reading of each sensor, by name. Images and scans are NumPy arrays."""
    tick: int
    """How many ticks have passed."""
    time: float
    """How many simulated seconds have passed."""
    score: float
    """This robot's score so far."""
    digest: str | None
    """The run's digest, once the match is over."""

    _clock: dict[str, Any]

    def __init__(self, address: str | int, robot: str | None = None, *, patience_s: float = 10.0) -> None:
        super().__init__(address, patience_s=patience_s)
        self.devices, self.readings = {}, {}
        self.tick, self.time, self.score, self.digest = 0, 0.0, 0.0, None
        try:
            super().send("hello", **({} if robot is None else {"robot": robot}))
            name, values = self.receive()
            if name != "welcome" or not values["dt"]:
                raise LinkError(values.get("message", "no simulation runs there; talk to a monitor with Link"))
            self.dt = values["dt"]
            # Moves no time: its `clock` marks the end of the devices, and brings the first readings.
            self.step(ticks=0)
        except BaseException:
            self.close()
            raise

    @property
    def is_over(self) -> bool:
        """Whether the match has ended."""
        return self.digest is not None

    def send(self, name: str, /, **values: Any) -> None:
        """Sends a command to the device `name`, which holds until replaced; or else a debug packet."""
        # If posetape has hung up, its last words are still to be read, and the next `step` does so.
        with contextlib.suppress(LinkError):
            super().send(name, **values)

    def step(self, seconds: float | None = None, *, ticks: int | None = None) -> bool:
        """Lets time pass (one tick by default), and returns whether the match goes on.

        `seconds` are rounded to whole ticks, and to at least one.
        Raises LinkError if a packet sent since the last step was refused; time has passed all the same.
        """
        if seconds is not None and ticks is not None:
            raise TypeError("give seconds or ticks, not both")
        if min(seconds or 0, ticks or 0) < 0:
            raise ValueError("time cannot go back")
        if ticks is None:
            ticks = 1 if seconds is None else max(1, round(seconds / self.dt))
        if not self.is_over:
            self._advance(ticks)
        return not self.is_over

    def _advance(self, ticks: int, **options: bool) -> None:
        self.send("step", ticks=ticks, **options)
        tick, errors = self.tick + ticks, []
        try:
            while not self.is_over:
                name, values = self.receive()
                if name == "clock":
                    self.tick, self.time = values["tick"], values["time"]
                    self._clock = values
                    if self.tick >= tick and not values.get("last"):
                        break
                elif name == "error":
                    errors.append(values["message"])
                elif name == "device":
                    self.devices[values.pop("name")] = values
                elif name in ("score", "end"):
                    self.score, self.digest = values["score"], values.get("digest")
                elif name in self.devices:
                    self.readings[name] = with_arrays(self.devices[name]["kind"], values)
        except LinkError as error:
            errors.append(str(error))
        if errors:
            raise LinkError("\n".join(errors))


def connect(address: str | int | None = None, robot: str | None = None) -> Robot:
    """Connects to a robot; by default the one that `posetape trials` names in the environment."""
    address = address or os.environ.get("POSETAPE_ADDRESS")
    if not address:
        raise LinkError("no address: pass one, or set POSETAPE_ADDRESS as `posetape trials --program` does")
    return Robot(address, robot or os.environ.get("POSETAPE_ROBOT"))


def with_arrays(kind: str, values: dict[str, Any]) -> dict[str, Any]:
    """A reading with its scan or images as NumPy arrays."""
    if kind not in ("camera", "lidar"):
        return values
    # Only here, because importing NumPy takes longer than a short trial.
    import numpy as np

    if "ranges" in values:
        values["ranges"] = np.frombuffer(values["ranges"], "<f4").astype(np.float32)
    if "color" in values:
        values["color"] = np.frombuffer(values["color"], np.uint8).reshape(values["height"], values["width"], 3).copy()
    if "depth" in values:
        millimetres = np.frombuffer(values["depth"], "<u2").reshape(values["height"], values["width"])
        values["depth"] = millimetres.astype(np.float32) / np.float32(1000)
    return values
