"""`posetape.load` against pyxdf and pyarrow, on every core."""

import sys
from pathlib import Path

from measure import Row, measure

REPEATS = 7
# Timed from inside a fresh process, after its imports. The memory is what the call adds to the peak.
TIMED = """
import resource, sys, time
{imports}
def peak(): return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
before, start = peak(), time.perf_counter()
kept = {call}
print(time.perf_counter() - start, peak() - before)
"""
OURS = "from posetape import load"


def timed(imports: str, call: str, file: Path) -> tuple[float, float]:
    program = TIMED.format(imports=imports, call=call)
    runs = [measure(sys.executable, "-c", program, file).stdout.split() for _ in range(REPEATS)]
    return min((float(seconds), float(mib)) for seconds, mib in runs)


def run(binary: Path, folder: Path) -> list[Row]:
    tape, hour = folder / "ten.ptape", folder / "hour.ptape"
    for file, seconds in [(tape, 600), (hour, 3600)]:
        measure(binary, "simulate", "wander", "-n", 100, "--duration", seconds, "-o", file)
    ours_s, ours_mib = timed(OURS, "load(sys.argv[1])", tape)
    arrays_mib, rows = 36_000 * (1000 * 4 + 8) / 2**20, []
    for peer, imports, suffix in [
        ("pyxdf.load_xdf", "pyxdf", ".xdf"),
        ("pq.read_table", "pyarrow.parquet as pq", ".parquet"),
    ]:
        measure(binary, "convert", tape, tape.with_suffix(suffix))
        peer_s, peer_mib = timed(f"import {imports}", f"{peer}(sys.argv[1])", tape.with_suffix(suffix))
        rows.append(
            Row(
                "load, 100 objects x 10 minutes, .ptape",
                f"{ours_s:.3f} s, {ours_mib:.0f} MiB: {ours_mib / arrays_mib:.2f} times the arrays",
                f"{peer}: {peer_s:.3f} s, {peer_mib:.0f} MiB, so {peer_s / ours_s:.1f} times",
                "3 times, in 1.2 times the arrays' memory",
                3 * ours_s <= peer_s and ours_mib <= 1.2 * arrays_mib,
            )
        )
    whole_s, _ = timed(OURS, "load(sys.argv[1])", hour)
    # Several places, since 10 s may lie in one chunk or in two.
    parts = [
        timed(OURS, f"load(sys.argv[1], start={start}, end={start + 10})", hour)[0] for start in (1795, 1800, 1805)
    ]
    _, piece_mib = timed("from posetape import pieces", "sum(len(own.times) for own in pieces(sys.argv[1]))", hour)
    ratio = whole_s / max(parts)
    return [
        *rows,
        Row(
            "load, 10 s from the middle of an hour",
            f"{min(parts) * 1e3:.1f} to {max(parts) * 1e3:.1f} ms",
            f"the whole hour: {whole_s:.3f} s, so {ratio:.0f} times or more",
            "50 times",
            ratio >= 50,
        ),
        Row("pieces, that hour a minute at a time", f"{piece_mib:.0f} MiB", "", "", None),
    ]
