"""What the single and the vector environment share: a task, and its spaces."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np

from . import _native
from ._local import as_link_errors
from ._options import Setup, StrPath, changes


class Task:
    """A scenario, a robot in it, and the variables behind its actions and observations."""

    def __init__(
        self,
        scenario: StrPath,
        robot: str | None,
        step_s: float,
        actions: Sequence[str] | None,
        observations: Sequence[str] | None,
        duration_s: float | None,
        settings: Mapping[str, object] | None,
    ) -> None:
        if not step_s > 0:
            raise ValueError("step_s must be above 0")
        self.scenario, self.robot, self.step_s, self.duration_s = scenario, robot, step_s, duration_s
        self.settings = dict(settings or {})
        with as_link_errors():
            whole = _native.Task(Setup(scenario, None, duration_s, None, None, changes(settings)), robot, step_s)
        self.native = whole.choose(_names(actions), _names(observations))
        self.action_names, self.sizes = self.native.action_names, dict(self.native.observation_sizes)

    def __reduce__(self) -> tuple[type["Task"], tuple[object, ...]]:
        names = (self.action_names, list(self.sizes))
        return Task, (self.scenario, self.robot, self.step_s, *names, self.duration_s, self.settings)

    def spaces(self) -> tuple[gymnasium.Space[Any], gymnasium.Space[Any]]:
        """Of one action, and of one observation."""
        largest = float(np.finfo(np.float32).max)
        actions = gymnasium.spaces.Box(-1, 1, (len(self.action_names),), np.float32)
        return actions, gymnasium.spaces.Box(-largest, largest, (sum(self.sizes.values()),), np.float32)

    def observation_names(self) -> list[str]:
        return [name for name, size in self.sizes.items() for _ in range(size)]

    def for_reset(self, options: Mapping[str, Any], known: Sequence[str]) -> "Task":
        """This task, with the `settings` among a reset's options on top of its own."""
        for name in options:
            if name not in known:
                raise ValueError(f"{name!r} is not an option of reset, which has: {', '.join(known)}")
        if not options.get("settings"):
            return self
        settings = self.settings | dict(options["settings"])
        duration_s = None if "duration_s" in options["settings"] else self.duration_s
        task = Task(self.scenario, self.robot, self.step_s, self.action_names, list(self.sizes), duration_s, settings)
        if task.sizes != self.sizes:
            raise ValueError("these settings change the size of an observation: make another environment for them")
        return task


def check_render_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, "rgb_array"):
        raise ValueError("the one render mode is 'rgb_array'; to watch, pass options={'view': True} to reset")
    return render_mode


def draw_seed(random: np.random.Generator) -> int:
    """For an episode that was given none. It survives JSON."""
    return int(random.integers(2**53))


def _names(names: Sequence[str] | None) -> list[str] | None:
    return None if names is None else [names] if isinstance(names, str) else list(names)
