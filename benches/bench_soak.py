"""Three streams from `emit` into one `record` for twenty minutes, while pylsl receivers come, go and freeze."""

import json
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from measure import Row, measure

DURATION_S = 1200
# `--wait` does not wait for a receiver of markers, so they start late.
MARKERS = 'events=[{"type": "at", "time_s": 10, "every_s": 1, "marker": "tick"}]'
SCENES = {
    "soak": ["--seed", 1, "-n", 200, "--duration", DURATION_S, "--set", MARKERS],
    "fast": ["--seed", 2, "-n", 2, "--duration", DURATION_S, "--rate", 1000],
}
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

    emit, fast = (start(binary, "emit", *scene, "--name", name, "--wait") for name, scene in SCENES.items())
    record = start(binary, "record", "--all-streams", "--timeout", 60, "--until-lost", "-o", folder / "soak.ptape")
    while not (folder / "soak.ptape").exists():
        time.sleep(0.1)
    end = time.monotonic() + DURATION_S - 40
    # So that no other receiver starts the stream before the recorder has it.
    time.sleep(5)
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
    for process in (emit, fast, record):
        process.communicate()

    def is_whole(recorded: str, scene: str, kind: str) -> bool:
        measure(binary, "simulate", *SCENES[scene], "--force", "-o", folder / "all.ptape")
        for file, stream, copy in [("all.ptape", kind, "sent.ptape"), ("soak.ptape", recorded, "kept.ptape")]:
            measure(binary, "convert", folder / file, folder / copy, "--force", "--stream", stream)
        return start(binary, "diff", folder / "sent.ptape", folder / "kept.ptape").wait() == 0

    streams = [("soak", "soak", "Transforms"), ("soakMarkers", "soak", "Markers"), ("fast", "fast", "Transforms")]
    is_same = all(is_whole(*stream) for stream in streams)
    listed = json.loads(measure(binary, "info", folder / "soak.ptape", "--json").stdout)["streams"]
    summary = f"{sum(own['frames'] for own in listed):,} samples"
    early, late = (half.max(axis=0) for half in np.array_split(np.array(memory), 2))
    return [
        Row(
            f"soak: `emit` to `record`, 200 objects, markers and a 1 kHz stream, 20 min, {visits} other receivers",
            f"{summary}; {'equal' if is_same else 'NOT equal'} to `simulate`; "
            f"{first_ms:.2f} ms late at the start, {last_ms:.2f} at the end; peak MiB by half: "
            f"`emit` {early[0]:.0f} then {late[0]:.0f}, `record` {early[1]:.0f} then {late[1]:.0f}",
            "",
            "nothing lost, no drift, flat memory",
            is_same and abs(last_ms - first_ms) < 1 and bool(np.all(late < 1.2 * early + 2)),
        )
    ]
