"""Rolling robots against MuJoCo: where they end up, and the speed of `stacker`.

Times are CPU time on one core, the least of a few runs. Ours include the sensors, the scores and writing the file.
"""

import json
import math
from pathlib import Path

import numpy as np

import mujoco_robots
from measure import ROOT, Row, measure
from mujoco_scenes import CONTROL_HZ, SETTINGS

REPEATS = 5
STACKER = ROOT / "scenarios" / "stacker.json"
RAMP_DEG = 12
RAMP = {
    "name": "ramp",
    "motion": "fixed",
    "friction": 1,
    "position": [0.3, 0, 0],
    "rotation_deg": [0, -RAMP_DEG, 0],
    "shapes": [{"type": "box", "size": [4, 2, 0.1], "position": [2, 0, -0.05]}],
}
# The floor's friction, the duty cycles, what else is there, and for how long.
DRIVES = {
    "a step of the duty cycle": (1, [0.6, 0.6], [], 1.5),
    "an arc": (1, [0.3, 0.6], [], 2),
    "spinning its wheels at friction 0.1": (0.1, [1, 1], [], 1),
    f"up a ramp of {RAMP_DEG}°": (1, [0.7, 0.7], [RAMP], 3),
}


def run(binary: Path, folder: Path) -> list[Row]:
    return [*(agreement(binary, folder, work) for work in DRIVES), *stacker(binary, folder)]


def poses(binary: Path, file: Path) -> np.ndarray:
    """By frame and object: the position and the quaternion in the ros frame."""
    lines = measure(binary, "convert", file, "-", "--to", "ros").stdout.splitlines()[1:]
    return np.loadtxt(lines, delimiter=",")[:, 1:].reshape(len(lines), -1, 10)[:, :, :7]


def agreement(binary: Path, folder: Path, work: str) -> Row:
    friction, pwm, others, duration_s = DRIVES[work]
    # On three points, since MuJoCo's casters are rigid.
    drive = {"name": "drive", "type": "differential", "model": "rolling", "width": 0.24, "position": [0.04, 0, 0]}
    drive |= {"casters": [[-0.18, 0, 0]], "motors": {"stall_force": 15, "free_speed": 1}}
    robot = {
        "name": "robot",
        "mass": 5,
        "shapes": [{"type": "box", "size": [0.3, 0.2, 0.08], "position": [0, 0, 0.08]}],
        "devices": [drive],
        "script": {"steps": [{"type": "send", "packet": f"drive left_pwm:f={pwm[0]} right_pwm:f={pwm[1]}"}]},
    }
    scenario = {"frame": "ros", "ground": {"friction": friction}, "objects": [robot, *others]}
    (folder / "drive.json").write_text(json.dumps(scenario))
    options = ["--duration", duration_s + 0.1, "--rate", 10, "-o", folder / "drive.ptape", "--force"]
    measure(binary, "simulate", folder / "drive.json", *options)
    ours = poses(binary, folder / "drive.ptape")[-1, 0, :3]
    theirs = mujoco_robots.drive(scenario, friction, pwm, duration_s)
    apart = math.dist(ours, theirs) / np.linalg.norm(theirs)
    ours_at, theirs_at = (", ".join(f"{metres:z.3f}" for metres in own) for own in (ours, theirs))
    return Row(f"rolling, {work}", f"at {ours_at} m, {apart:.1%} apart", f"MuJoCo: {theirs_at} m", "3%", apart <= 0.03)


def stacker(binary: Path, folder: Path) -> list[Row]:
    file = folder / "stacker.ptape"
    measure(binary, "simulate", STACKER, "--rate", CONTROL_HZ, "-o", file)
    scenario, frames = json.loads(measure(binary, "scenarios", file).stdout), poses(binary, file)
    builder, climber = (robot["devices"][0] for robot in scenario["objects"][:2])
    builder["casters"] = [[0.12, 0, 0.0003], [-0.12, 0, 0.0003]]
    # Rigid casters at both ends would strand it at the foot of the ramp.
    climber |= {"position": [0.03, 0, 0], "casters": [[-0.09, 0, 0]]}
    headings = np.unwrap(2 * np.arctan2(frames[:, :2, 5], frames[:, :2, 6]), axis=0)
    paths, lift = np.dstack([frames[:, :2, :2], headings]), frames[:, -1, 2] - frames[0, -1, 2]
    closed = np.zeros(len(frames), bool)
    for line in measure(binary, "messages", file, "--only", "left_hand").stdout.splitlines():
        closed[math.ceil(float(line.split()[0]) * CONTROL_HZ) :] = line.endswith("1")

    ours_s, theirs = math.inf, dict.fromkeys(SETTINGS, (math.inf, 0))
    # They take turns, so that a slow spell of the machine falls on all of them.
    for _ in range(REPEATS):
        ours_s = min(ours_s, measure(binary, "simulate", STACKER, "-o", file, "--force", cores=1).cpu_s)
        for settings in SETTINGS:
            theirs[settings] = min(theirs[settings], mujoco_robots.stacker(scenario, paths, lift, closed, settings))
    speed, ratio = scenario["duration_s"] / ours_s, min(theirs.values())[0] / ours_s
    peer = ", ".join(f"{name} {spent_s:.2f} s ({stacks} stacks)" for name, (spent_s, stacks) in theirs.items())
    return [
        Row("`stacker`, scripted and recorded", f"{speed:.0f}x real time", "", "50x", speed >= 50),
        Row("`stacker`", f"{ours_s:.2f} s, {ratio:.1f}x as fast as the best", f"MuJoCo: {peer}", "1.5x", ratio >= 1.5),
    ]
