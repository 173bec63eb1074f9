"""The C example that drives `stacker` through PWM, encoders and the IMU."""

import json
import shutil
import sys

import pytest
from harness import ROOT


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("cc"), reason="it needs a POSIX C compiler")
def test_the_c_example_builds_both_stacks_whatever_the_seed_draws(shell):
    source = ROOT / "examples" / "stacker.c"
    shell.spawn("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-o", "stacker", source).ends()
    ran = shell.run("trials", "stacker", "--program", "./stacker", "--seeds", "0..2")
    lines = [json.loads(line) for line in ran.stdout.splitlines()]
    # Two stacks of 4 + 8 points, and 5 for the climber.
    assert [line["score"] for line in lines] == [29, 29]
    assert lines[0]["digest"] != lines[1]["digest"]
