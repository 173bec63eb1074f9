"""The `posetape` command, which is inside the extension module."""

import signal
import sys

from . import _native


def main() -> None:
    """Runs the command line, and ends the process."""
    # The command handles Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _native.main(sys.argv[1:])


if __name__ == "__main__":
    main()
