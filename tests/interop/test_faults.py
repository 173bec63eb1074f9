"""`--fault`: pylsl sees what was promised, and `validate` notices it."""

import numpy as np
import pytest
from peers import open_inlet, pull

RULES = {
    "dropout": "gap",
    "jitter": "cadence-uneven",
    "zero-quaternion": "quaternion-zero",
    "unnormalised-quaternion": "quaternion-norm",
    "nan": "value-not-finite",
    "missing-component": "channel-list",
    "fallback-header": "fallback-mode",
    "restart": "stream-restarted",
}


def test_validate_notices_each_fault_and_nothing_without_one(posetape, name):
    posetape.run("simulate", "--duration", 2, "-n", 3, "-o", "run.ptape")
    posetape.start("emit", "--name", f"{name}-none")
    for index, fault in enumerate(RULES):
        command = ["emit", 3] if index % 2 else ["replay", "run.ptape", "--loop"]
        posetape.start(*command, "--name", f"{name}-{fault}", "--fault", fault, "--seed", index)
    # Side by side, and for long enough that a whole restart falls within the check wherever it starts.
    options = ["--strict", "--format", "json", "--timeout", 30, "--duration", 10]
    checks = {fault: posetape.start("validate", "--name", f"{name}-{fault}", *options) for fault in ["none", *RULES]}
    checks["none"].ends(0)
    for fault, rule in RULES.items():
        assert f'"rule": "{rule}"' in checks[fault].ends(1).stdout, fault


@pytest.mark.parametrize(("fault", "norm"), [("zero-quaternion", 0), ("unnormalised-quaternion", 2)])
def test_a_bad_quaternion_comes_six_frames_a_second(posetape, name, fault, norm):
    posetape.start("emit", 4, "--name", name, "--fault", fault, "--wait")
    values, _ = pull(open_inlet(name), 60)
    norms = np.linalg.norm(values.reshape(60, 4, 10)[:, :, 3:7], axis=2)
    assert (np.isclose(norms, norm).sum(), np.isclose(norms, 1).sum()) == (6, 234)


def test_the_same_seed_gives_the_same_faults(posetape, name):
    received = []
    for copy in "ab":
        posetape.start("emit", 2, "--seed", 5, "--name", name + copy, "--fault", "nan,dropout,jitter", "--wait")
        values, times = pull(open_inlet(name + copy), 45)
        received.append((values.tobytes(), times - times[0]))
    assert received[0][0] == received[1][0] and np.allclose(received[0][1], received[1][1], atol=1e-8)
    assert np.diff(received[0][1]).max() > 0.2
