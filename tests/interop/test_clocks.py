"""`record` against emitters whose clocks cannot be probed, or are not the ones that they stamp with."""

import subprocess
import sys

import numpy as np
import pytest
import pyxdf
from harness import wait_until
from test_two_hosts import DEFAULTS

# Its one channel is the recorder's clock, which is 500 s behind its own.
EMITTER = """
import sys, time, pylsl
outlet = pylsl.StreamOutlet(pylsl.StreamInfo(sys.argv[1], "EEG", 1, 50, "double64", "one-program"))
print("streaming", file=sys.stderr, flush=True)
while True:
    now = pylsl.local_clock()
    outlet.push_sample([now - 500], eval(sys.argv[2]))
    time.sleep(0.02)
"""


def emit(posetape, host, name, stamp, *namespaces):
    command = [*host, "unshare", "--time", "--monotonic=500", "--fork", "--kill-child", *namespaces]
    if subprocess.run([*command, "true"], check=False).returncode != 0:
        pytest.skip("needs time namespaces")
    emitter = posetape.spawn(*command, sys.executable, "-c", EMITTER, name, stamp, env=DEFAULTS)
    emitter.says("streaming")
    return emitter


@pytest.mark.parametrize(
    ("stamp", "are_probes_blocked", "lag_s", "says"),
    [
        ("now", True, 0, "answers no query about its clock"),
        ("time.time()", False, 0, "from the LSL clock of its machine"),
        ("now - 90", False, 0, "is stamped -90.0"),
        ("now - 2", False, -2, None),
    ],
)
def test_pyxdf_reads_the_true_times(posetape, hosts, tmp_path, name, stamp, are_probes_blocked, lag_s, says):
    emit(posetape, hosts[0], name, stamp)
    if are_probes_blocked:
        rule = ["ip", "rule", "add", "to", "192.0.2.1", "ipproto", "udp", "dport", "16572-16604", "blackhole"]
        subprocess.run([*hosts[1], *rule], check=True)
    record = ["record", "-o", "run.xdf", "--name", name, "--duration", 7, "--timeout", 30]
    said = posetape.spawn(*hosts[1], posetape.binary, *record, env=DEFAULTS).ends().stderr
    assert says in said if says else "arrive" not in said
    [stream], _ = pyxdf.load_xdf(tmp_path / "run.xdf", dejitter_timestamps=False)
    table = np.loadtxt(posetape.run("convert", "run.xdf", "-").stdout.splitlines(), delimiter=",", skiprows=1)
    for times in (stream["time_stamps"], table[:, 0]):
        assert len(times) > 100 and np.abs(times - stream["time_series"][:, 0] - lag_s).max() < 0.005


def test_a_second_machine_with_the_same_name_and_id_is_another_stream(posetape, hosts, name):
    def on_machine(label):
        named = ["--uts", "sh", "-c", f'hostname {label}; exec "$@"', "sh"]
        return emit(posetape, hosts[0], name, "now", *named)

    first = on_machine("left")
    recorder = posetape.spawn(*hosts[1], posetape.binary, "record", "-o", "run.xdf", "--all-streams", env=DEFAULTS)
    recorder.says(name)
    first.kill()
    recorder.says("is lost")
    on_machine("right")
    wait_until(lambda: len(posetape.json("info", "run.xdf", "--json")["streams"]) == 2, "the second stream")
    assert "restarted" not in recorder.interrupt().stderr
