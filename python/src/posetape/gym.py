"""A robot as a Gymnasium environment. Needs `pip install "posetape[gym]"`.

Importing this module registers `posetape/Robot-v0`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ._binary import StrPath
from ._match import Match

__all__ = ["RobotEnv"]

_Vector = NDArray[np.float32]


class RobotEnv(gymnasium.Env[_Vector, _Vector]):
    """One episode is one match, and the reward is the change in the robot's score.

    `actions` and `observations` list variables as "device.variable", or all of a device's as
    "device". Each action is from -1 to 1, which spans a real input's range; a flag is set above 0.
    The observation is the readings in SI units, end to end. `reset(seed=N)` plays the scenario's
    seed N. The other arguments are those of `posetape.Match`.
    """

    def __init__(
        self,
        scenario: StrPath = "eurobot",
        *,
        robot: str | None = None,
        step_s: float = 0.1,
        actions: Sequence[str] | None = None,
        observations: Sequence[str] | None = None,
        duration_s: float | None = None,
        settings: Mapping[str, object] | None = None,
        binary: StrPath | None = None,
        render_mode: None = None,
    ) -> None:
        if render_mode is not None:
            raise ValueError("there is no render mode: pass options={'view': True} to reset")
        if not step_s > 0:
            raise ValueError("step_s must be above 0")
        self._step_s = step_s
        self._arguments: dict[str, Any] = {
            "scenario": scenario,
            "robot": robot,
            "duration_s": duration_s,
            "settings": settings,
            "binary": binary,
        }
        self._match: Match | None = None
        with Match(**self._arguments) as probe:
            inputs, sizes = _inputs(probe), _outputs(probe)
            cameras = {name for name, device in probe.devices.items() if device["kind"] == "camera"}
        if observations is None:
            observations = [name for name in sizes if _split(name)[0] not in cameras]
        self._inputs = {name: inputs[name] for name in _chosen("action", actions, list(inputs))}
        self._sizes = {name: sizes[name] for name in _chosen("observation", observations, list(sizes))}
        self.action_space = gymnasium.spaces.Box(-1, 1, (len(self._inputs),), np.float32)
        largest = float(np.finfo(np.float32).max)
        self.observation_space = gymnasium.spaces.Box(-largest, largest, (sum(self._sizes.values()),), np.float32)

    @property
    def action_names(self) -> list[str]:
        """The variable behind each entry of an action."""
        return list(self._inputs)

    @property
    def observation_names(self) -> list[str]:
        """The variable behind each entry of an observation; an array's name is repeated."""
        return [name for name, size in self._sizes.items() for _ in range(size)]

    @property
    def match(self) -> Match:
        """The episode under way, for readings and packets that the vectors leave out."""
        if self._match is None:
            raise gymnasium.error.ResetNeeded("call reset first")
        return self._match

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Vector, dict[str, Any]]:
        """Starts a match. `options` may hold `record`, a .ptape to write, and `view`."""
        super().reset(seed=seed)
        self.close()
        if seed is None:
            seed = int(self.np_random.integers(2**53))
        extras = {name: value for name, value in (options or {}).items() if name in ("record", "view")}
        self._match = Match(seed=seed, **self._arguments, **extras)
        return self._observe(), {"seed": seed}

    def step(self, action: _Vector) -> tuple[_Vector, float, bool, bool, dict[str, Any]]:
        """A match's length is one of its rules, so its end is a termination and not a truncation."""
        match, commands = self.match, dict[str, dict[str, float | bool]]()
        if np.shape(action) != self.action_space.shape:
            raise ValueError(f"an action has one number for each of {self.action_names}")
        for (name, limits), level in zip(self._inputs.items(), np.clip(action, -1, 1).tolist(), strict=True):
            device, variable = _split(name)
            value = level > 0 if limits is None else (limits[0] + limits[1] + level * (limits[1] - limits[0])) / 2
            commands.setdefault(device, {})[variable] = value
        for device, values in commands.items():
            match.send(device, **values)
        before = match.score
        match.step(self._step_s)
        info = {"score": match.score, "time": match.time} | ({"digest": match.digest} if match.is_over else {})
        return self._observe(), match.score - before, match.is_over, False, info

    def close(self) -> None:
        """Ends the episode under way; `reset` can still start another."""
        match, self._match = self._match, None
        if match is not None:
            match.close()

    def _observe(self) -> _Vector:
        parts = []
        for name, size in self._sizes.items():
            device, variable = _split(name)
            # Zeros until a sensor whose first readings were lost has spoken.
            parts.append(np.ravel(self.match.readings.get(device, {}).get(variable, np.zeros(size))))
        return np.nan_to_num(np.concatenate(parts, dtype=np.float32), posinf=0, neginf=0)


def _split(name: str) -> tuple[str, str]:
    device, _, variable = name.rpartition(".")
    return device, variable


def _inputs(match: Match) -> dict[str, tuple[float, float] | None]:
    """The range of each real input, and None for each flag."""
    inputs: dict[str, tuple[float, float] | None] = {}
    for name, device in match.devices.items():
        for variable, _, letter in (entry.partition(":") for entry in device.get("inputs", "").split()):
            if letter == "f":
                most = device.get(f"{variable}_max", 1.0)
                inputs[f"{name}.{variable}"] = (device.get(f"{variable}_min", -most), most)
            elif letter == "b":
                inputs[f"{name}.{variable}"] = None
    return inputs


def _outputs(match: Match) -> dict[str, int]:
    """How many numbers each reading's variables hold."""
    sensors = [name for name, device in match.devices.items() if "inputs" not in device]
    # The first readings may be lost to dropout.
    while not match.readings.keys() >= set(sensors) and match.time < 5 and match.step(0.1):
        pass
    return {
        f"{name}.{variable}": int(np.size(value))
        for name in match.devices
        for variable, value in match.readings.get(name, {}).items()
        if not isinstance(value, str | bytes)
    }


def _chosen(what: str, wanted: Sequence[str] | None, offered: list[str]) -> list[str]:
    if isinstance(wanted, str):
        wanted = [wanted]
    chosen = []
    for name in offered if wanted is None else wanted:
        matches = [own for own in offered if name in (own, _split(own)[0])]
        if not matches:
            raise ValueError(f"{name!r} is not an {what} of this robot, which has: {', '.join(offered)}")
        chosen += matches
    if not chosen:
        raise ValueError(f"an environment needs at least one {what}")
    return chosen


gymnasium.register("posetape/Robot-v0", entry_point="posetape.gym:RobotEnv")
