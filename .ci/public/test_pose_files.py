"""Other people's pose files convert as they are, and validate without errors."""

import csv
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PUBLIC = ROOT.parent / "shared" / "public"
BINARY = Path(os.environ.get("POSETAPE", ROOT / "target" / "debug" / "posetape")).resolve()


def output_of(*args):
    return subprocess.run([BINARY, *map(str, args)], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    ("file", "options", "frames", "first"),
    [
        # The first row's time, and its position as right, up and forward.
        ("freiburg1_xyz-groundtruth.txt", ["--from", "ros"], 3000, [1305031098.6659, -0.6305, 1.6380, 1.3563]),
        ("uxf_shuttle_movement_T001.csv", [], 30, [16.12969, 0, 2.0333, 0]),
        ("airsim_rec.txt", [], 30, [1726962106.112, -0.0884584, 2.83123, -0.0859381]),
    ],
)
def test_a_pose_file_converts_and_validates(tmp_path, file, options, frames, first):
    tape = tmp_path / "run.ptape"
    assert "skipped" not in output_of("convert", PUBLIC / file, tape, *options)
    assert json.loads(output_of("validate", tape, "--format", "json"))["ok"]
    _, *rows = csv.reader(output_of("convert", tape, "-").splitlines())
    assert len(rows) == frames
    assert [float(cell) for cell in rows[0][:4]] == pytest.approx(first, abs=1e-6, rel=0)
