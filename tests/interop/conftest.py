"""Fixtures for the tests against real peers. `python3 tests/run.py` runs them."""

import os
import shutil
import subprocess
import uuid
from pathlib import Path

import pytest

# Before pylsl loads, and inherited by every posetape that a test starts.
os.environ["LSLAPICFG"] = str(Path(__file__).with_name("loopback.cfg"))

from harness import Posetape, is_isolated, wait_until


class Module(pytest.Module):
    """Is skipped, with the reason, if it imports a pylsl that has no liblsl."""

    def collect(self):
        try:
            return super().collect()
        except RuntimeError as error:
            if "LSL binary library file was not found" not in str(error):
                raise
        pytest.skip(f"{self.name}: pylsl's wheel for this platform has no liblsl; install one and set PYLSL_LIB")


def pytest_pycollect_makemodule(module_path, parent):
    return Module.from_parent(parent, path=module_path)


@pytest.fixture
def posetape(tmp_path):
    """The binary under test, working in `tmp_path`. Whatever it started is ended with the test."""
    with Posetape(tmp_path) as binary:
        yield binary


@pytest.fixture
def name():
    """A stream name that no other test uses."""
    return f"test-{uuid.uuid4().hex[:12]}"


@pytest.fixture
def hosts(posetape):
    """What to put before a command to run it on each host. Neither can reach anything but the other."""
    if not (is_isolated() and shutil.which("ip") and os.geteuid() == 0):
        pytest.skip("needs `ip` and the right to make network namespaces")
    pids = [posetape.spawn("unshare", "--net", "sleep", 600).process.pid for _ in range(2)]
    for pid in pids:
        wait_until(lambda pid=pid: Path(f"/proc/{pid}/comm").read_text() == "sleep\n", "a namespace")
    prefixes = [["nsenter", f"--net=/proc/{pid}/ns/net"] for pid in pids]
    commands = [(prefixes[0], f"link add lan type veth peer name lan netns {pids[1]}")]
    for number, host in enumerate(prefixes, 1):
        steps = ["link set lo up", f"address add 192.0.2.{number}/24 dev lan", "link set lan up"]
        commands += [(host, step) for step in [*steps, "route add default dev lan"]]
    for host, command in commands:
        subprocess.run([*host, "ip", *command.split()], check=True)
    return prefixes
