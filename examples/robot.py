"""Drives up to the wall of park.json, and slows down as it comes near.

posetape trials examples/park.json --seeds 0..10 --program "python3 examples/robot.py"
"""

import sys

import posetape

MARGIN_M = 0.05
GAIN = 2.0  # metres per second, for each metre left


def main() -> None:
    # Without an address, it takes the one that `posetape trials` puts in the environment.
    with posetape.connect(*sys.argv[1:]) as robot:
        while not robot.is_over:
            left_m = robot.readings["front"]["distance"] - MARGIN_M
            robot.send("drive", left=GAIN * left_m, right=GAIN * left_m)
            robot.send("approach", left_m=left_m)  # No device has this name, so it is a debug packet.
            robot.step(0.05)
        print(f"score {robot.score:.2f}, digest {robot.digest}")


if __name__ == "__main__":
    main()
