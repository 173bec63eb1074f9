"""Spreads `posetape trials` over a Ray cluster. Needs `pip install "posetape[ray]"`."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ray

from . import _binary
from ._errors import LinkError
from ._options import StrPath

__all__ = ["trials"]

# Enough tasks for each core that the last ones leave few idle, and small enough to be cheap to retry.
_TASKS_PER_CPU = 4
_LARGEST_BATCH = 100


def trials(
    scenario: StrPath,
    seeds: range,
    *,
    robot: str | None = None,
    program: str | None = None,
    duration_s: float | None = None,
    settings: Mapping[str, object] | None = None,
    link_timeout_s: float | None = None,
    binary: StrPath | None = None,
) -> list[dict[str, Any]]:
    """Returns the lines that `posetape trials` would write on one machine, in seed order.

    Call `ray.init` first. Each node needs this package, and `program` if there is one. A
    scenario file is read here and sent along.
    """
    if seeds.step != 1 or seeds.start < 0:
        raise ValueError(f"seeds must be consecutive and not negative, unlike {seeds}")
    if not ray.is_initialized():
        raise RuntimeError("call ray.init() first, with your cluster's address")
    flags = _binary.options(settings, robot=robot, program=program, duration=duration_s, link_timeout=link_timeout_s)
    text = Path(scenario).read_bytes() if Path(scenario).is_file() else None
    cpus = max(1, int(ray.cluster_resources().get("CPU", 1)))
    size = max(1, min(_LARGEST_BATCH, len(seeds) // (cpus * _TASKS_PER_CPU)))
    remote = ray.remote(num_cpus=1)(_run_batch)
    batches = [seeds[start : start + size] for start in range(0, len(seeds), size)]
    tasks = [remote.remote(binary, os.fspath(scenario), text, batch, flags) for batch in batches]
    try:
        lines = [line for batch in ray.get(tasks) for line in batch]
    except BaseException:
        for task in tasks:
            ray.cancel(task)
        raise
    for line in lines:
        # Each node played a copy of the file.
        line.get("arguments", [])[:1] = [os.fspath(scenario)]
    if len({line["setup"] for line in lines}) > 1:
        raise LinkError("the nodes do not all simulate the same thing: install one version of posetape on all of them")
    return lines


def _run_batch(
    binary: StrPath | None, scenario: str, text: bytes | None, seeds: range, flags: list[str]
) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        if text is not None:
            scenario = os.path.join(folder, os.path.basename(scenario))
            Path(scenario).write_bytes(text)
        command = [*_binary.command(binary), "trials", "--jobs=1", f"--seeds={seeds.start}..{seeds.stop}", *flags]
        done = subprocess.run([*command, "--", scenario], capture_output=True, check=False)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    # Not the exit status: a batch in which every trial failed still has a line for each.
    if len(lines) != len(seeds):
        raise LinkError(done.stderr.decode(errors="replace").strip() or f"posetape ended with status {done.returncode}")
    return lines
