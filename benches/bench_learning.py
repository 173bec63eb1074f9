"""32 environments of examples/park.json, against the link, bare simulation and MuJoCo."""

import functools
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import posetape.gym
from measure import ROOT, Row, measure
from mujoco_park import ParkEnv

PARK = ROOT / "examples" / "park.json"
COUNT, STEPS, EPISODES, REPEATS = 32, 40, 10, 5
# Ahead at half speed, so that a script can play the very same match.
LEVEL = 0.5


def vector_rate(envs: Any) -> float:
    """Steps a second, resets included in the time and not in the count."""
    actions = np.full((COUNT, 2), LEVEL, np.float32)
    start = time.perf_counter()
    envs.reset(seed=0)
    for _ in range(EPISODES * (STEPS + 1) - 1):
        envs.step(actions)
    return COUNT * STEPS * EPISODES / (time.perf_counter() - start)


def single_rate(env: posetape.gym.RobotEnv) -> float:
    start = time.perf_counter()
    for seed in range(COUNT):
        env.reset(seed=seed)
        for _ in range(STEPS):
            env.step(np.full(2, LEVEL, np.float32))
    return COUNT * STEPS / (time.perf_counter() - start)


def link_rate(binary: Path) -> float:
    """Stepping alone, without the start of each simulator."""
    spent_s = 0.0
    for seed in range(COUNT):
        with posetape.Match(PARK, seed=seed, binary=binary) as robot:
            start = time.perf_counter()
            for _ in range(STEPS):
                robot.send("drive", left=LEVEL, right=LEVEL)
                robot.step(0.1)
            spent_s += time.perf_counter() - start
    return COUNT * STEPS / spent_s


def bare_rate(binary: Path, scripted: Path) -> float:
    seeds = 2 * COUNT * EPISODES
    return seeds * STEPS / measure(binary, "trials", scripted, "--seeds", f"0..{seeds}", "--jobs", 2).wall_s


def run(binary: Path, folder: Path) -> list[Row]:
    scenario, scripted = json.loads(PARK.read_text()), folder / "scripted.json"
    command = f"drive left:f={LEVEL} right:f={LEVEL}"
    scenario["objects"][0]["script"] = {"steps": [{"type": "send", "packet": command, "wait_s": 4}]}
    scripted.write_text(json.dumps(scenario))
    ours = gymnasium.make_vec("posetape/Robot-v0", COUNT, "vector_entry_point", scenario=PARK, threads=2)
    makers = [functools.partial(ParkEnv, json.loads(PARK.read_text()))] * COUNT
    in_turn, in_processes = gymnasium.vector.SyncVectorEnv(makers), gymnasium.vector.AsyncVectorEnv(makers)
    contenders: dict[str, Callable[[], float]] = {
        "ours": lambda: vector_rate(ours),
        "single": lambda: single_rate(posetape.gym.RobotEnv(PARK)),
        "link": lambda: link_rate(binary),
        "bare": lambda: bare_rate(binary, scripted),
        "sync": lambda: vector_rate(in_turn),
        "async": lambda: vector_rate(in_processes),
    }
    # In turn, so that a busy moment of the machine falls on all.
    rounds = [{name: rate() for name, rate in contenders.items()} for _ in range(REPEATS)]
    in_processes.close()
    best = {name: max(own[name] for own in rounds) for name in contenders}
    ratio = {name: best["ours"] / rate for name, rate in best.items()}
    work, rate = f"{COUNT} environments of park.json, two threads", f"{best['ours']:,.0f} steps/s"
    mujoco = "; ".join(f"MuJoCo, {own}: {best[own]:,.0f}, so {ratio[own]:.1f} times" for own in ("sync", "async"))
    return [
        Row(work, rate, f"one Match: {best['link']:,.0f}, so {ratio['link']:.1f} times", "3 times", ratio["link"] >= 3),
        Row(
            work, rate, f"trials, two threads: {best['bare']:,.0f}, so {ratio['bare']:.0%}", "70%", ratio["bare"] >= 0.7
        ),
        Row(work, rate, mujoco, "ahead", min(ratio["sync"], ratio["async"]) > 1),
        Row("one environment, in this process", f"{best['single']:,.0f} steps/s", "", "", None),
    ]
