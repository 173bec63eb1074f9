"""Clocks, markers and missing poses in a recording's arrays."""

import datetime
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
import pyxdf
from harness import ROOT
from numpy.testing import assert_allclose, assert_array_equal

import posetape

CASES = ROOT / "tests" / "formats" / "cases"
THREE_CLOCKS = CASES / "sessions" / "three-clocks.ptape"


def test_every_load_is_on_the_recorders_clock():
    whole = posetape.load(THREE_CLOCKS)
    assert_allclose(
        [whole.times[0], whole.markers[0][0], whole.streams["Cap"].times[0]], [1000.705, 1001.001, 1000], atol=1e-3
    )
    assert_array_equal(posetape.load(THREE_CLOCKS, stream="Cap").times, whole.streams["Cap"].times)
    rebooted = posetape.load(CASES / "sessions" / "reboot.ptape")
    assert_allclose(rebooted.times, 1000 + rebooted.positions[:, 0, 0].astype(float), rtol=0, atol=1e-4)


def test_a_sample_of_strings_and_an_edge_of_a_trigger_are_one_marker_each():
    markers = posetape.load(CASES / "sessions" / "odd-markers.xdf").markers
    assert markers == [(1001, "stim/left"), (1001, "7"), (1002, "stim/right"), (pytest.approx(1002.4), "9")]


def test_an_edit_takes_effect_or_raises():
    own = posetape.load(THREE_CLOCKS)
    first_s, markers = own.times[0], list(own.markers)
    with pytest.raises(ValueError, match="read-only"):
        own.times[:] -= first_s
    with pytest.raises(TypeError, match="rename"):
        own.names[0] = "Top"
    own.shift(-first_s)
    own.markers.append((9.0, "added"))
    own.save("edited.xdf")
    saved = posetape.load("edited.xdf")
    assert saved.times[0] == 0 and saved.markers[-1] == (9, "added") and "Cap" in saved.streams
    assert_allclose([time for time, _ in saved.markers[:-1]], [time - first_s for time, _ in markers], atol=1e-9)
    saved.markers.clear()
    saved.save("bare.ptape")
    assert posetape.load("bare.ptape").markers == []


@pytest.mark.filterwarnings("ignore::posetape.PosetapeWarning")
def test_a_save_replaces_no_input_with_less_than_it_held(tmp_path):
    shutil.copy(CASES / "sessions" / "damaged-eeg.ptape", "damaged.ptape")
    with pytest.raises(posetape.InputError, match="this is an input"):
        posetape.load("damaged.ptape").save("damaged.ptape", force=True)
    assert (tmp_path / "damaged.ptape").read_bytes() == (CASES / "sessions" / "damaged-eeg.ptape").read_bytes()


def test_a_stream_on_another_clock_loads_alone_or_shifted():
    file = CASES / "clocks" / "no-offsets.xdf"
    with pytest.raises(posetape.InputError, match="Rig=-500"):
        posetape.load(file)
    with pytest.warns(posetape.PosetapeWarning, match="not on the recorder's clock"):
        assert posetape.load(file, stream="Rig").markers == []
    posetape.load(file, shift={"Rig": -500}).save("mended.xdf")
    [rig, _], _ = pyxdf.load_xdf("mended.xdf")
    assert_allclose(rig["time_stamps"], 1000 + rig["time_series"][:, 0].astype(float), rtol=0, atol=1e-4)


def test_dejittering_is_pyxdfs():
    file = CASES / "clocks" / "bursts.xdf"
    [rig, _], _ = pyxdf.load_xdf(file)
    assert_allclose(posetape.load(file, dejitter="Rig").times, rig["time_stamps"], rtol=0, atol=1e-7)


@pytest.mark.parametrize("extension", ["ptape", "xdf", "parquet", "csv", "jsonl"])
def test_a_masked_pose_is_missing_through_every_format(shell, extension):
    positions = np.ma.masked_array(np.arange(60).reshape(10, 2, 3) / 100)
    positions[:2, 0] = positions[4:7, 1, 2] = np.ma.masked
    own = posetape.Recording(np.arange(10) / 10, positions)
    assert_array_equal(own.valid, ~positions.mask.any(axis=2))
    own.positions += 1
    own.save(f"own.{extension}")
    back = pickle.loads(pickle.dumps(posetape.load(f"own.{extension}")))
    assert_array_equal(back.valid, own.valid)
    assert_array_equal(back.data, own.data)
    held = posetape.load(f"own.{extension}", fill="hold")
    assert held.valid.all() and (held.positions[4:7, 1] == held.positions[3, 1]).all()
    if extension in ("ptape", "xdf", "parquet"):
        assert back.digest == own.digest == held.digest and posetape.validate(f"own.{extension}").ok
    if extension == "parquet":
        assert_array_equal(pd.read_parquet("own.parquet")["Object_01_PosX"].isna(), ~own.valid[:, 1])
    if extension == "xdf":
        assert_array_equal(pyxdf.load_xdf("own.xdf")[0][0]["time_series"], held.data)


def test_a_recorded_nan_is_missing_and_keeps_its_bits():
    own = posetape.simulate(seed=1, duration_s=0.1)
    own.data.view(np.uint32)[2, 11] = 0x7FC0_1234
    own.save("own.ptape")
    back = posetape.load("own.ptape")
    assert np.argwhere(~back.valid).tolist() == [[2, 1]] and back.data.view(np.uint32)[2, 11] == 0x7FC0_1234


@pytest.mark.parametrize(
    ("times", "first_s"),
    [
        (pd.to_timedelta([0, 10], unit="ms"), 0),
        (pd.Series(pd.to_timedelta([0, 10], unit="ms")), 0),
        ([datetime.timedelta(0), datetime.timedelta(milliseconds=10)], 0),
        (np.array(["2026-01-01T00:00:00.00", "2026-01-01T00:00:00.01"], "datetime64[ns]"), 1_767_225_600),
        (pd.to_datetime(["2026-01-01 01:00:00.00+01:00", "2026-01-01 01:00:00.01+01:00"]), 1_767_225_600),
    ],
)
def test_durations_and_dates_become_seconds(times, first_s):
    assert_allclose(posetape.Recording(times, np.zeros((2, 3))).times, [first_s, first_s + 0.01], rtol=0, atol=1e-6)


def test_two_fixtures_of_a_session_share_no_stream_and_keep_what_a_late_receiver_missed(posetape_stream, pylsl):
    players = [posetape_stream(CASES / "sessions" / "same-time-markers.xdf", all_streams=True, speed=20) for _ in "ab"]
    found = [pylsl.resolve_byprop("name", name, timeout=30)[0] for player in players for name in player.names]
    assert len({info.name() for info in found}) == len({info.source_id() for info in found}) == 4
    poses = pylsl.StreamInlet(found[0])
    assert all(poses.pull_sample(timeout=30)[0] for _ in range(80))
    markers = pylsl.StreamInlet(found[1])
    assert [markers.pull_sample(timeout=30)[0] for _ in range(5)] == [["a"], ["b"], ["c"], ["b"], ["d"]]


@pytest.mark.filterwarnings("ignore::posetape.PosetapeWarning")
def test_lost_tracking_is_missing_and_what_was_assumed_is_shown():
    file = ROOT / "tests" / "convert" / "cases" / "faults" / "lost-tracking.csv"
    own = posetape.load(file, from_frame="unity")
    assert (len(own.times), own.rate, np.argwhere(~own.valid)[:, 0].tolist()) == (10, 10, [3, 4, 7])
    assert (
        "assumed lengths in m" in repr(own) and posetape.load(file, from_frame="unity", unit="m").assumed != own.assumed
    )
