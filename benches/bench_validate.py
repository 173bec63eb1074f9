"""Reading and validating a recording, against pyxdf only reading it."""

import sys
from pathlib import Path

from measure import Row, measure

# Timed from inside, so that starting Python and importing numpy do not count against pyxdf.
LOAD = (
    "import sys, time, pyxdf; start = time.perf_counter(); "
    "pyxdf.load_xdf(sys.argv[1]); print(time.perf_counter() - start)"
)


def record(binary: Path, folder: Path, seconds: int) -> tuple[Path, Path]:
    tape, xdf = folder / f"validate-{seconds}.ptape", folder / f"validate-{seconds}.xdf"
    measure(binary, "simulate", "wander", "-n", 100, "--duration", seconds, "-o", tape, "--force")
    measure(binary, "convert", tape, xdf, "--force")
    return tape, xdf


def run(binary: Path, folder: Path) -> list[Row]:
    tape, xdf = record(binary, folder, 600)
    loads = [measure(sys.executable, "-c", LOAD, xdf, cores=1) for _ in range(5)]
    peer_s = min(float(load.stdout) for load in loads)
    costs = {file: measure(binary, "validate", "--strict", file, cores=1, repeats=5) for file in (xdf, tape)}
    rows = [
        Row(
            f"read and validate 100 objects x 10 minutes ({file.suffix})",
            f"{cost.wall_s:.3f} s, {cost.peak_mib:.0f} MiB: {peer_s / cost.wall_s:.1f} times as fast",
            f"pyxdf.load_xdf: {peer_s:.3f} s, {loads[0].peak_mib:.0f} MiB",
            "twice as fast, in under 64 MiB",
            2 * cost.wall_s <= peer_s and cost.peak_mib < 64,
        )
        for file, cost in costs.items()
    ]
    long = costs[xdf]
    short = measure(binary, "validate", "--strict", record(binary, folder, 60)[1], cores=1, repeats=5)
    growth = Row(
        "validate ten times the duration",
        f"{long.wall_s / short.wall_s:.1f} times the time, {short.peak_mib:.0f} then {long.peak_mib:.0f} MiB",
        "",
        "at most 12 times the time; flat memory",
        long.wall_s <= 12 * short.wall_s and long.peak_mib < short.peak_mib + 2,
    )
    return [*rows, growth]
