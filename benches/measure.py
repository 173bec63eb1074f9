"""What every benchmark shares: one row of the table, and the cost of a command."""

import os
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@dataclass
class Row:
    work: str
    ours: str
    peer: str
    goal: str
    # None for a figure that has no goal.
    met: bool | None


@dataclass
class Cost:
    wall_s: float
    cpu_s: float
    peak_mib: float
    stdout: str
    stderr: str


def measure(*command: object, cores: int | None = None, repeats: int = 1, cwd: Path | None = None) -> Cost:
    """The fastest of `repeats` runs of a command that must succeed, pinned to `cores` cores if given."""
    pin = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))] if cores else []
    return min((measure_once([*pin, *map(str, command)], cwd) for _ in range(repeats)), key=lambda cost: cost.wall_s)


def children_cpu_s() -> float:
    """GNU time rounds down to 10 ms, which is a tenth of the shortest runs."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_once(command: list[str], cwd: Path | None) -> Cost:
    # Through GNU time, because a child of this process would start with this process's peak memory.
    with tempfile.NamedTemporaryFile("r") as report:
        start, before_s = time.perf_counter(), children_cpu_s()
        done = subprocess.run(
            ["/usr/bin/time", "-o", report.name, "-f", "%M", *command],
            cwd=cwd,
            capture_output=True,
            text=True,
            check=False,
        )
        wall_s, cpu_s = time.perf_counter() - start, children_cpu_s() - before_s
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
        peak_kib = float(report.read())
    return Cost(wall_s, cpu_s, peak_kib / 1024, done.stdout, done.stderr)
