"""Two network namespaces joined by a veth pair stand for two machines, with LSL's default settings."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import is_isolated, wait_until

RECEIVER = "import sys, peers; print(len(peers.pull(peers.open_inlet(sys.argv[1]), 60)[0]))"
EMITTER = """
import sys, time, peers, pylsl
outlet = pylsl.StreamOutlet(peers.transforms_info(sys.argv[1]))
outlet.wait_for_consumers(100)
for _ in range(100):
    outlet.push_sample(peers.AT_REST * 2)
time.sleep(2)
"""
DEFAULTS = {key: value for key, value in os.environ.items() if key != "LSLAPICFG"}
DEFAULTS["PYTHONPATH"] = str(Path(__file__).parent)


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


def test_pylsl_on_another_host_receives_emit(posetape, hosts, name):
    posetape.spawn(*hosts[0], posetape.binary, "emit", "--name", name, env=DEFAULTS)
    assert posetape.spawn(*hosts[1], sys.executable, "-c", RECEIVER, name, env=DEFAULTS).ends().stdout == "60\n"


def test_record_receives_pylsl_on_another_host_unless_local(posetape, hosts, name):
    posetape.spawn(*hosts[0], sys.executable, "-c", EMITTER, name, env=DEFAULTS)

    def on_the_other(*args):
        return posetape.spawn(*hosts[1], posetape.binary, *args, "--name", name, env=DEFAULTS).ends().stdout

    assert name in on_the_other("streams", "--timeout", 30)
    assert name not in on_the_other("streams", "--timeout", 1, "--local")
    assert name in on_the_other("streams", "--local", "--peer", "192.0.2.1")
    assert "100 samples" in on_the_other("record", "-o", "run.ptape", "--until-lost")
