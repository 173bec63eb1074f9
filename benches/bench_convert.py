"""Converting a 1 GB Unreal log, against the Python script that one would write instead."""

import math
import sys
from datetime import datetime, timedelta
from pathlib import Path

from measure import Row, measure

OBJECTS = 20
PEER = Path(__file__).with_name("peer_log.py")


def write_log(path: Path, size: int) -> int:
    """Print String lines of moving actors at 60 Hz, among engine lines. Returns the number of frames."""

    def message(actor: int, frame: int) -> str:
        turn = frame / (90 + actor) + actor
        return (
            f"LogBlueprintUserMessages: [BP_Guard_C_{actor}] Translation: X={900 * math.cos(turn):.3f} "
            f"Y={700 * math.sin(turn * 1.3):.3f} Z={90 + 40 * math.sin(turn * 3):.3f} "
            f"Rotation: P={20 * math.sin(turn * 2):.6f} Y={math.degrees(turn) % 360 - 180:.6f} "
            f"R={10 * math.cos(turn * 5):.6f} Scale: X=1.000 Y=1.000 Z=1.000\r\n"
        )

    # The motion repeats, which saves minutes here, but less often than a compressor could notice.
    messages = [[message(actor, frame) for actor in range(OBJECTS)] for frame in range(5003)]
    frames = 0
    with path.open("wb") as log:
        log.write("\ufeffLog file open, 03/14/25 09:26:40\r\n".encode())
        while log.tell() < size:
            time = datetime(2025, 3, 14, 9, 26, 53) + timedelta(milliseconds=round(frames * 1000 / 60))
            prefix = f"[{time:%Y.%m.%d-%H.%M.%S}:{time.microsecond // 1000:03}][{frames % 1000:3}]"
            lines = [*messages[frames % len(messages)], "LogAudio: Display: 12 voices active\r\n"]
            log.write((prefix + prefix.join(lines)).encode())
            frames += 1
    return frames


def run(binary: Path, folder: Path) -> list[Row]:
    log, tape, rows = folder / "Game.log", folder / "log.ptape", folder / "log.f32"
    try:
        write_log(log, 10**8)
        small = measure(binary, "convert", log, tape, "--force", cores=1, repeats=3)
        frames = write_log(log, 10**9)
        ours = measure(binary, "convert", log, tape, "--force", cores=1, repeats=3)
        peer = measure(sys.executable, PEER, log, rows, cores=1)
        if f"{frames} frames" not in ours.stdout or int(peer.stdout) != frames * OBJECTS:
            raise RuntimeError(f"not all {frames} frames were converted:\n{ours.stdout}{peer.stdout}")
    finally:
        for path in (log, tape, rows):
            path.unlink(missing_ok=True)
    speed, ratio = 1000 / ours.cpu_s, peer.cpu_s / ours.cpu_s
    return [
        Row(
            "convert a 1 GB Unreal log to .ptape, CPU time on one core",
            f"{speed:.0f} MB/s, {ours.peak_mib:.0f} MiB: {ratio:.1f} times as fast",
            f"Python re script: {1000 / peer.cpu_s:.0f} MB/s",
            "200 MB/s and 10 times as fast, in under 64 MiB",
            speed >= 200 and ratio >= 10 and ours.peak_mib < 64,
        ),
        Row(
            "convert ten times the log",
            f"{ours.cpu_s / small.cpu_s:.1f} times the time, {small.peak_mib:.0f} then {ours.peak_mib:.0f} MiB",
            "",
            "at most 12 times the time; flat memory",
            ours.cpu_s <= 12 * small.cpu_s and ours.peak_mib < small.peak_mib + 4,
        ),
    ]
