"""Many robots' worlds, stepped together on threads."""

from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from . import _native
from ._options import StrPath
from ._task import Task, check_render_mode, draw_seed

_Array = NDArray[Any]
_Info = dict[str, Any]


class RobotVectorEnv(gymnasium.vector.VectorEnv[_Array, _Array, _Array]):
    """`num_envs` of `RobotEnv`, stepped on `threads` threads: by default one for each core.

    It gives what Gymnasium's SyncVectorEnv gives of them, whatever the threads. `autoreset_mode` is an
    AutoresetMode or its value: by default, the step after an episode's last starts the next one.
    """

    def __init__(
        self,
        num_envs: int = 1,
        scenario: StrPath = "eurobot",
        *,
        robot: str | None = None,
        step_s: float = 0.1,
        actions: Sequence[str] | None = None,
        observations: Sequence[str] | None = None,
        duration_s: float | None = None,
        settings: Mapping[str, object] | None = None,
        render_mode: str | None = None,
        threads: int | None = None,
        autoreset_mode: object = "NextStep",
    ) -> None:
        self._mode = getattr(autoreset_mode, "value", autoreset_mode)
        if self._mode not in ("NextStep", "SameStep", "Disabled"):
            raise ValueError(f"{autoreset_mode!r} is not an autoreset mode: use NextStep, SameStep or Disabled")
        self.num_envs, self.render_mode = num_envs, check_render_mode(render_mode)
        self._task = Task(scenario, robot, step_s, actions, observations, duration_s, settings)
        self._batch = _native.Batch(num_envs, threads)
        # Gymnasium 1.0 has no names for the modes.
        mode = getattr(gymnasium.vector, "AutoresetMode", str)(self._mode)
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": 1 / step_s, "autoreset_mode": mode}
        self.single_action_space, self.single_observation_space = self._task.spaces()
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._randoms: dict[int, np.random.Generator] = {}
        self._is_over = np.zeros(num_envs, bool)

    @property
    def action_names(self) -> list[str]:
        """The variable behind each entry of one world's action."""
        return list(self._task.action_names)

    @property
    def observation_names(self) -> list[str]:
        """The variable behind each entry of one world's observation."""
        return self._task.observation_names()

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: _Info | None = None
    ) -> tuple[_Array, _Info]:
        """Starts the seeds N, N + 1 and so on, or those listed.

        `options` may hold `settings`, for these episodes alone, and `reset_mask`, the worlds to reset.
        """
        options, count = options or {}, self.num_envs
        task = self._task.for_reset(options, ["settings", "reset_mask"])
        mask = np.array(options.get("reset_mask", np.ones(count)), bool)
        given = [None] * count if seed is None else range(seed, seed + count) if isinstance(seed, int) else seed
        if mask.shape != (count,) or len(given) != count:
            raise ValueError(f"a list of seeds, or a reset_mask, has one entry for each of the {count} environments")
        if not (self._randoms or mask.all()):
            raise gymnasium.error.ResetNeeded("reset them all first")
        super().reset(seed=seed if isinstance(seed, int) else None)
        seeds = self._seeds(mask, given)
        observations, *_ = self._advance(task, seeds, None)
        self._is_over &= ~mask
        return observations, _seed_info(seeds, mask)

    def step(self, actions: _Array) -> tuple[_Array, _Array, _Array, _Array, _Info]:
        """Steps every world. An episode's end is a termination, and never a truncation."""
        levels, fresh = np.ascontiguousarray(actions, np.float64), self._is_over
        if not self._randoms or (self._mode == "Disabled" and fresh.any()):
            raise gymnasium.error.ResetNeeded("call reset first")
        if levels.shape != self.action_space.shape:
            raise ValueError(f"actions has one row for each environment, with a number for each of {self.action_names}")
        seeds = self._seeds(fresh)
        observations, rewards, scores, times, digests = self._advance(self._task, seeds, levels.reshape(-1))
        is_over = np.array([digest is not None for digest in digests])
        info = _seed_info(seeds, fresh) | _info(~fresh, score=scores, time=times)
        info |= _info(is_over, digest=np.array(digests, object))
        if self._mode != "SameStep":
            self._is_over = is_over.copy()
        elif is_over.any():
            last = np.full(self.num_envs, None, object)
            for index in np.flatnonzero(is_over):
                last[index] = observations[index]
            final = _info(is_over, score=scores, time=times, digest=info["digest"])
            seeds = self._seeds(is_over)
            observations, *_ = self._advance(self._task, seeds, None)
            info = _seed_info(seeds, is_over) | _info(~is_over, score=scores, time=times)
            info |= {
                "final_obs": last,
                "_final_obs": is_over.copy(),
                "final_info": final,
                "_final_info": is_over.copy(),
            }
        return observations, rewards, is_over, np.zeros(self.num_envs, bool), info

    def render(self) -> Any:
        """With `render_mode="rgb_array"`, a picture of each world."""
        return None if self.render_mode is None else tuple(self._batch.pictures())

    def _seeds(self, mask: _Array, given: Sequence[int | None] | None = None) -> list[int | None]:
        """For each world of `mask`, as its own RobotEnv would choose."""
        seeds: list[int | None] = [None] * self.num_envs
        for index in np.flatnonzero(mask).tolist():
            seed = None if given is None else given[index]
            if seed is not None or index not in self._randoms:
                self._randoms[index], _ = seeding.np_random(seed)
            seeds[index] = draw_seed(self._randoms[index]) if seed is None else seed
        return seeds

    def _advance(
        self, task: Task, seeds: list[int | None], levels: _Array | None
    ) -> tuple[_Array, _Array, _Array, _Array, list[str | None]]:
        observations, rewards, scores, times, digests = self._batch.advance(task.native, seeds, levels)
        return observations.reshape(self.num_envs, -1), rewards, scores, times, digests


def _info(mask: _Array, **arrays: _Array) -> _Info:
    """Gymnasium's form: each key has an array, and a mask of the worlds that have a value there."""
    info: _Info = {}
    if mask.any():
        for key, array in arrays.items():
            info[key], info[f"_{key}"] = array if array.dtype == object else np.where(mask, array, 0), mask.copy()
    return info


def _seed_info(seeds: list[int | None], mask: _Array) -> _Info:
    return _info(mask, seed=np.array([seed or 0 for seed in seeds])) if mask.any() else {}
