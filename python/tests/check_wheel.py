"""Uses an installed wheel as a new user would: `python python/tests/check_wheel.py`. It needs only that wheel."""

import os
import signal
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import posetape

COMMAND = Path(sysconfig.get_path("scripts")) / "posetape"


def says(*arguments, status=0):
    done = subprocess.run([COMMAND, *arguments], capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done
    return done.stdout.strip()


def check():
    digest = says("simulate", "--seed", "7", "--duration", "2", "-o", "run.ptape")
    assert posetape.load("run.ptape").digest == posetape.simulate(seed=7, duration_s=2).digest == digest
    says("simulate", "-o", "run.ptape", status=2)
    says("--help")

    replay = subprocess.Popen(
        [COMMAND, "replay", "run.ptape", "--loop", "--name", "WheelCheck"],
        stderr=subprocess.PIPE,
        text=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    try:
        report = posetape.validate(name="WheelCheck", duration_s=1, timeout_s=60)
        assert report.ok and report.samples > 0, str(report)
        replay.send_signal(getattr(signal, "CTRL_BREAK_EVENT", signal.SIGINT))
        said = replay.communicate(timeout=60)[1]
    finally:
        replay.kill()
    assert replay.returncode == 0 and "sent " in said and "Traceback" not in said, (replay.returncode, said)

    os.environ["PATH"] = ""
    with posetape.Match("eurobot", seed=7) as robot:
        robot.send("drive", left=0.3, right=0.3)
        robot.step(1.0)
        assert robot.readings["odometry"]["x"] > 0.1


if __name__ == "__main__":
    os.environ.pop("POSETAPE", None)
    os.environ["LSLAPICFG"] = str(Path(__file__).resolve().parents[2] / "tests" / "interop" / "loopback.cfg")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.chdir(folder)
        check()
        os.chdir(sys.prefix)
    print("The wheel works.")
