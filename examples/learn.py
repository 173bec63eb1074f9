"""Learns how to park, then tries the result on seeds that it never trained on.

    python3 examples/learn.py

A strategy is two numbers: speed = gain * (distance to the wall - margin). The cross-entropy method
tries a crowd of strategies, and draws the next crowd around the best few.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from posetape.gym import RobotEnv

TRAINING_SEEDS = range(3)
HELD_OUT_SEEDS = range(1000, 1020)
GENERATIONS, CROWD, ELITE = 4, 10, 3
TIMID = np.array([0.5, 0.4])  # gain, margin

Floats = NDArray[np.float64]


def play(env: RobotEnv, strategy: Floats, seed: int) -> float:
    gain, margin_m = strategy
    observation, _ = env.reset(seed=seed)
    score, is_over = 0.0, False
    while not is_over:
        speed = np.clip(gain * (observation[0] - margin_m), -1, 1)
        observation, reward, is_over, _, _ = env.step(np.full(2, speed, np.float32))
        score += reward
    return score


def scores(env: RobotEnv, strategy: Floats, seeds: range) -> Floats:
    return np.array([play(env, strategy, seed) for seed in seeds])


def train(env: RobotEnv) -> Floats:
    random = np.random.default_rng(0)
    mean, spread = TIMID, np.array([1.0, 0.2])
    for generation in range(GENERATIONS):
        crowd = random.normal(mean, spread, (CROWD, 2))
        fitness = np.array([scores(env, strategy, TRAINING_SEEDS).mean() for strategy in crowd])
        elite = crowd[np.argsort(fitness, kind="stable")[-ELITE:]]
        # Half the old spread is kept, so that so small a crowd does not settle too soon.
        mean, spread = elite.mean(axis=0), (elite.std(axis=0) + spread) / 2
        print(f"generation {generation}: best {fitness.max():.2f}, gain {mean[0]:.2f}, margin {mean[1]:.3f} m")
    return mean


def main() -> None:
    with RobotEnv(Path(__file__).with_name("park.json"), observations=["front.distance"]) as env:
        learnt = train(env)
        before, after = scores(env, TIMID, HELD_OUT_SEEDS), scores(env, learnt, HELD_OUT_SEEDS)
    gains = after - before
    print(f"held-out mean score: {before.mean():.2f} before, {after.mean():.2f} after")
    print(f"better on {(gains > 0).sum()} of {len(gains)} seeds, by {gains.mean():.2f}", end=" ")
    print(f"(standard error {gains.std(ddof=1) / np.sqrt(len(gains)):.2f})")


if __name__ == "__main__":
    main()
