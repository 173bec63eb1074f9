"""The viewer on a long recording, and the camera. The viewer's rows need Chromium and `npm ci`."""

import json
import os
import statistics
import subprocess
from pathlib import Path

from measure import ROOT, Row, measure

CAMERA = {"name": "eye", "type": "camera", "position": [0.15, 0, 0.25], "rotation_deg": [0, 25, 0], "rate_hz": 30}
MATCH_S = 100


def viewer(binary: Path, folder: Path) -> list[Row]:
    work = "view, 100 objects for an hour"
    if not (ROOT / "node_modules").exists():
        return [Row(work, "not measured: run npm ci", "", "", False)]
    hour = folder / "view-hour.ptape"
    measure(binary, "simulate", "wander", "-n", 100, "--duration", 3600, "-o", hour, "--force")
    command = ["node", ROOT / "benches" / "view_page.mjs", hour]
    times = json.loads(subprocess.check_output(command, env={**os.environ, "POSETAPE": str(binary)}))
    first = f"drawn after {times['first_drawn']:.0f} ms (received after {times['first_received']:.0f})"
    rows = [Row(f"{work}: first picture", first, "", "1 s", times["first_drawn"] < 1000)]
    for stage, title in [
        ("received", "seek, until the page has the frame"),
        ("drawn", "seek, draft drawn without a GPU"),
        ("charting", "seek while a chart is read, draft drawn"),
    ]:
        ours = f"median {statistics.median(times[stage]):.0f} ms, worst {max(times[stage]):.0f} ms"
        rows.append(Row(f"{work}: {title}", ours, "", "100 ms", max(times[stage]) < 100))
    return rows


def camera(binary: Path, folder: Path) -> list[Row]:
    match = folder / "camera.ptape"
    fitted = f"objects.blue.devices.+={json.dumps(CAMERA)}"
    command = ["simulate", "eurobot", "--duration", MATCH_S, "--set", fitted, "-o", match, "--force"]
    # The whole command is counted: the physics, the digest and the compression too.
    images = MATCH_S * CAMERA["rate_hz"]
    rate = images / measure(binary, *command, cores=1).cpu_s
    ours = f"{rate:.0f} images per CPU second, {match.stat().st_size / images / 1000:.1f} kB each on file"
    return [Row("160 x 120 camera on the eurobot table", ours, "", "100 a second", rate >= 100)]


def run(binary: Path, folder: Path) -> list[Row]:
    return viewer(binary, folder) + camera(binary, folder)
