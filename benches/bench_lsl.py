"""LSL in real time: how late a replay is at a pylsl inlet, and what a long recording costs."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from measure import Row, measure

LATENESS_S = 20
RECORDING_S = 60

MNE_PLAYER = """
import sys, time, mne, numpy as np
from mne_lsl.player import PlayerLSL
info = mne.create_info(100, 60.0, "misc")
player = PlayerLSL(mne.io.RawArray(np.ones((100, 6000)), info, verbose="error"), chunk_size=1, name=sys.argv[1])
player.start()
time.sleep(1000)
"""
# What LSL itself adds: liblsl's outlet, pushed to on the dot by a sender that only watches the clock.
PUNCTUAL = """
import itertools, sys, numpy as np, pylsl
outlet = pylsl.StreamOutlet(pylsl.StreamInfo(sys.argv[1], "Transforms", 100, 60, "float32", sys.argv[1]))
sample, start = np.ones((1, 100), np.float32), pylsl.local_clock()
for frame in itertools.count():
    while pylsl.local_clock() < start + frame / 60:
        pass
    outlet.push_chunk(sample, start + frame / 60)
"""
EMITTER = """
import sys, time, numpy as np, peers, pylsl
objects, rate, count = map(int, sys.argv[2:])
outlet = pylsl.StreamOutlet(peers.transforms_info(sys.argv[1], objects, rate))
sample = np.tile(np.float32(peers.AT_REST), (1, objects))
phases = np.arange(objects)
outlet.wait_for_consumers(60)
start = pylsl.local_clock()
for frame in range(count):
    sample[0, 0::10], sample[0, 2::10] = np.sin(phases + frame / rate), np.cos(phases + frame / rate)
    time.sleep(max(0, start + frame / rate - pylsl.local_clock()))
    outlet.push_chunk(sample, start + frame / rate)
time.sleep(1)
"""


def cpu_s(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def lateness(name: str, *command: object) -> tuple[float, float, float, float]:
    """The median and 99th percentile of lateness in ms, the rate of arrival, and the sender's share of a core.

    Lateness is arrival against an even 60 Hz schedule, placed at the earliest arrival or at the timestamps,
    whichever is earlier: a player can be late, but cannot gain by stamping a sample when it gets round to it.
    """
    import peers
    import pylsl

    with subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as sender:
        try:
            inlet = peers.open_inlet(name)
            for _ in range(60):
                inlet.pull_sample(10)
            before_s = cpu_s(sender.pid)
            stamps, arrivals = np.array(
                [(inlet.pull_sample(10)[1], pylsl.local_clock()) for _ in range(60 * LATENESS_S)]
            ).T
            share = (cpu_s(sender.pid) - before_s) / LATENESS_S
        finally:
            sender.send_signal(signal.SIGKILL)
    schedule = np.arange(len(arrivals)) / 60
    late_ms = 1000 * (arrivals - schedule - min((arrivals - schedule).min(), np.median(stamps - schedule)))
    return np.median(late_ms), np.percentile(late_ms, 99), 1 / np.polyfit(schedule * 60, arrivals, 1)[0], share


def replaying(binary: Path, folder: Path) -> list[Row]:
    file = folder / "ten.xdf"
    measure(binary, "simulate", "-n", 10, "--duration", 100, "-o", folder / "ten.ptape", "--force")
    measure(binary, "convert", folder / "ten.ptape", file, "--force")
    median, worst, rate, share = lateness("TransformSim", binary, "replay", file)
    rows = [Row("replay at 60 Hz: rate at a pylsl inlet", f"{rate:.4f} Hz", "", "60 ± 0.3 Hz", abs(rate - 60) <= 0.3)]
    players = {
        "pyxdf's player": lateness("TransformSim", sys.executable, "-m", "pyxdf.cli.playback_lsl", file),
        "mne-lsl's player": lateness("mne", sys.executable, "-c", MNE_PLAYER, "mne"),
    }
    for player, (its_median, its_worst, _, its_share) in players.items():
        rows.append(
            Row(
                "replay at 60 Hz: lateness at a pylsl inlet",
                f"median {median:.2f} ms, p99 {worst:.2f} ms, {share:.1%} of a core",
                f"{player}: median {its_median:.2f} ms, p99 {its_worst:.2f} ms, {its_share:.1%}",
                "median 20 times lower, p99 5 times, under 5%",
                its_median >= 20 * median and its_worst >= 5 * worst and share < 0.05,
            )
        )
    least, least_worst, _, _ = lateness("punctual", sys.executable, "-c", PUNCTUAL, "punctual")
    floor = f"pylsl, spinning on a whole core: median {least:.2f} ms, p99 {least_worst:.2f} ms"
    return [*rows, Row("replay at 60 Hz: the receiver's own delay", f"median {median:.2f} ms", floor, "", None)]


def recording(binary: Path, folder: Path, objects: int, rate: int) -> Row:
    name, count = f"bench-{time.time_ns()}", rate * RECORDING_S
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", EMITTER, name, *map(str, (objects, rate, count))], env=environment):
        cost = measure(
            binary, "record", "--name", name, "--timeout", 30, "--until-lost", "-o", folder / f"{name}.ptape"
        )
    recorded = int(cost.stdout.split(": ")[-1].split()[0])
    return Row(
        f"record {objects:,} objects at {rate:,} Hz from pylsl for {RECORDING_S} s",
        f"{recorded:,} of {count:,} samples, {cost.peak_mib:.0f} MiB, {cost.cpu_s / cost.wall_s:.0%} of a core",
        "",
        "no loss, under 128 MiB",
        recorded == count and cost.peak_mib < 128,
    )


def run(binary: Path, folder: Path) -> list[Row]:
    return [*replaying(binary, folder), recording(binary, folder, 1000, 60), recording(binary, folder, 100, 1000)]
