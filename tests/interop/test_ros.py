"""`convert` reads the bags that rosbags and evo write, and they read what `--format ros2` writes."""

import re
import shlex
import sys

import numpy as np
import pytest
from evo.core.trajectory import PoseTrajectory3D
from evo.tools import file_interface
from mcap.reader import make_reader
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

STORE = get_typestore(Stores.ROS2_JAZZY)
# Long after 0, and small enough for exact nanoseconds.
START_S = 1e6
UNTURNED = Rotation.identity()


def make(kind, *fields):
    return STORE.types[kind.replace("/", "/msg/")](*fields)


def header(time_s, frame):
    return make("std_msgs/Header", make("builtin_interfaces/Time", *divmod(round(time_s * 1e9), 10**9)), frame)


def tf(time_s, parent, child, position, rotation=UNTURNED):
    parts = make("geometry_msgs/Vector3", *position), make("geometry_msgs/Quaternion", *rotation.as_quat())
    stamped = header(time_s, parent), child, make("geometry_msgs/Transform", *parts)
    return make("tf2_msgs/TFMessage", [make("geometry_msgs/TransformStamped", *stamped)])


def pose(position, rotation=UNTURNED):
    parts = make("geometry_msgs/Point", *position), make("geometry_msgs/Quaternion", *rotation.as_quat())
    return make("geometry_msgs/Pose", *parts)


def odometry(time_s, position, rotation):
    still = make("geometry_msgs/Twist", *[make("geometry_msgs/Vector3", 9, 9, 9)] * 2)
    place = make("geometry_msgs/PoseWithCovariance", pose(position, rotation), np.ones(36))
    speed = make("geometry_msgs/TwistWithCovariance", still, np.ones(36))
    return make("nav_msgs/Odometry", header(time_s, "odom"), "base_link", place, speed)


def write_bag(folder, messages, little_endian=True):
    """Writes each (topic, message), received 10 ms after the one before, from 5 s on."""
    connections = {}
    with Writer(folder, version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        for index, (topic, message) in enumerate(messages):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=STORE)
            data = STORE.serialize_cdr(message, message.__msgtype__, little_endian=little_endian)
            writer.write(connections[topic], 5 * 10**9 + index * 10**7, data)


def read(posetape, *args):
    """The times, each object's positions and rotations in the frame ros, and what the command said."""
    done = posetape.run("convert", *args, "-", "--to", "ros")
    titles, *rows = done.stdout.splitlines()
    table = np.loadtxt(rows, delimiter=",", ndmin=2)
    names = [title.split("_PosX")[0] for title in titles.split(",")[1::10]]
    blocks = np.split(table[:, 1:], len(names), axis=1)
    objects = {
        name: (block[:, :3], Rotation.from_quat(block[:, 3:7])) for name, block in zip(names, blocks, strict=True)
    }
    return table[:, 0], objects, done.stderr


def assert_poses(found, positions, rotations):
    np.testing.assert_allclose(found[0], positions, atol=1e-4)
    assert (found[1].inv() * rotations).magnitude().max() < 1e-5


def turn(axis, angles):
    return Rotation.from_rotvec(np.multiply.outer(angles, np.eye(3)[axis]))


@pytest.mark.parametrize("little_endian", [True, False])
def test_a_tree_is_composed_at_every_stamp_with_its_static_transforms(posetape, tmp_path, little_endian):
    # Each link moves evenly, so interpolation is exact. The localiser is slow, and stamps a second ahead.
    sent = [(at_s - 1, tf(at_s, "/map", "odom", [0, at_s - 100, 0], turn(2, at_s / 4))) for at_s in range(100, 113)]
    for at_s in 100 + np.arange(601) / 50:
        sent.append((at_s, tf(at_s, "odom", "robot/base", [at_s - 100, 0, 0], turn(1, at_s))))
    messages = [("/tf", message) for _, message in sorted(sent, key=lambda pair: pair[0])]
    messages[7], messages[8] = messages[8], messages[7]
    messages.append(("/tf_static", tf(0, "robot/base", "laser", [0.1, 0.2, 0.3], turn(0, 1.0))))
    write_bag(tmp_path / "bag", messages, little_endian)

    times, objects, said = read(posetape, "bag")
    np.testing.assert_allclose(times, 100 + np.arange(601) / 50)
    assert list(objects) == ["odom", "robot_base", "laser"] and 'world     "map"' in said and "warning" not in said
    odom, base = turn(2, times / 4), turn(2, times / 4) * turn(1, times)
    base_at = np.outer(times - 100, [0, 1, 0]) + odom.apply(np.outer(times - 100, [1, 0, 0]))
    assert_poses(objects["robot_base"], base_at, base)
    assert_poses(objects["laser"], base_at + base.apply([0.1, 0.2, 0.3]), base * turn(0, 1.0))


def test_a_frame_may_change_its_parent_and_a_silent_one_keeps_its_pose(posetape, tmp_path):
    links = [(1, "world", "hand", 10), (1, "world", "cup", 3), (2, "world", "hand", 20), (3, "hand", "cup", 1)]
    links += [(3, "world", "hand", 30), (3, "elsewhere", "ball", 7)]
    write_bag(tmp_path / "bag", [("/tf", tf(*link, [x, 0, 0])) for *link, x in links])
    _, objects, _ = read(posetape, "bag", "--only", "hand,cup")
    assert objects["cup"][0][:, 0].tolist() == [3, 3, 31]


def test_poses_that_nothing_links_are_refused_with_the_option_for_each_tree(posetape, tmp_path):
    links = [("map", "robot", 5), ("robot", "arm/tip", 2), ("camera", "tag", 1)]
    write_bag(tmp_path / "bag", [("/tf", tf(at_s, *link, [x, 0, 0])) for at_s in (1, 2) for *link, x in links])
    refusal = posetape.run("info", "bag", code=2).stderr
    assert 'nothing links the frames "map", "camera"' in refusal
    trees = [read(posetape, "bag", *option.split())[1] for option in re.findall(r"--only \S+(?=  )", refusal)]
    found = [{name: poses[0][0, 0] for name, poses in tree.items()} for tree in trees]
    assert found == [{"robot": 5, "arm_tip": 7}, {"tag": 1}]
    assert "arm_tip" in posetape.run(*shlex.split(refusal.partition("try: posetape")[2])).stdout


def drive(steps):
    """A base at 8 Hz, whose x is the step."""
    return [("/tf", tf(START_S + step / 8, "odom", "base", [step, 0, 0])) for step in steps]


def with_quaternion(message, x, y, z, w):
    message.transforms[0].transform.rotation = make("geometry_msgs/Quaternion", x, y, z, w)
    return message


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        (tf(START_S + 0.4, "base", "base", [0, 0, 0]), "its own parent"),
        (tf(START_S + 0.4, "", "base", [0, 0, 0]), "no name"),
        (tf(START_S + 3 / 8, "odom", "base", [99, 0, 0]), "the stamp of an earlier pose"),
    ],
)
def test_a_transform_that_tf2_would_ignore_is_left_out_and_counted(posetape, tmp_path, wrong, cause):
    write_bag(tmp_path / "bag", [*drive(range(4)), ("/tf", wrong), *drive(range(3, 8))])
    times, objects, said = read(posetape, "bag")
    assert (times - START_S).tolist() == [step / 8 for step in range(8)]
    assert objects["base"][0][:, 0].tolist() == list(range(8))
    assert "left out 1 pose on /tf" in said and cause in said


def x_of(posetape, *args):
    """Each object's x in each frame, or None where it is missing."""
    titles, *rows = (line.split(",") for line in posetape.run("convert", *args, "-", "--to", "ros").stdout.splitlines())
    columns = [(index, title.split("_PosX")[0]) for index, title in enumerate(titles) if "_PosX" in title]
    return {name: [float(row[index]) if row[index] != "NaN" else None for row in rows] for index, name in columns}


@pytest.mark.parametrize(("x", "quaternion"), [(np.nan, [0, 0, 0, 1]), (0, [0, 0, 0, 0]), (0, [0, 0, 1.57, 1])])
def test_a_lost_pose_is_missing_with_all_that_hangs_from_it(posetape, tmp_path, x, quaternion):
    lost = ("/tf", with_quaternion(tf(START_S + 2 / 8, "odom", "base", [x, 0, 0]), *quaternion))
    tip = ("/tf_static", tf(0, "base", "tip", [10, 0, 0]))
    write_bag(tmp_path / "bag", [tip, *drive([0, 1]), lost, *drive([3])])
    assert x_of(posetape, "bag") == {"base": [0, 1, None, 3], "tip": [10, 11, None, 13]}


def test_a_pose_is_missing_while_a_frame_above_it_is_not_known(posetape, tmp_path):
    # The localiser starts late, stalls, and stops early. Its mean interval is 26 / 11 steps.
    steps = [*range(2, 8), *range(23, 29)]
    localiser = [("/tf", tf(START_S + step / 8, "map", "odom", [100, 0, 0])) for step in steps]
    write_bag(tmp_path / "bag", localiser + drive(range(42)))
    known = [*range(2, 8), *range(23, 38)]
    assert x_of(posetape, "bag")["base"] == [100 + step if step in known else None for step in range(42)]


def test_positions_without_rotations_are_read_by_the_option_that_the_refusal_names(posetape, tmp_path):
    write_bag(tmp_path / "bag", [(topic, with_quaternion(message, 0, 0, 0, 0)) for topic, message in drive(range(3))])
    assert "--keep-invalid" in posetape.run("info", "bag", code=2).stderr
    assert read(posetape, "bag", "--keep-invalid")[1]["base"][0][:, 0].tolist() == [0, 1, 2]


def test_a_stamp_of_zero_does_not_stretch_the_bag(posetape, tmp_path):
    laser = ("/tf", tf(0, "base", "laser", [0.5, 0, 0]))
    unstamped = ("/tf", tf(0, "odom", "base", [99, 0, 0]))
    write_bag(tmp_path / "bag", [unstamped, *(message for step in drive(range(8)) for message in (step, laser))])
    times, objects, said = read(posetape, "bag")
    assert (times - START_S).tolist() == [step / 8 for step in range(8)] and "1 pose on /tf with the stamp 0" in said
    assert objects["laser"][0][:, 0].tolist() == [step + 0.5 for step in range(8)]


def test_a_static_transform_changes_when_its_message_arrives(posetape, tmp_path):
    first, second = (("/tf_static", tf(0, "base", "tool", [0, 0, z])) for z in (1, 2))
    write_bag(tmp_path / "bag", [*drive([0]), first, *drive([1, 2]), second, *drive([3, 4])])
    _, objects, said = read(posetape, "bag")
    assert objects["tool"][0][:, 2].tolist() == [1, 1, 1, 2, 2] and "warning" not in said


def write_split(path, poses, received_late_s=0):
    """Each pose is a time and an x."""
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        writer = McapWriter(file)
        writer.start("ros2")
        channel = writer.register_channel(
            "/tf", "cdr", writer.register_schema("tf2_msgs/msg/TFMessage", "ros2msg", b"")
        )
        for time_s, x in poses:
            data = bytes(STORE.serialize_cdr(tf(time_s, "map", "base", [x, 0, 0]), "tf2_msgs/msg/TFMessage"))
            writer.add_message(channel, round((time_s + received_late_s) * 1e9), data, 0)
        writer.finish()


def test_a_bag_is_the_files_that_its_metadata_lists_and_they_may_overlap(posetape, tmp_path):
    bag = tmp_path / "bag"
    poses = [(10 + step / 100, step) for step in range(900)]
    write_split(bag / "z first.mcap", poses[:600:2])
    write_split(bag / "a.mcap", sorted({*poses[1::2], *poses[300:]}))
    write_split(bag / "stray.mcap", [(50, -1)])
    listing = "rosbag2_bagfile_information:\n  relative_file_paths:\n    - bag/z first.mcap\n    - 'a.mcap'\n"
    (bag / "metadata.yaml").write_text(listing)
    assert read(posetape, "bag")[1]["base"][0][:, 0].tolist() == list(range(900))

    write_split(bag / "a.mcap", [(time_s, -x) for time_s, x in poses])
    assert "two files give different poses at 10.020 s" in posetape.run("info", "bag", code=2).stderr
    # The stamps start again, while the bag's own clock goes on.
    write_split(bag / "a.mcap", poses[1::2], received_late_s=60)
    assert "go back" in posetape.run("info", "bag", code=2).stderr
    (bag / "a.mcap").unlink()
    assert "a.mcap" in posetape.run("info", "bag", code=2).stderr


def test_the_metadata_that_rosbags_writes_is_followed(posetape, tmp_path):
    write_bag(tmp_path / "bag", drive(range(3)))
    write_split(tmp_path / "bag" / "copy.mcap", [(START_S + 9, -1)])
    assert read(posetape, "bag")[1]["base"][0][:, 0].tolist() == [0, 1, 2]


def test_stream_chooses_among_topics_of_poses(posetape, tmp_path):
    messages = [("/chatter", make("std_msgs/String", "hello"))]
    for time_s in [1, 2, 3]:
        messages.append(("/odom", odometry(time_s, [time_s, 0, 0], turn(2, time_s))))
        for body, y in [("a", 1), ("b", 2)]:
            stamped = make("geometry_msgs/PoseStamped", header(time_s, "world"), pose([0, y * time_s, 0]))
            messages.append((f"/mocap/{body}", stamped))
    write_bag(tmp_path / "bag", messages)
    refusal = posetape.run("info", "bag", code=2).stderr
    assert "/odom: nav_msgs/msg/Odometry, 3 messages" in refusal and "--stream" in refusal and "chatter" not in refusal
    times, objects, _ = read(posetape, "bag/bag.mcap", "--stream", "odom")
    assert_poses(objects["base_link"], np.outer(times, [1, 0, 0]), turn(2, np.array([1.0, 2, 3])))
    _, objects, _ = read(posetape, "bag", "--stream", "/mocap/*")
    assert {name: found[0][2, 1] for name, found in objects.items()} == {"mocap_a": 3, "mocap_b": 6}


@pytest.mark.parametrize(("stamps", "cause"), [([0, 0, 0], "stay at 0"), ([50, 51, 1], "go back")])
def test_unusable_stamps_are_refused_with_the_option_that_reads_the_bag(posetape, tmp_path, stamps, cause):
    write_bag(tmp_path / "bag", [("/tf", tf(time_s, "map", "base", [x, 0, 0])) for x, time_s in enumerate(stamps)])
    refusal = posetape.run("info", "bag", code=2).stderr
    assert cause in refusal and "--timestamps synchronized" in refusal
    times, objects, _ = read(posetape, "bag", "--timestamps", "synchronized")
    assert (times.tolist(), objects["base"][0][:, 0].tolist()) == ([5, 5.01, 5.02], [0, 1, 2])


def test_a_loop_of_frames_and_a_bag_without_poses_are_refused(posetape, tmp_path):
    write_bag(tmp_path / "loop", [("/tf", tf(1, *link, [0, 0, 0])) for link in ["ab", "bc", "ca"]])
    assert "its own ancestor" in posetape.run("info", "loop", code=2).stderr
    write_bag(tmp_path / "talk", [("/chatter", make("std_msgs/String", "hello"))])
    assert "/chatter (std_msgs/msg/String)" in posetape.run("info", "talk", code=2).stderr


def test_the_files_of_a_split_bag_are_one_stream_in_any_compression(posetape, tmp_path):
    (tmp_path / "bag").mkdir()
    (tmp_path / "bag" / "metadata.yaml").touch()
    for part in range(12):
        with (tmp_path / "bag" / f"bag_{part}.mcap").open("wb") as file:
            writer = McapWriter(file, compression=list(CompressionType)[part % 3])
            writer.start("ros2")
            schema = writer.register_schema("tf2_msgs/msg/TFMessage", "ros2msg", b"")
            messages = [("/tf_static", tf(0, "base", "tip", [0, 0, 1]))] * (part == 0)
            for topic, message in [*messages, ("/tf", tf(10 + 2 * part, "map", "base", [part, 0, 0]))]:
                channel = writer.register_channel(topic, "cdr", schema)
                writer.add_message(channel, 0, bytes(STORE.serialize_cdr(message, message.__msgtype__)), 0)
            writer.finish()
    _, objects, _ = read(posetape, "bag")
    assert objects["tip"][0].tolist() == [[part, 0, 1] for part in range(12)]
    assert "12 samples" in posetape.run("validate", "bag").stdout


def test_we_read_the_bag_that_evo_writes(posetape, tmp_path):
    positions, rotations = np.arange(15.0).reshape(5, 3), Rotation.random(5, random_state=1)
    trajectory = PoseTrajectory3D(positions, np.roll(rotations.as_quat(), 1, axis=1), 1.7e9 + np.arange(5) / 4)
    with Writer(tmp_path / "bag", version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        file_interface.write_bag_trajectory(writer, trajectory, "/estimate", "map")
    times, objects, _ = read(posetape, "bag")
    assert np.array_equal(times, trajectory.timestamps)
    assert_poses(objects["estimate"], positions, rotations)


@pytest.fixture
def simulated(posetape):
    """The times and objects of a simulation, which run.mcap holds for ROS 2."""
    posetape.run("simulate", "--seed", 7, "-n", 3, "--duration", 2, "-o", "run.ptape")
    posetape.run("convert", "run.ptape", "run.mcap", "--format", "ros2")
    return read(posetape, "run.ptape")[:2]


def test_rosbags_reads_our_bag_by_the_schema_in_it(tmp_path, simulated):
    times, objects = simulated
    with (tmp_path / "run.mcap").open("rb") as file:
        assert make_reader(file).get_header().profile == "ros2"
    with AnyReader([tmp_path / "run.mcap"]) as reader:
        [connection] = reader.connections
        assert (connection.topic, connection.msgtype) == ("/tf", "tf2_msgs/msg/TFMessage")
        assert reader.typestore.hash_rihs01(connection.msgtype) == STORE.hash_rihs01(connection.msgtype)
        messages = [reader.deserialize(data, connection.msgtype) for *_, data in reader.messages()]
    for object_index, (name, expected) in enumerate(objects.items()):
        stamped = [message.transforms[object_index] for message in messages]
        assert {(item.header.frame_id, item.child_frame_id) for item in stamped} == {("world", name)}
        stamps = np.array([item.header.stamp.sec + item.header.stamp.nanosec / 1e9 for item in stamped])
        # To tf2, the time 0 means the latest.
        assert stamps.min() > 0 and np.abs(stamps - times).max() <= 1e-9
        positions = [[getattr(item.transform.translation, axis) for axis in "xyz"] for item in stamped]
        quaternions = [[getattr(item.transform.rotation, axis) for axis in "xyzw"] for item in stamped]
        assert_poses(expected, positions, Rotation.from_quat(quaternions))


@pytest.mark.parametrize("options", [[], ["--format", "ros2"]])
def test_every_chunk_has_the_message_index_that_rosbag2_reads_by(posetape, tmp_path, options):
    posetape.run("simulate", "eurobot", "--duration", 6, "-o", "run.ptape")
    posetape.run("convert", "run.ptape", "run.mcap", *options)
    with (tmp_path / "run.mcap").open("rb") as file:
        chunks = make_reader(file).get_summary().chunk_indexes
    assert len(chunks) > 1 and all(chunk.message_index_length and chunk.message_index_offsets for chunk in chunks)


def test_evo_reads_our_bag(tmp_path, simulated, monkeypatch):
    # Where Debian's python3-tf2 is; last, so that it hides none of our own packages.
    monkeypatch.setattr("sys.path", [*sys.path, "/usr/lib/python3/dist-packages"])
    pytest.importorskip("tf2_py", reason="evo reads /tf with the tf2 of ROS, which PyPI lacks")
    times, objects = simulated
    name, (positions, rotations) = next(iter(objects.items()))
    with Reader(tmp_path / "run.mcap") as reader:
        trajectory = file_interface.read_bag_trajectory(reader, f"/tf:world.{name}")
    frames = np.round(trajectory.timestamps * 60).astype(int)
    assert frames.tolist() == list(range(0, len(times), 6))
    found = trajectory.positions_xyz, Rotation.from_quat(np.roll(trajectory.orientations_quat_wxyz, -1, axis=1))
    assert_poses(found, positions[frames], rotations[frames])
