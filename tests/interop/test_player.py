"""A replay that is driven by lines or by keys, as a pylsl inlet sees it."""

import os
import subprocess
import sys

import numpy as np
import pytest
from harness import BINARY, PATIENCE_S, wait_until
from peers import open_inlet, pull


@pytest.fixture
def replay(posetape, name, tmp_path):
    """Starts a paused replay of 20 s at 10 Hz, in which X is the frame's number. Returns it with its inlet."""
    (tmp_path / "count.csv").write_text("time,x,y,z\n" + "".join(f"{frame / 10},{frame},0,0\n" for frame in range(200)))

    def start(*args, **pipes):
        command = [BINARY, "replay", "count.csv", "--from", "stream", "--name", name, "--paused", "--wait", *args]
        process = posetape.enter_context(subprocess.Popen(command, cwd=tmp_path, **pipes))
        posetape.callback(process.kill)
        inlet = open_inlet(name)
        inlet.open_stream()
        return process, inlet

    return start


@pytest.mark.parametrize("streams", [[], ["--all-streams"]])
def test_lines_step_seek_and_resume_and_timestamps_never_go_back(replay, streams):
    process, inlet = replay("--control", *streams, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    stamps = []

    def frames(lines, count):
        process.stdin.write(lines.encode() + b"\r\n")
        process.stdin.flush()
        values, times = pull(inlet, count)
        stamps.extend(times)
        return values[:, 0].tolist()

    assert inlet.pull_sample(0.5) == (None, None)
    assert frames("step", 1) == [0]
    assert frames("step 3", 3) == [1, 2, 3]
    assert frames("seek 12.3\nstep", 1) == [123]
    assert frames("rewind\nseek 0.5\nstep 2", 2) == [5, 6]
    assert frames("back", 1) == [5]
    assert inlet.pull_sample(0.5) == (None, None)
    assert frames("seek 19\nspeed 5\nresume", 10) == list(range(190, 200))
    assert np.all(np.diff(stamps) > 0)
    assert np.allclose(np.diff(stamps[-10:]), 0.02, atol=1e-5)
    assert process.wait(PATIENCE_S) == 0
    assert b'line 5: "rewind": expected pause' in process.stderr.read()


@pytest.mark.parametrize("lines", [b"resume\nquit\n", b""])
def test_quit_ends_it_and_so_does_the_end_of_the_lines_while_paused(replay, lines):
    process, _inlet = replay("--control", "--loop", stdin=subprocess.PIPE)
    process.communicate(lines, PATIENCE_S)
    assert process.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs a pseudo-terminal that outlives its session")
def test_keys_drive_it_and_the_terminal_is_left_as_it_was(replay):
    import fcntl
    import termios

    ours, theirs = os.openpty()
    before = termios.tcgetattr(theirs)

    def own_terminal():
        os.setsid()
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    process, inlet = replay(stdin=theirs, stderr=theirs, preexec_fn=own_terminal, env={**os.environ, "TERM": "dumb"})
    wait_until(lambda: termios.tcgetattr(theirs) != before, "single keys")
    for key, frame in [(b"\x1b[C", 0), (b"\x1b[C", 1), (b"\x1b[A", 51), (b"\x1b[D", 50), (b" ", 51)]:
        os.write(ours, key)
        assert pull(inlet, 1)[0][0, 0] == frame
    os.write(ours, b"q")
    assert process.wait(PATIENCE_S) == 0
    assert termios.tcgetattr(ours) == before
