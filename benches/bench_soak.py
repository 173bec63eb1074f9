"""`emit` into `record` for twenty minutes, while pylsl receivers come, go and freeze."""

import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from measure import Row, measure

DURATION_S = 1200
SCENE = ["--seed", "1", "-n", "200", "--duration", str(DURATION_S)]
# Long enough for the outlet's queue for it to reach its cap.
FROZEN_S = 150

RECEIVER = """
import pylsl
inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", "soak")[0])
buffer = bytearray(64 * 4 * inlet.channel_count)
inlet.pull_sample()
print(flush=True)
while True:
    inlet.pull_chunk(1.0, 64, buffer)
"""
# How late the earliest of a second's samples is: a drift would move it, a busy machine does not.
WITNESS = """
import pylsl
inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", "soak")[0])
stamps = (inlet.pull_sample()[1] for _ in range(60))
print(min(pylsl.local_clock() - stamp for stamp in stamps))
"""


def memory_mib(process: subprocess.Popen[str]) -> float:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * 4096 / 2**20


def lateness_ms() -> float:
    return 1000 * float(measure(sys.executable, "-c", WITNESS).stdout)


def run(binary: Path, folder: Path) -> list[Row]:
    def start(*command: object) -> subprocess.Popen[str]:
        return subprocess.Popen([*map(str, command)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)

    emit = start(binary, "emit", *SCENE, "--name", "soak", "--wait")
    record = start(binary, "record", "--name", "soak", "--timeout", 60, "--until-lost", "-o", folder / "soak.ptape")
    while not (folder / "soak.ptape").exists():
        time.sleep(0.1)
    end = time.monotonic() + DURATION_S - 40
    first_ms, dice, memory, visitors = lateness_ms(), random.Random(1), [], []
    visits = 0
    while time.monotonic() < end:
        visitor, visits = start(sys.executable, "-c", RECEIVER), visits + 1
        visitor.stdout.readline()
        is_frozen = dice.random() < 0.3
        if is_frozen:
            visitor.send_signal(signal.SIGSTOP)
        visitors.append((time.monotonic() + (FROZEN_S if is_frozen else dice.uniform(1, 20)), visitor))
        time.sleep(15)
        memory.append((memory_mib(emit), memory_mib(record)))
        for leaves, other in visitors:
            if leaves < time.monotonic():
                other.kill()
    last_ms = lateness_ms()
    for _, other in visitors:
        other.kill()
        other.wait()
    emit.wait()
    summary = record.communicate()[0].split(": ")[-1].strip()

    measure(binary, "simulate", *SCENE, "-o", folder / "expected.ptape")
    is_same = start(binary, "diff", folder / "expected.ptape", folder / "soak.ptape").wait() == 0
    early, late = (half.max(axis=0) for half in np.array_split(np.array(memory), 2))
    return [
        Row(
            f"soak: `emit` to `record`, 200 objects, 20 min, {visits} other receivers",
            f"{summary}; {'equal' if is_same else 'NOT equal'} to `simulate`; "
            f"{first_ms:.2f} ms late at the start, {last_ms:.2f} at the end; peak MiB by half: "
            f"`emit` {early[0]:.0f} then {late[0]:.0f}, `record` {early[1]:.0f} then {late[1]:.0f}",
            "",
            "nothing lost, no drift, flat memory",
            is_same and abs(last_ms - first_ms) < 1 and bool(np.all(late < 1.2 * early + 2)),
        )
    ]
