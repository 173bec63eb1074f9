"""Runs every test: `python3 tests/run.py [pytest arguments]`. It needs only Rust and Python.

It installs the Python peers into target/, builds, and then runs the Rust tests and the tests
against those peers, in a network namespace that has only loopback where it may make one.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
ENVIRONMENT = TARGET / "python"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
BINARY = TARGET / "debug" / ("posetape.exe" if os.name == "nt" else "posetape")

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


def install_peers():
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    lists = sorted((ROOT / "tests" / "requirements").glob("*.txt"))
    run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *(f"-r{path}" for path in lists))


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


def main():
    install_peers()
    run("cargo", "test", "--locked", "--no-run")
    isolated = isolation()
    if len(sys.argv) == 1:
        run(*isolated, "cargo", "test", "--locked", "--offline", "--no-fail-fast")
    run(*isolated, PYTHON, "-m", "pytest", *sys.argv[1:], env={"POSETAPE": str(BINARY), **os.environ})
    print("All tests passed.")


if __name__ == "__main__":
    main()
