"""A Python environment with the peers in it, and a network of its own: for the tests and the benchmarks."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
ENVIRONMENT = TARGET / "python"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# Raises loopback as `ip link set lo up` would, since a fresh machine may not have `ip`.
RAISE_LOOPBACK = """
import fcntl, os, socket, struct, sys
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
os.execvp(sys.argv[1], sys.argv[1:])
"""


def run(*command, **options):
    if subprocess.run([str(part) for part in command], cwd=ROOT, check=False, **options).returncode != 0:
        sys.exit("FAILED: " + " ".join(str(part) for part in command if part != RAISE_LOOPBACK))


def install(*lists):
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *(f"-r{path}" for path in lists))


def install_rclpy():
    """In an environment of its own, since its wheels make every start of Python start again."""
    folder = TARGET / "rclpy"
    if sys.platform == "linux":
        if not folder.exists():
            venv.create(folder, with_pip=True)
        pip = [folder / "bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        run(*pip, "-r", ROOT / "tests" / "requirements" / "apart" / "rclpy.txt")


def install_package(profile):
    """Builds the wheel of python/ with this Cargo profile, and installs it as a user would."""
    settings = {
        "PATH": f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}",
        "MATURIN_PEP517_ARGS": f"--profile {profile}",
    }
    options = ["--quiet", "--disable-pip-version-check", "--no-build-isolation", "--no-deps", "--force-reinstall"]
    run(PYTHON, "-m", "pip", "install", *options, "./python", env={**os.environ, **settings})


def isolation():
    """What to put before a command to give it a network of its own; nothing where that is not allowed."""
    for unshare in (["unshare", "--net"], ["unshare", "--net", "--map-root-user"]):
        prefix = [*unshare, sys.executable, "-c", RAISE_LOOPBACK]
        try:
            subprocess.run([*prefix, "true"], check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            continue
        return prefix
    print("No network namespace here: LSL is kept on loopback by its settings.", flush=True)
    return []
