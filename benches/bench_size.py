"""How small a .ptape is, against other lossless ways of keeping the same samples."""

import os
from pathlib import Path

import numpy as np
import zstandard
from pcodec import ChunkConfig, standalone

from measure import Row, measure

# Motion capture is other people's data, so it is not in the repository: any TUM file will do.
MOTION_CAPTURE = os.environ.get("POSETAPE_MOCAP")


def compare(binary: Path, file: Path, work: str, goal: float) -> Row:
    import tape_reader

    _, times, values = tape_reader.read(file)
    rows = np.concatenate([times.view(np.float32).reshape(-1, 2), values], axis=1)
    columns = [times, *np.ascontiguousarray(values.T)]
    peers = {
        "zstd": len(zstandard.compress(rows.tobytes(), 3)),
        "pco": sum(len(standalone.simple_compress(column, ChunkConfig())) for column in columns),
    }
    for other in ("xdf", "mcap"):
        copy = file.with_suffix(f".{other}")
        measure(binary, "convert", file, copy, "--force")
        peers[other.upper()] = copy.stat().st_size
        copy.unlink()
    size = file.stat().st_size
    return Row(
        f"file size: {work}",
        f"{size / 1000:,.1f} kB",
        ", ".join(f"{peer} {theirs / size:.2f}x" for peer, theirs in peers.items()),
        f"zstd {goal}x, and the smallest",
        peers["zstd"] >= goal * size and size < min(peers.values()),
    )


def run(binary: Path, folder: Path) -> list[Row]:
    file = folder / "size.ptape"
    works = [
        ("`wander`, 100 objects, 10 min", 4, ["simulate", "-n", 100, "--duration", 600, "-o", file]),
        ("`pile`", 2.5, ["simulate", "pile", "-o", file]),
    ]
    if MOTION_CAPTURE:
        works.append(("motion capture", 4, ["convert", MOTION_CAPTURE, file, "--from", "ros"]))
    rows = []
    for work, goal, command in works:
        measure(binary, *command, "--force")
        rows.append(compare(binary, file, work, goal))
    return rows
