"""`replay` of an engine log, finished or still being written, received by pylsl."""

import numpy as np
import pylsl
from harness import ROOT, wait_until
from peers import open_inlet, pull

CASES = ROOT / "tests" / "convert" / "cases"


def play(log, frames, *actors):
    """Appends frames in which each actor is as many metres forward as the frame's number."""
    with log.open("a", newline="\r\n") as file:
        for frame in frames:
            for actor in actors:
                prefix = f"[2025.03.14-09.26.53:{frame * 20:03}][{frame:3}]LogBlueprintUserMessages:"
                file.write(f"{prefix} [{actor}] X={frame * 100} Y=0 Z=0 P=0 Y=90 R=0\n")


def test_a_finished_log_replays_as_it_is(posetape, name):
    expected = np.loadtxt(CASES / "print-string.expected.csv", delimiter=",", skiprows=1)
    replay = posetape.start("replay", CASES / "print-string.log", "--name", name, "--wait")
    values, times = pull(open_inlet(name), len(expected))
    np.testing.assert_allclose(values[:, :3], expected[:, 1:4], atol=1e-4)
    np.testing.assert_allclose(times - times[0], expected[:, 0], atol=1e-6)
    replay.ends()


def test_a_growing_log_is_streamed_and_a_new_object_reopens_the_stream(posetape, name):
    log = posetape.folder / "Game.log"
    play(log, [1], "BP_Enemy_C_0")
    replay = posetape.start("replay", "--follow", log, "--name", name, "--wait")
    inlet = open_inlet(name, recover=False)
    first = inlet.info()
    assert (first.channel_count(), first.nominal_srate()) == (10, 0)
    assert pull(inlet, 1)[0][0, 2] == 1
    play(log, range(2, 12), "BP_Enemy_C_0")
    values, times = pull(inlet, 10)
    assert values[:, 2].tolist() == list(range(2, 12))
    np.testing.assert_allclose(values[0, 3:7], [0, 0.7071, 0, 0.7071], atol=1e-4)
    assert np.all(np.diff(times) > 0) and times[-1] <= pylsl.local_clock()

    play(log, [12], "BP_Enemy_C_0", "BP_Target_C_0")
    wider = f"name='{name}' and channel_count=20"
    (second,) = wait_until(lambda: pylsl.resolve_bypred(wider, timeout=1), "the stream with two objects")
    assert second.source_id() != first.source_id()
    assert pull(pylsl.StreamInlet(second), 1)[0][0, [2, 12]].tolist() == [12, 12]
    replay.interrupt()


def test_declared_objects_are_held_at_a_rate_across_a_restart_of_the_game(posetape, name):
    log = posetape.folder / "Game.log"
    replay = posetape.start("replay", "--follow", log, "--name", name, "--objects", "A_1,B_1", "--rate", 50)
    inlet = open_inlet(name)
    assert (inlet.info().channel_count(), inlet.info().nominal_srate()) == (20, 50)
    play(log, [7], "B_1")
    assert pull(inlet, 20)[0][:, [2, 12]].tolist() == [[0, 7]] * 20
    log.rename(log.with_name("Game-backup.log"))
    play(log, [3], "A_1")
    wait_until(lambda: pull(inlet, 5)[0][-1, [2, 12]].tolist() == [3, 7], "the restarted game's pose")
    replay.interrupt()
