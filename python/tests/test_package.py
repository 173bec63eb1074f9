"""The wheel itself: its command, its types, and what it needs."""

import inspect
import os
import re
import shutil
import signal
import sys
import threading
import time
from pathlib import Path

import pytest
from harness import ROOT

import posetape
from posetape._options import ReadOptions

PACKAGE = Path(posetape.__file__).parent


def test_the_wheel_does_the_main_job(shell):
    assert (
        shell.spawn(sys.executable, ROOT / "python" / "tests" / "check_wheel.py").ends().stdout == "The wheel works.\n"
    )


def test_the_link_client_needs_neither_the_extension_nor_numpy(shell, tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "posetape", ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    program = (
        "import posetape\nwith posetape.Match(duration_s=0.1) as robot: robot.step(1)\n"
        "print(posetape.__file__, robot.digest)"
    )
    (tmp_path / "bare.py").write_text(program.replace("Match(", f"Match({str(ROOT / 'examples' / 'park.json')!r}, "))
    said = shell.spawn(sys.executable, "-S", "bare.py").ends().stdout
    assert said.startswith(str(tmp_path)) and re.search("[0-9a-f]{32}", said)


def test_everything_public_is_typed_and_has_a_docstring():
    assert (PACKAGE / "py.typed").exists() and (PACKAGE / "_native.pyi").exists()
    for name in posetape.__all__:
        item = getattr(posetape, name)
        members = vars(item).items() if inspect.isclass(item) else []
        public = [member for key, member in members if not key.startswith("_")]
        own = [member for member in public if isinstance(member, property) or inspect.isfunction(member)]
        assert all(each.__doc__ for each in [item, *own]), name


def test_each_reading_option_of_the_command_is_a_keyword(shell):
    section = shell.run("info", "--help").stdout.partition("Reading a file:")[2]
    flags = re.findall(r"^ +(?:-\w, )?--([a-z-]+)", section, re.MULTILINE)
    assert {flag.replace("-", "_") for flag in flags} ^ set(ReadOptions.__annotations__) == {"from", "from_frame"}


def test_other_threads_run_during_a_long_call():
    started, turns = threading.Event(), 0
    thread = threading.Thread(target=lambda: (started.set(), posetape.simulate(objects=200, duration_s=20)))
    thread.start()
    started.wait()
    while thread.is_alive():
        turns += 1
        time.sleep(0.0005)
    # With the GIL held there would be one turn before the call and one after.
    assert turns > 10


@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGINT, and reads a FIFO")
@pytest.mark.parametrize(
    "call",
    [
        "posetape.simulate('calibration', duration_s=80000, rate=1)",
        "posetape.load('never.log')",
        "posetape.validate('never.log')",
        "posetape.validate(name='absent', timeout_s=1000)",
        "posetape.record(name='absent', timeout_s=1000)",
        "posetape.emit(wait=True).wait()",
        "posetape.emit(paused=True).seek(80000)",
    ],
)
def test_a_long_call_answers_ctrl_c(shell, tmp_path, call):
    os.mkfifo(tmp_path / "never.log")
    program = f"import posetape, sys\nposetape.load, posetape.emit\nprint('ready', file=sys.stderr)\n{call}"
    running = shell.spawn(
        sys.executable, "-c", program, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    running.says("ready")
    time.sleep(0.3)
    assert running.interrupt(-signal.SIGINT).stderr.rstrip().endswith("KeyboardInterrupt")
