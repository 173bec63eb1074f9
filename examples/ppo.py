"""Learns how to park with Stable-Baselines3's PPO, then tries the result on seeds that it never trained on.

pip install "./python[gym]" stable-baselines3
python3 examples/ppo.py [STEPS]
"""

import sys
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import posetape.gym  # noqa: F401 (it registers the environment)

ENVIRONMENT = "posetape/Robot-v0"
TASK: dict[str, Any] = {
    "scenario": Path(__file__).with_name("park.json"),
    "observations": ["front.distance", "odometry.theta", "time_left"],
    "step_s": 0.2,
}
HELD_OUT_SEEDS = range(1000, 1020)


def mean_score(model: PPO) -> float:
    scores = []
    with gymnasium.make(ENVIRONMENT, **TASK) as env:
        for seed in HELD_OUT_SEEDS:
            observation, info = env.reset(seed=seed)
            while "digest" not in info:
                action, _ = model.predict(observation, deterministic=True)
                observation, _, _, _, info = env.step(action)
            scores.append(info["score"])
    return float(np.mean(scores))


def main() -> None:
    # The network is too small to gain from more.
    torch.set_num_threads(1)
    envs = make_vec_env(ENVIRONMENT, n_envs=16, seed=0, env_kwargs=TASK)
    model = PPO("MlpPolicy", envs, n_steps=80, batch_size=160, learning_rate=1e-3, seed=0, device="cpu")
    before = mean_score(model)
    model.learn(int(sys.argv[1]) if len(sys.argv) > 1 else 60_000)
    print(f"held-out mean score: {before:.2f} before, {mean_score(model):.2f} after")


if __name__ == "__main__":
    main()
