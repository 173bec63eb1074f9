"""A robot as a Gymnasium environment. Needs `pip install "posetape[gym]"`.

Importing this module registers `posetape/Robot-v0`, for `gymnasium.make` and `gymnasium.make_vec`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from ._local import LocalMatch, as_link_errors
from ._match import Match
from ._options import StrPath
from ._packet import Packet
from ._task import Task, check_render_mode, draw_seed
from ._vector import RobotVectorEnv

__all__ = ["RobotEnv", "RobotVectorEnv"]

_Vector = NDArray[np.float32]


class RobotEnv(gymnasium.Env[_Vector, _Vector]):
    """One episode is one match, and the reward is the change in the robot's score.

    `actions` and `observations` list variables as "device.variable", or all of a device's as
    "device"; the observation "time_left" is the seconds until the end. Each action is from -1 to 1,
    which spans a real input's range; a flag is set above 0. The observation is the readings in SI
    units, end to end. `reset(seed=N)` plays the scenario's seed N. The other arguments are those of
    `posetape.Match`. The match runs in this process, unless `binary` names a simulator for it.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012 (as Gymnasium declares it)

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
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = check_render_mode(render_mode)
        self._task = self._episode_task = Task(scenario, robot, step_s, actions, observations, duration_s, settings)
        self.metadata = {**self.metadata, "render_fps": 1 / step_s}
        self.action_space, self.observation_space = self._task.spaces()
        self._binary = binary
        self._match: Match | None = None
        self._length_s = 0.0

    @property
    def action_names(self) -> list[str]:
        """The variable behind each entry of an action."""
        return list(self._task.action_names)

    @property
    def observation_names(self) -> list[str]:
        """The variable behind each entry of an observation; an array's name is repeated."""
        return self._task.observation_names()

    @property
    def match(self) -> Match:
        """The episode under way, for readings and packets that the vectors leave out."""
        if self._match is None:
            raise gymnasium.error.ResetNeeded("call reset first")
        return self._match

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Vector, dict[str, Any]]:
        """Starts a match.

        `options` may hold `settings` for this one alone, `record`, a .ptape to write, `force` and `view`.
        """
        options = options or {}
        task = self._task.for_reset(options, ["settings", "record", "force", "view"])
        super().reset(seed=seed)
        self.close()
        if seed is None:
            seed = draw_seed(self.np_random)
        self._episode_task = task
        record = options.get("record")
        force = bool(options.get("force"))
        view = bool(options.get("view"))
        if view or self._binary is not None:
            self._length_s = LocalMatch(task.native, seed).episode.time_left()
            self._match = Match(
                task.scenario,
                robot=task.robot,
                seed=seed,
                duration_s=task.duration_s,
                settings=task.settings,
                record=record,
                force=force,
                view=view,
                binary=self._binary,
            )
        else:
            self._match = LocalMatch(task.native, seed, record, force)
        return self._observe(), {"seed": seed}

    def step(self, action: _Vector) -> tuple[_Vector, float, bool, bool, dict[str, Any]]:
        """A match's length is one of its rules, so its end is a termination and not a truncation."""
        match, task = self.match, self._episode_task
        if np.shape(action) != self.action_space.shape:
            raise ValueError(f"an action has one number for each of {self.action_names}")
        levels, before = np.asarray(action, np.float64).tolist(), match.score
        if isinstance(match, LocalMatch):
            try:
                with as_link_errors():
                    match.episode.act(levels)
            finally:
                match.update()
        else:
            for name, values in map(Packet.parse, task.native.commands(levels)):
                match.send(name, **values)
            match.step(task.step_s)
        info = {"score": match.score, "time": match.time} | ({"digest": match.digest} if match.is_over else {})
        return self._observe(), match.score - before, match.is_over, False, info

    def render(self) -> Any:
        """With `render_mode="rgb_array"`, the world from above: uint8, (368, 480, 3)."""
        if self.render_mode is None:
            return None
        if not isinstance(self.match, LocalMatch):
            raise gymnasium.error.UnsupportedMode("a match in another process, as with binary or view, has no picture")
        return self.match.episode.picture()

    def close(self) -> None:
        """Ends the episode under way; `reset` can still start another."""
        match, self._match = self._match, None
        if match is not None:
            match.close()

    def _observe(self) -> _Vector:
        if isinstance(self.match, LocalMatch):
            return self.match.episode.observe()
        parts, readings = [], {**self.match.readings, "": {"time_left": self._length_s - self.match.time}}
        for name, size in self._task.sizes.items():
            device, _, variable = name.rpartition(".")
            # Zeros until a sensor whose first readings were lost has spoken.
            parts.append(np.ravel(readings.get(device, {}).get(variable, np.zeros(size))))
        return np.nan_to_num(np.concatenate(parts, dtype=np.float32), posinf=0, neginf=0)


gymnasium.register(
    "posetape/Robot-v0", entry_point="posetape.gym:RobotEnv", vector_entry_point="posetape.gym:RobotVectorEnv"
)
