"""`posetape.load` and pyxdf agree on the XDF project's example files."""

from pathlib import Path

import numpy as np
import pytest
import pyxdf

import posetape

PUBLIC = Path(__file__).resolve().parents[3] / "shared" / "public"


@pytest.mark.parametrize("clock", [None, "original"])
@pytest.mark.parametrize("file", ["minimal.xdf", "empty_streams.xdf", "clock_resets.xdf"])
def test_every_stream_has_the_values_and_times_that_pyxdf_reads(file, clock):
    streams, _ = pyxdf.load_xdf(PUBLIC / file, synchronize_clocks=clock is None, dejitter_timestamps=False)
    with pytest.raises(posetape.AmbiguousError):
        posetape.load(PUBLIC / file)
    for chosen in streams:
        recording = posetape.load(PUBLIC / file, stream=chosen["info"]["name"][0], timestamps=clock)
        ours = {recording.name: recording, **recording.streams}
        assert len(ours) == len(streams)
        for stream in streams:
            own = ours[stream["info"]["name"][0]]
            assert np.array_equal(own.data, np.array(stream["time_series"]).reshape(own.data.shape))
            np.testing.assert_allclose(own.times, stream["time_stamps"], rtol=0, atol=1e-7)


def test_pieces_across_a_clock_reset_hold_every_sample():
    file = PUBLIC / "clock_resets.xdf"
    for clock in (None, "original"):
        whole = posetape.load(file, stream="BioSemi", timestamps=clock)
        pieces = list(posetape.pieces(file, 20, stream="BioSemi", timestamps=clock))
        assert len(pieces) > 10 and np.array_equal(np.concatenate([piece.data for piece in pieces]), whole.data)
        assert sorted(marker for piece in pieces for marker in piece.markers) == whole.markers != []
