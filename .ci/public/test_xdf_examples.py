"""posetape and pyxdf agree on the XDF project's example files."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import pyxdf

ROOT = Path(__file__).resolve().parents[2]
PUBLIC = ROOT.parent / "shared" / "public"
BINARY = Path(os.environ.get("POSETAPE", ROOT / "target" / "debug" / "posetape")).resolve()


def posetape(*args):
    return subprocess.run([BINARY, *map(str, args)], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("clock", [None, "original"])
@pytest.mark.parametrize("file", ["minimal.xdf", "empty_streams.xdf", "clock_resets.xdf"])
def test_every_stream_has_the_values_and_times_that_pyxdf_reads(tmp_path, file, clock):
    streams, _ = pyxdf.load_xdf(PUBLIC / file, synchronize_clocks=clock is None, dejitter_timestamps=False)
    listing = posetape("info", PUBLIC / file).stdout
    assert listing.count(", type ") == len(streams) > 1
    for stream in streams:
        name, times = stream["info"]["name"][0], stream["time_stamps"]
        assert name in listing
        options = ["--stream", name, *(["--timestamps", clock] if clock else [])]
        info = json.loads(posetape("info", PUBLIC / file, "--json", *options).stdout)
        assert (info["name"], info["frames"], info["complete"]) == (name, len(times), True)
        if len(times):
            assert [info["first_timestamp"], info["last_timestamp"]] == pytest.approx(times[[0, -1]], rel=0, abs=1e-7)

        done = posetape("convert", PUBLIC / file, tmp_path / "copy.xdf", "--force", *options)
        assert done.returncode == 0, done.stderr
        [copy], _ = pyxdf.load_xdf(tmp_path / "copy.xdf", synchronize_clocks=clock is None, dejitter_timestamps=False)
        assert np.array_equal(copy["time_series"], stream["time_series"])
        np.testing.assert_allclose(copy["time_stamps"], times, rtol=0, atol=1e-7)
