"""Ten times the streams, and ten times the trials."""

import struct
from pathlib import Path

from measure import Row, measure


def chunk(tag: int, stream: int, content: bytes) -> bytes:
    return struct.pack("<BIHI", 4, len(content) + 6, tag, stream) + content


def write_session(path: Path, streams: int, seconds: int) -> None:
    """As LabRecorder interleaves it: markers for a trial in each second, and `streams` of 8 channels at 100 Hz."""

    def header(name: str, channels: int, rate_hz: int, channel_format: str) -> bytes:
        return (
            f"<info><name>{name}</name><type>{name}</type><channel_count>{channels}</channel_count>"
            f"<nominal_srate>{rate_hz}</nominal_srate><channel_format>{channel_format}</channel_format></info>"
        ).encode()

    numbers = range(2, streams + 2)
    with path.open("wb") as file:
        file.write(b"XDF:" + chunk(2, 1, header("Markers", 1, 0, "string")))
        file.writelines(chunk(2, number, header(f"S{number}", 8, 100, "float32")) for number in numbers)
        for second in range(seconds):
            marks = (struct.pack("<Bd", 8, second + at) + b"\x01\x01" + text for at, text in [(0.1, b"a"), (0.9, b"b")])
            file.write(chunk(3, 1, b"\x01\x02" + b"".join(marks)))
            samples = b"".join(struct.pack("<Bd8f", 8, second + index / 100, *[index] * 8) for index in range(100))
            for number in numbers:
                file.write(chunk(3, number, b"\x01\x64" + samples))
                file.write(chunk(4, number, struct.pack("<dd", second + 1, 0)) if second % 5 == 0 else b"")


def run(binary: Path, folder: Path) -> list[Row]:
    many, long = [(400, 5), (4000, 5)], [(1, 200), (1, 2000)]
    jobs = [
        ("info, 400 to 4,000 streams", many, ["info", "in.xdf"]),
        ("convert, 400 to 4,000 streams", many, ["convert", "in.xdf", "out.ptape", "--force"]),
        ("--between, 200 to 2,000 trials", long, ["convert", "in.xdf", "trial-{n}.xdf", "--between", "a,b", "--force"]),
    ]
    rows = []
    for work, sizes, words in jobs:
        costs = []
        for size in sizes:
            write_session(folder / "in.xdf", *size)
            costs.append(measure(binary, *words, cores=1, repeats=3, cwd=folder))
        small, large = costs
        ratio = large.cpu_s / small.cpu_s
        ours = f"{ratio:.1f} times the time ({large.cpu_s:.2f} s), {small.peak_mib:.0f} then {large.peak_mib:.0f} MiB"
        rows.append(Row(work, ours, "", "at most 12 times the time", ratio <= 12))
    return rows
