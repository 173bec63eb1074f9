"""Runs every test: `python3 tests/run.py [pytest arguments]`. It needs only Rust and Python.

It installs the Python peers and our own wheel into target/, and then runs the Rust tests and the
tests against those peers, in a network namespace that has only loopback where it may make one.
With `--install` it only installs the peers.
"""

import os
import sys

from environment import PYTHON, ROOT, TARGET, install, install_package, install_rclpy, isolation, run

BINARY = TARGET / "debug" / ("posetape.exe" if os.name == "nt" else "posetape")


def main():
    install(*sorted((ROOT / "tests" / "requirements").glob("*.txt")))
    install_rclpy()
    if sys.argv[1:] == ["--install"]:
        return
    run("cargo", "test", "--locked", "--no-run")
    install_package("dev")
    isolated = isolation()
    if len(sys.argv) == 1:
        run(*isolated, "cargo", "test", "--locked", "--offline", "--no-fail-fast")
    run(*isolated, PYTHON, "-m", "pytest", *sys.argv[1:], env={"POSETAPE": str(BINARY), **os.environ})
    print("All tests passed.")


if __name__ == "__main__":
    main()
