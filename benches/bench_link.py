"""Trials on two threads against one, and lockstep against bare TCP."""

import subprocess
from pathlib import Path

from measure import ROOT, Row, measure

TRIALS = 8
ROUND_TRIPS = 50_000
REPEATS = 5


def run(binary: Path, folder: Path) -> list[Row]:
    return [threads(binary), lockstep(binary, folder)]


def threads(binary: Path) -> Row:
    command = [binary, "trials", "eurobot", "--seeds", f"0..{TRIALS}", "--jobs"]
    one, two = (measure(*command, jobs, cores=2, repeats=3) for jobs in (1, 2))
    if one.stdout != two.stdout:
        raise RuntimeError("the results depend on --jobs")
    ratio = one.wall_s / two.wall_s
    return Row(
        f"{TRIALS} eurobot trials, two threads",
        f"{two.wall_s:.2f} s ({two.cpu_s:.2f} s of CPU), {ratio:.2f} times",
        f"one thread: {one.wall_s:.2f} s ({one.cpu_s:.2f} s of CPU)",
        "1.8 times",
        ratio >= 1.8,
    )


def lockstep(binary: Path, folder: Path) -> Row:
    """One C client makes the same round trips to each server, so that Python's slowness hides nothing."""
    ping = folder / "ping"
    subprocess.run(["cc", "-O2", "-o", ping, Path(__file__).with_name("ping.c")], check=True)
    simulate = [binary, "simulate", ROOT / "examples" / "park.json", "--duration", ROUND_TRIPS / 240, "--listen", 0]
    # In turn, so that a busy moment of the machine falls on both.
    rates = [(round_trips(ping, simulate), round_trips(ping, [ping])) for _ in range(REPEATS)]
    ours, bare = map(max, zip(*rates, strict=True))
    return Row(
        "lockstep, one tick a step, an idle robot between two walls",
        f"{ours:,.0f} steps/s, {ours / bare:.2f} of bare",
        f"bare TCP: {bare:,.0f} round trips/s",
        "0.5 of bare",
        ours >= bare / 2,
    )


def round_trips(ping: Path, server: list[object]) -> float:
    with subprocess.Popen(list(map(str, server)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as own:
        assert own.stderr is not None
        port = own.stderr.readline().split()[2].rpartition(":")[2]
        seconds = float(subprocess.check_output([ping, port, str(ROUND_TRIPS)]))
        own.communicate()
    return ROUND_TRIPS / seconds
