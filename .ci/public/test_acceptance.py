"""The specification's acceptance script, unchanged, against `emit` and `replay`."""

import sys

import pytest
from harness import ROOT, Posetape

SCRIPT = ROOT.parent / "shared" / "spec" / "acceptance.py"


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        (["emit", "-n", 12, "-r", 30], "OK : 12 objets, 30.0 Hz"),
        (["replay", "run.ptape", "--loop"], "OK : 8 objets, 60.0 Hz"),
        (["replay", "run.xdf", "--wait"], "OK : 8 objets, 60.0 Hz"),
    ],
)
def test_the_acceptance_script_passes(tmp_path, command, verdict):
    with Posetape(tmp_path) as posetape:
        posetape.run("simulate", "--seed", 7, "-n", 8, "--duration", 5, "-o", "run.ptape")
        posetape.run("convert", "run.ptape", "run.xdf")
        sending = posetape.start(*command)
        sending.says("streaming")
        assert posetape.spawn(sys.executable, SCRIPT).ends().stdout.strip() == verdict
        sending.interrupt()
