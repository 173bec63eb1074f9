"""What a test or a reward needs: true poses during a match, and a recording's readings."""

import json
import math
import pickle

import numpy as np
import pytest

import posetape
from posetape import _native
from posetape._local import LocalMatch
from posetape._options import Setup


@pytest.fixture
def scenario(tmp_path):
    """A rover at (1, 2) that faces along y, and a can that falls from 50 m."""
    devices = [
        {"name": "drive", "type": "differential", "width": 0.2},
        {"name": "imu", "type": "imu", "rate_hz": 20},
        {"name": "lidar", "type": "lidar", "beams": 8, "range": 3, "rate_hz": 10, "position": [0, 0, 0.1]},
        {"name": "eye", "type": "camera", "width": 6, "height": 4, "depth": True, "rate_hz": 2},
        {"name": "bumper", "type": "contact"},
    ]
    body = [{"type": "cylinder", "radius": 0.1, "height": 0.2, "position": [0, 0, 0.1]}]
    objects = [
        {
            "name": "blue",
            "position": [1, 2, 0],
            "rotation_deg": [0, 0, 90],
            "shapes": body,
            "mass": 5,
            "devices": devices,
        },
        {"name": "can_0", "position": [-3, 4, 50], "shapes": body, "mass": 1},
    ]
    (tmp_path / "s.json").write_text(json.dumps({"frame": "ros", "ground": {}, "duration_s": 1, "objects": objects}))
    return "s.json"


def in_this_process(scenario):
    return LocalMatch(_native.Task(Setup(scenario, None, None, None, None, []), None, 0.1), seed=0)


@pytest.mark.parametrize("start", [lambda scenario: posetape.Match(scenario, seed=0), in_this_process])
def test_a_match_tells_any_true_pose_at_any_time_and_is_not_changed_by_it(scenario, start):
    with start(scenario) as match:
        assert match.pose("can_0") == (-3, 4, 50, 0, 0, 0, 1)
        match.send("drive", left=0.3, right=0.3)
        for time in [0.5, 1]:
            match.step(0.5)
            blue = match.pose("blue")
            assert (blue.x, blue.y, blue.theta) == pytest.approx((1, 2 + 0.3 * time, math.pi / 2), abs=0.01)
            assert match.pose("can_0").z == pytest.approx(50 - 9.81 * time**2 / 2, abs=0.05)
        assert match.is_over
        with pytest.raises(KeyError, match="blue, can_0"):
            match.pose("can")
    with start(scenario) as unasked:
        unasked.send("drive", left=0.3, right=0.3)
        unasked.step(1)
    assert (unasked.digest, unasked.pose("blue")) == (match.digest, blue)


def test_a_recording_s_readings_are_those_that_its_program_got(scenario):
    with posetape.Match(scenario, record="m.ptape") as match:
        match.send("drive", left=-0.1, right=0.1)
        match.step(1)
    recording = posetape.load("m.ptape")
    readings = recording.readings["blue"]
    for device, last in match.readings.items():
        assert list(readings[device]) == ["time", *last]
        for variable, value in last.items():
            np.testing.assert_array_equal(readings[device][variable][-1], value)
    np.testing.assert_allclose(readings["imu"]["time"], np.arange(21) / 20)
    np.testing.assert_allclose(readings["imu"]["gz"][2:], 1, atol=0.01)
    assert readings["lidar"]["ranges"].shape == (11, 8) and readings["eye"]["color"].shape == (3, 4, 6, 3)
    assert readings["bumper"]["pressed"].dtype == bool and readings["eye"]["width"].dtype.kind == "i"

    recording.shift(10)
    assert pickle.loads(pickle.dumps(recording)).readings["blue"]["imu"]["time"][0] == 10
    assert posetape.load("m.ptape", start=0.5).readings["blue"]["imu"]["time"][0] == 0.5
    assert posetape.simulate(duration_s=0.1).readings == {}
