"""`trials --program`, with the example programs and with some that fail."""

import json
import re
import shutil
import sys

import pytest
from harness import ROOT, has_ended, wait_until

EXAMPLES = ROOT / "examples"
ROBOT = f'"{sys.executable}" "{EXAMPLES / "robot.py"}"'
UNRELIABLE = """
import os, subprocess, sys, time
import posetape

seed = int(os.environ["POSETAPE_SEED"])
with posetape.connect() as robot:
    robot.step(ticks=12)
    if seed == 1:
        raise RuntimeError("flat battery")
    if seed == 2:
        helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
        with open("pids", "w") as pids:
            print(os.getpid(), helper.pid, file=pids)
        time.sleep(300)
    robot.send("drive", left=0.1, right=0.1)
    robot.step(100)
"""


def trials(shell, program, *options, scenario=EXAMPLES / "park.json"):
    ran = shell.run("trials", scenario, "--program", program, *options)
    return [json.loads(line) for line in ran.stdout.splitlines()], ran.stderr


def wait_until_ended(pids):
    assert len(pids) == 2
    wait_until(lambda: all(map(has_ended, pids)), "the program and its child to end")


def test_the_python_example_parks_whatever_the_number_of_jobs(shell):
    lines, _ = trials(shell, ROBOT, "--seeds", "0..3", "--jobs", 1)
    # The wall is 1 m to 2.2 m ahead, at 10 points a metre; a touch would cost 20.
    assert all(9 < line["score"] < 22 for line in lines) and len({line["score"] for line in lines}) == 3
    assert trials(shell, ROBOT, "--seeds", "0..3", "--jobs", 3)[0] == lines


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("cc"), reason="it needs a POSIX C compiler")
def test_the_c_example_plays_the_very_same_matches(shell):
    shell.spawn("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-o", "robot", EXAMPLES / "robot.c").ends()
    in_c, in_python = (trials(shell, program, "--seeds", "0..2")[0] for program in ["./robot", ROBOT])
    for field in ["programs", "arguments"]:
        assert [line.pop(field) for line in in_c] != [line.pop(field) for line in in_python]
    assert in_c == in_python


def test_results_that_do_not_name_their_program_are_resumed_only_if_this_one_repeats_them(shell, tmp_path):
    [line], _ = trials(shell, ROBOT, "--seeds", "0..1")
    del line["programs"]
    (tmp_path / "out.jsonl").write_text(json.dumps(line) + "\n")
    resume = ["trials", EXAMPLES / "park.json", "--seeds", "0..2", "-o", "out.jsonl", "--resume", "--program"]
    assert re.search("seed 0 fails .* with this --program", shell.run(*resume, "exit 1", code=2).stderr)
    assert "2 trials" in shell.run(*resume, ROBOT).stderr


def test_a_crash_or_a_hang_fails_that_trial_only(shell, tmp_path):
    (tmp_path / "robot.py").write_text(UNRELIABLE)
    program = f'"{sys.executable}" robot.py'
    lines, said = trials(shell, program, "--seeds", "0..4", "--link-timeout", 3, "--keep", "kept")
    assert [line["score"] for line in lines] == [pytest.approx(3.9, abs=0.1), None, None, pytest.approx(3.9, abs=0.1)]
    assert re.search(r"at tick 12 .* closed the connection; .* ended with exit \w+: 1", lines[1]["error"])
    assert "sent no step for 3 s" in lines[2]["error"]
    assert "| RuntimeError: flat battery" in said and "4 trials, 2 failed (seed 1, seed 2)" in said
    assert "Traceback" in (tmp_path / "kept" / "seed-1.log").read_text()
    shell.run("verify", "kept/seed-1.ptape")
    wait_until_ended((tmp_path / "pids").read_text().split())


def test_ctrl_c_ends_the_programs_and_blames_none_of_them(shell, tmp_path):
    (tmp_path / "robot.py").write_text(UNRELIABLE)
    program = f'"{sys.executable}" robot.py'
    running = shell.start("trials", EXAMPLES / "park.json", "--seeds", "2..3", "--program", program, "-o", "out")
    pids = wait_until(lambda: (tmp_path / "pids").exists() and (tmp_path / "pids").read_text().split(), "the hang")
    running.interrupt(130)
    wait_until_ended(pids)
    assert (tmp_path / "out").read_text() == ""


def test_two_programs_play_each_other(shell, tmp_path):
    (tmp_path / "go.py").write_text(
        "import sys, posetape\nrobot = posetape.connect()\n"
        "robot.send('drive', left=float(sys.argv[1]), right=float(sys.argv[1]))\nrobot.step(9)"
    )
    slow, fast = (f'"{sys.executable}" go.py {speed}' for speed in (0.1, 0.3))
    options = ["--robot", "yellow", "--robot", "blue", "--program", slow, "--seeds", "0..1"]
    [line], _ = trials(shell, fast, *options, scenario=ROOT / "tests" / "link" / "cases" / "duel.json")
    assert line["scores"] == pytest.approx({"blue": 1, "yellow": 3}, abs=0.05)
    assert line["score"] == line["scores"]["yellow"]


def test_learning_improves_the_score_on_seeds_that_it_never_saw(shell):
    said = shell.spawn(sys.executable, EXAMPLES / "learn.py").ends().stdout
    wins, gain, error = map(float, re.search(r"better on (\d+) of 20 seeds, by (\S+) .*error (\S+)\)", said).groups())
    assert wins >= 18 and gain > max(2, 5 * error), said
