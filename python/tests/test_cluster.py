import json
import os
import shutil
import sys
import tempfile

import pytest
from harness import ROOT, is_isolated

pytestmark = pytest.mark.skipif(
    not is_isolated(), reason="Ray listens on every interface: it needs a loopback-only network"
)

# In a process of its own, so that Ray's threads and signal handlers end with it.
DRIVER = """
import json, sys, ray
from posetape import LinkError
from posetape.cluster import trials

ray.init(address="local", num_cpus=2, include_dashboard=False, object_store_memory=80 << 20, _temp_dir=sys.argv[1])
results = [
    trials("eurobot", range(5, 10), robot="yellow", duration_s=2),
    trials("park.json", range(3), program=sys.argv[2], settings={"gravity": 5}),
    trials("park.json", range(1), program="exit 1"),
]
try:
    trials("eurobto", range(2))
except LinkError as error:
    results.append(str(error))
with open("results.json", "w") as file:
    json.dump(results, file)
"""


def test_a_real_local_ray_gives_the_results_of_one_machine(shell, tmp_path):
    shutil.copy(ROOT / "examples" / "park.json", tmp_path)
    program = f'"{sys.executable}" "{ROOT / "examples" / "robot.py"}"'
    # Not in tmp_path, which is too long for the name of a Unix socket.
    with tempfile.TemporaryDirectory() as folder:
        # The workers have only the command inside the wheel.
        quiet = os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "POSETAPE": "", "PATH": "/usr/bin:/bin"}
        shell.spawn(sys.executable, "-c", DRIVER, folder, program, env=quiet).ends()
    scripted, driven, [failed], refusal = json.loads((tmp_path / "results.json").read_text())

    def here(*args):
        return [json.loads(line) for line in shell.run("trials", *args).stdout.splitlines()]

    assert scripted == here("eurobot", "--seeds", "5..10", "--robot", "yellow", "--duration", 2)
    assert driven == here("park.json", "--seeds", "0..3", "--program", program, "--set", "gravity=5")
    assert "without saying hello" in failed["error"]
    assert "eurobot" in refusal
