"""The simulator's speed, memory and scaling, against MuJoCo and a loop that only steps the same physics engine.

Times are CPU time on one core, the least of a few runs, and include writing the file.
"""

import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import IO

import numpy as np
import tape_reader
import zstandard

import mujoco_scenes
from measure import ROOT, Cost, Row, measure

REPEATS = 5
PILE_SEEDS = range(3)
TABLE = Path(__file__).with_name("table.json")
XDF_SAMPLES_TAG = 3


def run(binary: Path, folder: Path) -> list[Row]:
    bench = Bench(binary, folder / "run.ptape")
    return [*bench.wander(), *bench.pile(), *bench.table(), bench.eurobot()]


def cheapest(*command: object) -> Cost:
    return min((measure(*command, cores=1) for _ in range(REPEATS)), key=lambda cost: cost.cpu_s)


def bare_rapier() -> str:
    """Builds benches/bare_rapier.rs, unless BARE_RAPIER names that program."""
    if "BARE_RAPIER" in os.environ:
        return os.environ["BARE_RAPIER"]
    build = ["cargo", "build", "--offline", "--release", "--bench", "bare_rapier", "--message-format=json"]
    messages = map(json.loads, subprocess.check_output(build, cwd=ROOT, text=True).splitlines())
    return next(own["executable"] for own in messages if own.get("target", {}).get("name") == "bare_rapier")


def read_length(stream: IO[bytes]) -> int:
    """One of XDF's numbers, which start with their own size; 0 at the end."""
    return int.from_bytes(stream.read(int.from_bytes(stream.read(1))), "little")


class Bench:
    def __init__(self, binary: Path, file: Path) -> None:
        self.binary, self.file, self.bare_rapier = binary, file, bare_rapier()

    def simulate(self, *arguments: object) -> Cost:
        return cheapest(self.binary, "simulate", *arguments, "-o", self.file, "--force")

    def first_and_last_positions(self) -> np.ndarray:
        lines = measure(self.binary, "convert", self.file, "-").stdout.splitlines()
        return np.loadtxt([lines[1], lines[-1]], delimiter=",")[:, 1:].reshape(2, -1, 10)[:, :, :3]

    def moves(self) -> int:
        """How many of the file's poses differ from the same object's in the frame before."""
        values = tape_reader.read(self.file)[2]
        return np.count_nonzero((values[1:] != values[:-1]).reshape(-1, 10).any(axis=1))

    def plain_zstd_bytes(self) -> int:
        """The size of the file's rows of a timestamp and the values, under zstd level 3."""
        compressor, size = zstandard.ZstdCompressor(3).compressobj(), 0
        command = [self.binary, "convert", self.file, "-", "--format", "xdf"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xdf:
            assert xdf.stdout is not None and xdf.stdout.read(4) == b"XDF:"
            while length := read_length(xdf.stdout):
                chunk = xdf.stdout.read(length)
                if chunk[0] == XDF_SAMPLES_TAG:
                    start = 7 + chunk[6]
                    rows = np.frombuffer(chunk[start:], np.uint8).reshape(int.from_bytes(chunk[7:start], "little"), -1)
                    # Each row starts with a byte that gives the timestamp's size.
                    size += len(compressor.compress(rows[:, 1:].tobytes()))
        return size + len(compressor.flush())

    def race(self, scene: str, scenario: Path, seed: int, mujoco: Callable[[np.ndarray, str], float]) -> np.ndarray:
        """The least times: ours, the bare loop's at the engine's settings and at ours, and MuJoCo's at each of its.

        They take turns, so that a slow spell of the machine falls on all of them.
        """
        ours = [self.binary, "simulate", scenario, "--seed", seed, "-o", self.file, "--force"]
        measure(*ours)
        # The table and the two robots come before the pucks.
        starts = self.first_and_last_positions()[0, 3 if scene == "table" else 0 :]
        np.savetxt(self.file.with_name("starts"), starts)
        solver = {"length_scale": 1, "sleep_speed": 0.005, **json.loads(scenario.read_text())["solver"]}
        settings = [solver[name] for name in ("substeps", "length_scale", "sleep_speed", "sleep_after_s")]
        bare = [self.bare_rapier, scene, self.file.with_name("starts")]

        def one_round() -> list[float]:
            commands = [measure(*command, cores=1).cpu_s for command in (ours, bare, [*bare, *settings])]
            return commands + [mujoco(starts, own) for own in mujoco_scenes.SETTINGS]

        return np.min([one_round() for _ in range(REPEATS)], axis=0)

    def wander(self) -> list[Row]:
        short, hour = (self.simulate("-n", 100, "--duration", seconds) for seconds in (360, 3600))
        size = self.file.stat().st_size
        ratio, speed = self.plain_zstd_bytes() / size, 100 * 60 * 3600 / hour.cpu_s / 1e6
        few, many = (self.simulate("-n", objects, "--duration", 60) for objects in (1000, 10_000))
        return [
            Row(
                "`wander`, 100 objects, one hour",
                f"{hour.peak_mib:.0f} MiB of memory, {size / 1e6:.1f} MB",
                f"zstd over plain rows: {ratio:.1f}x",
                "64 MiB; 4x",
                hour.peak_mib < 64 and ratio >= 4,
            ),
            Row("`wander`, simulated and written", f"{speed:.1f} million poses/s", "", "5 million", speed >= 5),
            scaling("`wander`, 6 to 60 minutes", short, hour),
            scaling("`wander`, 1,000 to 10,000 objects", few, many),
        ]

    def pile(self) -> list[Row]:
        scenario, times_s, heights = ROOT / "scenarios" / "pile.json", 0.0, []
        for seed in PILE_SEEDS:
            times_s += self.race("pile", scenario, seed, lambda starts, own: mujoco_scenes.pile(starts, own)[0])
            starts, ends = self.first_and_last_positions()
            heights.append([ends[:, 1], mujoco_scenes.pile(starts, "defaults")[1]])
        mean, top = np.mean(heights, axis=(0, 2)), np.max(heights, axis=2).mean(axis=0)
        return [
            *against_peers(f"`pile`, {len(PILE_SEEDS)} seeds", times_s, 2.5),
            Row(
                "`pile`, height of the cubes at the end",
                f"mean {mean[0]:.3f} m, top {top[0]:.3f} m",
                f"MuJoCo, Newton: mean {mean[1]:.3f} m, top {top[1]:.3f} m",
                "as high, within 1%",
                mean[0] >= 0.99 * mean[1] and top[0] >= 0.99 * top[1],
            ),
            self.larger_pile("the first 2 s", 2),
            self.larger_pile("10 s", 10),
        ]

    def larger_pile(self, span: str, duration_s: int) -> Row:
        """Cubes that touch sleep together, so each cube of a larger pile stays awake for longer."""
        runs = [(self.simulate("pile", "-n", n, "--duration", duration_s), self.moves()) for n in (200, 2000)]
        (small, few), (large, many) = runs
        return scaling(f"`pile`, 200 to 2,000 cubes, {span} ({many / few:.1f}x the moving poses)", small, large)

    def table(self) -> list[Row]:
        return against_peers("table scene", self.race("table", TABLE, 0, mujoco_scenes.table), 1.5)

    def eurobot(self) -> Row:
        speed = 300 / sum(self.simulate("eurobot", "--seed", seed).cpu_s for seed in range(3))
        ours = f"{speed:.0f}x real time, {self.file.stat().st_size / 1e6:.1f} MB a match"
        return Row("`eurobot`, scripted and recorded, 3 seeds", ours, "", "150x", speed >= 150)


def scaling(work: str, small: Cost, large: Cost) -> Row:
    ratio = large.cpu_s / small.cpu_s
    return Row(work, f"{ratio:.1f}x the time, {small.peak_mib:.0f} to {large.peak_mib:.0f} MiB", "", "12x", ratio <= 12)


def against_peers(work: str, times_s: np.ndarray, goal: float) -> list[Row]:
    ours_s, bare_s, mujoco_s = times_s[0], times_s[1:3], dict(zip(mujoco_scenes.SETTINGS, times_s[3:], strict=True))
    ratio = min(mujoco_s.values()) / ours_s
    mujoco = "MuJoCo: " + ", ".join(f"{settings} {spent_s:.2f} s" for settings, spent_s in mujoco_s.items())
    bare = f"bare rapier loop, writing nothing: {bare_s[0]:.2f} s ({bare_s[1]:.2f} s at our settings)"
    return [
        Row(work, f"{ours_s:.2f} s, {ratio:.1f}x as fast as the best", mujoco, f"{goal}x", ratio >= goal),
        Row(work, f"{ours_s:.2f} s, {ours_s / bare_s[0]:.2f}x the time", bare, "1.1x", ours_s <= 1.1 * bare_s[0]),
    ]
