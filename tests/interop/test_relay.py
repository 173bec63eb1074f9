"""Correcting a wrong emitter written with pylsl."""

import shlex

import numpy as np
import pylsl
from peers import open_inlet, pull, transforms_info

HALF = np.sqrt(0.5)


def unreal_manoeuvre():
    """1 m forward, then 90° to the right, in Unreal's axes and centimetres, with W first."""
    travel = np.clip(np.linspace(-0.5, 4.5, 300), 0, 1)
    turn = np.clip(np.linspace(-2, 3, 300), 0, 1) * np.pi / 4
    zero, one = np.zeros(300), np.ones(300)
    return np.stack([100 * travel, zero, zero, np.cos(turn), zero, zero, np.sin(turn), one, one, one], 1)


def send(outlet, values):
    assert outlet.wait_for_consumers(60)
    stamps = pylsl.local_clock() + np.arange(len(values)) / 60
    outlet.push_chunk(values.astype(np.float32), list(stamps))
    return stamps


def test_the_command_that_the_calibration_prints_corrects_the_stream_through_a_restart(posetape, name):
    outlet = pylsl.StreamOutlet(transforms_info(name, objects=1))
    validator = posetape.start("validate", "--name", name, "--calibration", "--duration", 2)
    send(outlet, unreal_manoeuvre())
    command = next(line for line in validator.ends(1).stdout.splitlines() if "posetape relay" in line)
    assert command.strip() == f"posetape relay --name {name} --as Fixed --from unreal --quaternion-order wxyz"

    words = shlex.split(command.replace("Fixed", f"{name}-fixed"))[1:]
    posetape.start(*words, "--rename", "Enemy_00=Head").says("streaming")
    inlet = open_inlet(f"{name}-fixed")
    inlet.open_stream()
    assert inlet.info().get_channel_labels()[0] == "Head_PosX"
    for is_restart in (False, True):
        if is_restart:
            del outlet
            outlet = pylsl.StreamOutlet(transforms_info(name, objects=1))
        sent_s = send(outlet, unreal_manoeuvre())
        values, stamps = pull(inlet, len(sent_s))
        assert np.allclose(values[-1], [0, 0, 1, 0, HALF, 0, HALF, 1, 1, 1], atol=1e-6)
        # The offset between two clocks is measured, and a busy machine measures it less well.
        assert np.abs(stamps - sent_s).max() < 5e-3


def test_convert_corrects_a_recording_of_it(posetape, name):
    outlet = pylsl.StreamOutlet(transforms_info(name, objects=1))
    recorder = posetape.start("record", "--name", name, "-o", "wrong.xdf", "--duration", 2)
    send(outlet, unreal_manoeuvre())
    recorder.ends()
    (command,) = posetape.json("validate", "wrong.xdf", "--calibration", "--format", "json", code=1)["corrections"][:1]
    posetape.run(*shlex.split(command)[1:])
    posetape.run("validate", "fixed.ptape", "--calibration")


def test_a_relay_does_not_take_its_sources_name(posetape, name):
    outlet = pylsl.StreamOutlet(transforms_info(name))
    own = outlet.get_info().name()
    assert "could not tell them apart" in posetape.run("relay", "--name", own, "--as", own, code=2).stderr
