"""A process that is suspended, or whose terminal is closed, loses nothing."""

import os
import signal
import time

import numpy as np
import pytest
import tape_reader
from harness import wait_until

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs Unix signals")


def suspend(running, seconds):
    running.process.send_signal(signal.SIGSTOP)
    time.sleep(seconds)
    running.process.send_signal(signal.SIGCONT)


def test_a_suspended_recording_keeps_every_sample(posetape, tmp_path, name):
    posetape.start("emit", "--name", name, "--duration", 5, "--wait")
    record = posetape.start("record", "-o", "run.ptape", "--name", name, "--until-lost", "--timeout", 30)
    record.says("recording")
    for seconds in (0.1, 2):
        time.sleep(0.5)
        suspend(record, seconds)
    assert "300 samples, 0 dropped, 0 restarts" in record.ends().stdout
    assert np.allclose(np.diff(tape_reader.read(tmp_path / "run.ptape")[1]), 1 / 60)


def test_a_recording_suspended_past_its_end_keeps_what_was_sent_until_then(posetape, name):
    posetape.start("emit", "--name", name)
    record = posetape.start("record", "-o", "run.ptape", "--name", name, "--duration", 3, "--timeout", 30)
    wait_until(lambda: "recording" in record.stderr and posetape.json("info", "run.ptape", "--json")["frames"], "data")
    suspend(record, 4)
    record.ends()
    assert posetape.json("info", "run.ptape", "--json")["frames"] >= 170


def test_a_suspended_validation_passes_a_healthy_emitter(posetape, name):
    posetape.start("emit", "--name", name)
    validate = posetape.start("validate", "--name", name, "--strict", "--duration", 2, "--timeout", 30)
    validate.says("Listening")
    for seconds in (0.1, 3):
        time.sleep(0.3)
        suspend(validate, seconds)
    assert "PASS: no findings" in validate.ends().stdout


def test_a_hang_up_ends_a_recording_whole_unless_under_nohup(posetape, name):
    posetape.start("emit", "--name", name)
    command = [posetape.binary, "record", "--name", name, "--timeout", 30, "-o"]
    # An ignored signal is inherited, and the tests may themselves run under nohup.
    plain = posetape.spawn(*command, "plain.ptape", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    kept = posetape.spawn("nohup", *command, "kept.ptape")
    for running in (plain, kept):
        running.says("recording")
        # The terminal sends one, and its shell another.
        for _ in range(2):
            running.process.send_signal(signal.SIGHUP)
            time.sleep(0.03)
    plain.ends()
    assert posetape.json("info", "plain.ptape", "--json")["complete"]
    wait_until(lambda: posetape.json("info", "kept.ptape", "--json")["frames"] > 60, "a second more")
    assert kept.process.poll() is None
