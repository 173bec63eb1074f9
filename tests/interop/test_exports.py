"""evo, the MCAP reader and pyxdf read what `convert` writes, and `convert` reads what evo writes."""

import csv
import json

import jsonschema
import numpy as np
import pyxdf
from evo.tools import file_interface
from harness import ROOT
from mcap.reader import make_reader

CASES = ROOT / "tests" / "convert" / "cases"
LOG = CASES / "print-string.log"
NAMES = ["BP_Guard_C_0", "BP_Target_C_1"]
EXPECTED = np.loadtxt(CASES / "print-string.expected.csv", delimiter=",", skiprows=1)


def in_ros(index):
    """An object's expected positions and quaternions with x forward, y left and z up."""
    right, up, forward, x, y, z, w = EXPECTED[:, 1 + 10 * index : 8 + 10 * index].T
    return np.column_stack([forward, -right, up]), np.column_stack([-z, x, -y, w])


def assert_same_turns(found, expected):
    np.testing.assert_allclose(np.abs(np.sum(found * expected, axis=1)), 1, atol=1e-6)


def test_evo_reads_our_tum_and_we_read_evos(posetape, tmp_path):
    posetape.run("convert", LOG, "ours.tum", "--only", NAMES[1])
    trajectory = file_interface.read_tum_trajectory_file(tmp_path / "ours.tum")
    assert trajectory.check()[0]
    positions, rotations = in_ros(1)
    np.testing.assert_allclose(trajectory.timestamps, EXPECTED[:, 0])
    np.testing.assert_allclose(trajectory.positions_xyz, positions, atol=1e-4)
    assert_same_turns(np.roll(trajectory.orientations_quat_wxyz, -1, axis=1), rotations)

    file_interface.write_tum_trajectory_file(tmp_path / "evos.txt", trajectory)
    back = posetape.run("convert", "evos.txt", "-", "--from", "ros").stdout
    rows = np.array(list(csv.reader(back.splitlines()))[1:], dtype=float)
    np.testing.assert_allclose(rows[:, 1:4], EXPECTED[:, 11:14], atol=1e-4)
    assert_same_turns(rows[:, 4:8], EXPECTED[:, 14:18])


def test_the_mcap_reader_finds_frame_transforms_that_fit_their_schema(posetape, tmp_path):
    posetape.run("convert", LOG, "run.mcap")
    with (tmp_path / "run.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert reader.get_summary().statistics.message_count == len(EXPECTED)
        records = list(reader.iter_messages())
    schema, channel, _ = records[0]
    assert (schema.name, schema.encoding) == ("foxglove.FrameTransforms", "jsonschema")
    assert (channel.topic, channel.message_encoding) == ("/tf", "json")
    assert [message.log_time for *_, message in records] == [round(time * 1e9) for time in EXPECTED[:, 0]]
    messages = [json.loads(message.data) for *_, message in records]
    fits = jsonschema.Draft7Validator(json.loads(schema.data)).is_valid
    assert all(map(fits, messages)) and not fits({"transforms": [{"child_frame_id": "only"}]})
    for index, name in enumerate(NAMES):
        transforms = [message["transforms"][index] for message in messages]
        assert {(item["parent_frame_id"], item["child_frame_id"]) for item in transforms} == {("world", name)}
        assert transforms[1]["timestamp"] == {"sec": 0, "nsec": 17_000_000}
        positions, rotations = in_ros(index)
        np.testing.assert_allclose(
            [[item["translation"][k] for k in "xyz"] for item in transforms], positions, atol=1e-4
        )
        assert_same_turns(np.array([[item["rotation"][k] for k in "xyzw"] for item in transforms]), rotations)


def test_pyxdf_reads_a_converted_log(posetape, tmp_path):
    posetape.run("convert", LOG, "run.xdf")
    (stream,), _ = pyxdf.load_xdf(tmp_path / "run.xdf", dejitter_timestamps=False)
    objects = stream["info"]["desc"][0]["objects"][0]["object"]
    assert [item["name"][0] for item in objects] == NAMES
    assert stream["info"]["source_id"][0]
    np.testing.assert_allclose(stream["time_stamps"], EXPECTED[:, 0], atol=1e-9)
    np.testing.assert_allclose(stream["time_series"][:, :3], EXPECTED[:, 1:4], atol=1e-4)
