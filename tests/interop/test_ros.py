"""`convert` reads the bags that rosbags and evo write, and they read what `--format ros2` writes."""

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
    _, objects, said = read(posetape, "bag")
    assert objects["cup"][0][:, 0].tolist() == [3, 3, 31]
    assert 'nothing links the frames "world", "elsewhere"' in said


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
