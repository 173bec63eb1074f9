"""`python -m posetape.ros2`: a simulated robot on ROS 2's topics. It needs the extra `[ros2]`, and no ROS."""

import argparse
import signal
import sys
from collections.abc import Sequence
from typing import NamedTuple

from . import _native
from ._errors import PosetapeError
from ._options import Setup, unsigned

try:
    from cyclonedds.core import DDSException

    from ._dds import Endpoint, Transport
except ModuleNotFoundError as missing:
    if __name__ != "__main__":
        raise
    print(
        f'error: {missing}\n  help: install posetape\'s extra [ros2]: pip install "cyclonedds>=11,<12"', file=sys.stderr
    )
    sys.exit(2)


class _Settings(NamedTuple):
    robot: str | None
    output: str | None
    force: bool
    speed: float
    wait: bool


class _Console(Transport):
    """It says what goes on, and stops the match at a signal."""

    is_stopped = False

    def open(self, published: Sequence[Endpoint], subscribed: Sequence[Endpoint]) -> None:
        super().open(published, subscribed)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(self, "is_stopped", True))
        sent, heard = (", ".join(sorted({name for name, *_ in side})) for side in (published, subscribed))
        print(f"Publishing {sent}\nListening to {heard} in ROS domain {self.domain_id}", file=sys.stderr, flush=True)

    def warn(self, text: str) -> None:
        print(f"warning: {text}", file=sys.stderr, flush=True)

    def should_stop(self) -> bool:
        return self.is_stopped


def _change(text: str) -> tuple[str, str]:
    path, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("expected PATH=VALUE, as in gravity=1.62")
    return path.strip(), value.strip()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m posetape.ros2",
        description="Run a match in real time, with one robot on ROS 2's topics, and print its digest.",
        epilog="It obeys ROS_DOMAIN_ID, ROS_LOCALHOST_ONLY, ROS_AUTOMATIC_DISCOVERY_RANGE and ROS_STATIC_PEERS.",
    )
    add = parser.add_argument
    add("scenario", help="a built-in scenario's name, or a JSON file")
    add("--robot", metavar="NAME", help="the robot that ROS drives (default: the first)")
    add("--seed", metavar="N", type=int, help="the seed of everything random")
    add("--duration", metavar="S", type=float, help="how long to run (default: the scenario's)")
    add("--set", metavar="PATH=VALUE", type=_change, action="append", default=[], help="change a value of the scenario")
    add("--speed", metavar="X", type=float, default=1.0, help="run at this many times real time")
    add("--wait", action="store_true", help="start the clock at the first command")
    add("-o", "--output", metavar="FILE", help="record the match")
    add("--force", action="store_true", help="replace the output if it exists")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command line, and returns its exit status."""
    given = _parser().parse_args(arguments)
    try:
        seed = None if given.seed is None else unsigned(given.seed)
        setup = Setup(given.scenario, seed, given.duration, None, None, given.set)
        settings = _Settings(given.robot, given.output, given.force, given.speed, given.wait)
        console = _Console()
        scores, digest = _native.ros2(setup, settings, console)
        console.flush()
    except (PosetapeError, ValueError, DDSException) as error:
        print(f"error: {'DDS: ' * isinstance(error, DDSException)}{error}", file=sys.stderr)
        return 2
    print(f"Scores: {scores}", file=sys.stderr)
    print(digest)
    return 0


if __name__ == "__main__":
    sys.exit(main())
