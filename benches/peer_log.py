"""A plain script for one shape of Unreal log: LOG to rows of time and float32 stream values in OUT."""

import re
import struct
import sys
from math import cos, radians, sin

LINE = re.compile(
    r"\[[\d.]+-(\d+)\.(\d+)\.(\d+):(\d+)\]\[ *(\d+)\]\w+: \[(\w+)\] Translation: X=(\S+) Y=(\S+) Z=(\S+) "
    r"Rotation: P=(\S+) Y=(\S+) R=(\S+) Scale: X=(\S+) Y=(\S+) Z=(\S+)"
)


def convert(log_path: str, out_path: str) -> int:
    """Returns the number of poses."""
    poses: dict[str, bytes] = {}
    count, frame, time = 0, "", b""
    with open(log_path, encoding="utf-8-sig") as log, open(out_path, "wb") as out:
        for line in log:
            if not (match := LINE.match(line)):
                continue
            hours, minutes, seconds, ms, number, name, *values = match.groups()
            if number != frame:
                out.write(time + b"".join(poses.values()))
                frame = number
                time = struct.pack("<d", int(hours) * 3600 + int(minutes) * 60 + int(seconds) + int(ms) / 1000)
            x, y, z, pitch, yaw, roll, scale_x, scale_y, scale_z = map(float, values)
            pitch, yaw, roll = radians(pitch) / 2, radians(yaw) / 2, radians(roll) / 2
            sp, cp, sy, cy, sr, cr = sin(pitch), cos(pitch), sin(yaw), cos(yaw), sin(roll), cos(roll)
            qx, qy = cr * sp * sy - sr * cp * cy, -cr * sp * cy - sr * cp * sy
            qz, qw = cr * cp * sy - sr * sp * cy, cr * cp * cy + sr * sp * sy
            poses[name] = struct.pack("<10f", y / 100, z / 100, x / 100, qy, qz, qx, qw, scale_y, scale_z, scale_x)
            count += 1
        out.write(time + b"".join(poses.values()))
    return count


if __name__ == "__main__":
    print(convert(*sys.argv[1:]))
