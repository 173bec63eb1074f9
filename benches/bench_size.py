"""How small a .ptape is, against other lossless ways of keeping the same samples."""

import os
from pathlib import Path

import numpy as np
import tape_reader
import zstandard
from pcodec import ChunkConfig, standalone

from measure import Row, measure

# Motion capture is other people's data, so it is not in the repository: any TUM file will do.
MOTION_CAPTURE = os.environ.get("POSETAPE_MOCAP")


def noise_bytes(values: np.ndarray) -> float:
    """What is left for a codec that is told, free of charge, each value's best predictor and the size of its error."""

    def ordered(floats: np.ndarray) -> np.ndarray:
        return tape_reader.flip(floats.astype(np.float32).view(np.int32)).astype(np.int64)

    padded = np.concatenate([values[:1].repeat(5, axis=0), values]).astype(np.float64)
    predictions = [values - np.diff(padded, points, axis=0)[-len(values) :] for points in range(1, 6)]
    errors = np.min([np.abs(ordered(values) - ordered(prediction)) for prediction in predictions], axis=0)
    # The top bit of an error goes without saying, and its sign takes that place.
    return np.frexp(errors)[1].sum() / 8


def compare(binary: Path, file: Path, work: str, goal: float) -> Row:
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
    is_met = peers["zstd"] >= goal * size and size < min(peers.values())
    return Row(
        f"file size: {work}",
        f"{size / 1000:,.1f} kB" + ("" if is_met else f", of which {noise_bytes(values) / 1000:,.1f} are noise"),
        ", ".join(f"{peer} {theirs / size:.2f}x" for peer, theirs in peers.items()),
        f"zstd {goal}x, and the smallest",
        is_met,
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
