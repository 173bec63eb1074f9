"""`replay` and `emit`, received by pylsl."""

import signal
import sys

import numpy as np
import pylsl
import pytest
import tape_reader
from peers import desc_of, open_inlet, pull


def simulated(posetape, *options):
    posetape.run("simulate", "--seed", 7, "-o", "run.ptape", "--force", *options)
    return tape_reader.read(posetape.folder / "run.ptape")


def source_id(posetape, name, *command):
    sending = posetape.start(*command, "--name", name, "--wait")
    found = open_inlet(name).info().source_id()
    sending.interrupt()
    return found


@pytest.mark.parametrize("objects", [8, 1000])
def test_every_sample_arrives_bit_for_bit_at_the_nominal_rate(posetape, name, objects):
    xml, _, expected = simulated(posetape, "-n", objects, "--duration", 5)
    replay = posetape.start("replay", "run.ptape", "--name", name, "--wait")
    inlet = open_inlet(name, max_buflen=10)
    info = inlet.info()
    assert (info.type(), info.nominal_srate(), desc_of(info.as_xml())) == ("Transforms", 60, desc_of(xml))
    offset_s = inlet.time_correction(60)
    before = pylsl.local_clock()
    values, times = pull(inlet, 300)
    assert values.tobytes() == expected.tobytes()
    assert np.allclose(np.diff(times), 1 / 60, rtol=0, atol=1e-9)
    # On the LSL clock of the sender's machine, and no sample came before its time.
    after = pylsl.local_clock()
    assert before - 0.05 <= times[0] + offset_s and times[-1] + offset_s <= after + 0.05
    assert "sent 300 samples" in replay.ends().stderr
    assert inlet.pull_sample(timeout=0.1) == (None, None)


@pytest.mark.parametrize(("frames", "count"), [(1, 30), (101, 303)])
def test_a_faster_loop_is_evenly_spaced_over_its_seam(posetape, name, frames, count):
    _, _, expected = simulated(posetape, "--duration", frames / 60)
    replay = posetape.start("replay", "run.ptape", "--name", name, "--wait", "--loop", "--speed", 4)
    inlet = open_inlet(name)
    values, times = pull(inlet, count)
    assert inlet.info().nominal_srate() == 240
    assert values.tobytes() == np.tile(expected, (count // frames, 1)).tobytes()
    assert np.allclose(np.diff(times), 1 / 240, rtol=0, atol=1e-9)
    replay.interrupt()


def test_start_and_end_choose_the_frames(posetape, name):
    _, _, expected = simulated(posetape, "--duration", 100)
    replay = posetape.start("replay", "run.ptape", "--name", name, "--wait", "--start", 80, "--end", 80.5)
    assert pull(open_inlet(name), 30)[0].tobytes() == expected[4800:4830].tobytes()
    assert "sent 30 samples" in replay.ends().stderr
    assert "no sample lies between" in posetape.run("replay", "run.ptape", "--start", 200, code=2).stderr


def test_an_irregular_file_keeps_its_spacing_and_skips_a_long_pause(posetape, tmp_path, name):
    times = [0, 0.01, 0.05, 0.07, 0.1, 500, 500.04]
    (tmp_path / "uneven.csv").write_text("\n".join(["time,x,y,z", *(f"{time},0,0,0" for time in times)]))
    replay = posetape.start("replay", "uneven.csv", "--from", "stream", "--name", name, "--wait")
    inlet = open_inlet(name)
    intervals = np.diff(pull(inlet, 7)[1])
    assert np.allclose(np.delete(intervals, 4), [0.01, 0.04, 0.02, 0.03, 0.04], atol=1e-8)
    assert 0 < intervals[4] < 0.1
    assert "at frame 5 time jumps 499.900 s forwards" in replay.ends().stderr


def test_the_source_id_follows_the_content_and_the_structure(posetape, name):
    ids = []
    for objects, rate in [(3, 60), (3, 60), (4, 60), (3, 30)]:
        posetape.run("simulate", "--seed", 7, "-n", objects, "-r", rate, "--duration", 1, "-o", "run.csv", "--force")
        ids.append(source_id(posetape, name, "replay", "run.csv"))
    # The same header, and one value of one sample changed.
    table = (posetape.folder / "run.csv").read_text()
    (posetape.folder / "run.csv").write_text(table.removesuffix("1\n") + "2\n")
    ids.append(source_id(posetape, name, "replay", "run.csv"))
    assert table.endswith(",1\n") and ids[0] == ids[1] and len(set(ids)) == 4


def test_endless_streams_of_one_structure_and_different_motion_have_different_source_ids(posetape, name):
    ids = [source_id(posetape, name, "emit", "pile", "-n", 2, "--seed", seed) for seed in (1, 1, 2)]
    assert ids[0] == ids[1] != ids[2]


def test_a_receiver_picks_a_restarted_replay_up_again(posetape, name):
    _, _, expected = simulated(posetape, "--duration", 0.5)
    inlet = None
    for _ in range(2):
        replay = posetape.start("replay", "run.ptape", "--name", name, "--wait")
        inlet = inlet or open_inlet(name)
        assert pull(inlet, 30)[0].tobytes() == expected.tobytes()
        replay.ends()


def test_a_second_copy_warns_that_its_source_id_is_live(posetape, name):
    assert "already live" not in posetape.run("emit", "--seed", 1, "--name", name, "--duration", 0.1).stderr
    posetape.start("emit", "--seed", 1, "--name", name)
    open_inlet(name)
    posetape.start("emit", "--seed", 1, "--name", name).says("already live")


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs SIGSTOP")
@pytest.mark.parametrize("fate", ["SIGSTOP", "SIGKILL"])
def test_a_frozen_or_vanished_receiver_disturbs_nobody_else(posetape, name, fate):
    # Far more than the sockets can hold for the one that does not read.
    _, _, expected = simulated(posetape, "-n", 500, "--duration", 4, "--rate", 250)
    replay = posetape.start("replay", "run.ptape", "--name", name, "--wait", "--loop")
    script = (
        "import pylsl, sys, time; inlet = pylsl.StreamInlet(pylsl.resolve_byprop('name', sys.argv[1])[0]);"
        "inlet.pull_sample(); print('receiving', file=sys.stderr); time.sleep(600)"
    )
    inlet = open_inlet(name, max_buflen=20)
    inlet.open_stream()
    other = posetape.spawn(sys.executable, "-c", script, name)
    other.says("receiving")
    other.process.send_signal(getattr(signal, fate))
    assert pull(inlet, 2000)[0].tobytes() == np.tile(expected, (2, 1)).tobytes()
    replay.interrupt()


def test_emit_sends_what_simulate_writes(posetape, name):
    xml, _, expected = simulated(posetape, "-n", 12, "-r", 30, "--duration", 1)
    emit = posetape.start("emit", "-n", 12, "-r", 30, "--seed", 7, "--name", name, "--duration", 1, "--wait")
    inlet = open_inlet(name)
    assert (inlet.info().nominal_srate(), desc_of(inlet.info().as_xml())) == (30, desc_of(xml))
    assert pull(inlet, 30)[0].tobytes() == expected.tobytes()
    emit.ends()


def test_emit_takes_the_reference_s_command_line_and_prints_its_seed(posetape, name):
    emit = posetape.start("emit", 8, "--name", name, "--type", "Other", "--rate", 90)
    info = open_inlet(name).info()
    assert (info.channel_count(), info.type(), info.nominal_srate()) == (80, "Other", 90)
    assert "--seed " in emit.interrupt().stderr


def test_a_name_with_quotes_and_markup_stays_text(posetape, name):
    name += """ it's <b>&"x" or '1'='1"""
    emit = posetape.start("emit", "--name", name)
    (found,) = posetape.json("streams", "--name", name, "--json", "--timeout", 30)
    assert found["name"] == name
    assert name in [info.name() for info in pylsl.resolve_streams(2)]
    emit.interrupt()
