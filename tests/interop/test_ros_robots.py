"""A robot on ROS 2's topics: in a bag that rosbags reads, and live, against rclpy over Fast DDS."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, is_isolated
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

STORE = get_typestore(Stores.ROS2_JAZZY)
RCLPY = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "rclpy"
BRIDGE = [sys.executable, "-m", "posetape.ros2"]
SPEED, TURN_RATE, WIDTH, RADIUS = 0.2, 0.5, 0.4, 0.05
TYPES = {
    "/clock": "rosgraph_msgs/Clock",
    "/ground_truth": "geometry_msgs/PoseStamped",
    "/imu": "sensor_msgs/Imu",
    "/joint_states": "sensor_msgs/JointState",
    "/odom": "nav_msgs/Odometry",
    "/scan": "sensor_msgs/LaserScan",
    "/tf": "tf2_msgs/TFMessage",
    "/tf_static": "tf2_msgs/TFMessage",
}
needs_dds = pytest.mark.skipif(
    not (is_isolated() and importlib.util.find_spec("cyclonedds")),
    reason="it needs cyclonedds, and a network that has only loopback",
)
needs_rclpy = pytest.mark.skipif(
    not list(RCLPY.glob("lib/*/site-packages/rclpy")), reason="rclpy is installed only for Python 3.11 on x86-64 Linux"
)


def write_scenario(folder, drive=None, others=()):
    """A robot at (1, 2) that faces along y, and a wall at y = 4. Its script drives an arc."""
    side = TURN_RATE * WIDTH / 2
    devices = [
        {"name": "drive", "wheel_radius": RADIUS, **(drive or {"type": "differential", "width": WIDTH, "rate_hz": 60})},
        {"name": "odometry", "type": "odometry"},
        {"name": "imu", "type": "imu", "latency_s": 0.049},
        {"name": "top-lidar", "type": "lidar", "position": [0.1, 0, 0.3], "beams": 36, "range": 3, "rate_hz": 10},
        {"name": "lift", "type": "arm", "joint": "slide", "position": [0, 0, 0.25], "size": [0.02] * 3, "max": 0.2},
        {"name": "tip", "type": "imu", "on": "lift", "position": [0, 0.03, 0]},
    ]
    lines = [f"drive left:f={SPEED - side} right:f={SPEED + side}", "lift position:f=0.1"]
    rover = {
        "name": "rover",
        "position": [1, 2, 0],
        "rotation_deg": [0, 0, 90],
        "shapes": [{"type": "cylinder", "radius": 0.15, "height": 0.2, "position": [0, 0, 0.1]}],
        "mass": 5,
        "devices": devices,
    }
    if not drive:
        rover["script"] = {"steps": [{"type": "send", "packet": line} for line in lines]}
    wall = {"name": "wall", "position": [0, 4.05, 0.5], "shapes": [{"type": "box", "size": [40, 0.1, 1]}]}
    scenario = {"frame": "ros", "ground": {}, "objects": [rover, wall, *others]}
    (folder / "rover.json").write_text(json.dumps(scenario))


def read_bag(path):
    """Each topic's messages, by the definitions in the bag, which must be ROS's own."""
    topics = defaultdict(list)
    with AnyReader([path]) as reader:
        assert len({own.topic for own in reader.connections}) == len(reader.connections)
        for own in reader.connections:
            assert reader.typestore.hash_rihs01(own.msgtype) == STORE.hash_rihs01(own.msgtype)
        for connection, _, data in reader.messages():
            topics[connection.topic].append(reader.deserialize(data, connection.msgtype))
    return topics


def xyz(vector):
    return np.array([vector.x, vector.y, vector.z])


def yaw(quaternion):
    return Rotation.from_quat([*xyz(quaternion), quaternion.w]).as_rotvec()[2]


def seconds(message):
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9


def placements(messages):
    """The last of each child frame."""
    return {own.child_frame_id: own for message in messages for own in message.transforms}


def bag_of(posetape, *options):
    posetape.run("simulate", "rover.json", "--duration", 2, "-o", "run.ptape")
    done = posetape.run("convert", "run.ptape", "run.mcap", "--format", "ros2", *options)
    return read_bag(posetape.folder / "run.mcap"), done.stdout + done.stderr


def test_a_bag_has_a_match_s_readings_on_the_usual_topics(posetape, tmp_path):
    write_scenario(tmp_path)
    topics, said = bag_of(posetape)
    assert {name: messages[0].__msgtype__.replace("/msg", "") for name, messages in topics.items()} == {
        **TYPES,
        "/tip/imu": "sensor_msgs/Imu",
    }
    assert "robot messages that have no ROS topic" in said

    # An arc of radius v / ω, which the odometry sees from the start and the truth from the world.
    odom, truth = topics["/odom"][-1], topics["/ground_truth"][-1]
    for message, start, heading in [(odom, [0, 0, 0], 0), (truth, [1, 2, 0], np.pi / 2)]:
        pose, angle = getattr(message.pose, "pose", message.pose), TURN_RATE * seconds(message)
        arc = SPEED / TURN_RATE * np.array([np.sin(angle), 1 - np.cos(angle), 0])
        np.testing.assert_allclose(
            xyz(pose.position), start + Rotation.from_rotvec([0, 0, heading]).apply(arc), atol=0.01
        )
        assert yaw(pose.orientation) == pytest.approx(heading + angle, abs=0.02)
    assert (odom.header.frame_id, odom.child_frame_id, truth.header.frame_id) == ("odom", "base_link", "world")
    speeds = [*xyz(odom.twist.twist.linear), *xyz(odom.twist.twist.angular)]
    np.testing.assert_allclose(speeds, [SPEED, 0, 0, 0, 0, TURN_RATE], atol=1e-3)

    frames = placements(topics["/tf"] + topics["/tf_static"])
    for child, parent, position in [
        ("base_link", "odom", xyz(odom.pose.pose.position)),
        ("top_lidar_link", "base_link", [0.1, 0, 0.3]),
        ("imu_link", "base_link", [0, 0, 0]),
        ("tip_link", "base_link", [0.1, 0.03, 0.25]),
        ("rover", "world", xyz(truth.pose.position)),
    ]:
        assert frames[child].header.frame_id == parent
        np.testing.assert_allclose(xyz(frames[child].transform.translation), position, atol=0.005)

    scan = topics["/scan"][0]
    angles = np.linspace(scan.angle_min, scan.angle_max, len(scan.ranges))
    assert (scan.header.frame_id, scan.range_max, len(topics["/scan"])) == ("top_lidar_link", 3, 21)
    np.testing.assert_allclose(np.diff(angles), scan.angle_increment, atol=1e-5)
    np.testing.assert_allclose(scan.ranges, np.where(np.cos(angles) > 1.9 / 3, 1.9 / np.cos(angles), np.inf), atol=1e-3)

    imu = topics["/imu"][-1]
    np.testing.assert_allclose(xyz(imu.linear_acceleration), [0, SPEED * TURN_RATE, 9.81], atol=0.02)
    np.testing.assert_allclose(xyz(imu.angular_velocity), [0, 0, TURN_RATE], atol=0.01)
    assert (imu.header.frame_id, imu.orientation_covariance[0]) == ("imu_link", -1)
    # A stamp is when the reading was taken, however late it came.
    np.testing.assert_allclose([seconds(own) for own in topics["/imu"][:3]], [0, 1 / 60, 2 / 60], atol=1e-6)

    wheels = topics["/joint_states"][-1]
    rates = (SPEED + np.array([-1, 1]) * TURN_RATE * WIDTH / 2) / RADIUS
    assert wheels.name == ["drive_left", "drive_right"]
    np.testing.assert_allclose([wheels.velocity, wheels.position], [rates, 2 * rates], rtol=0.01)

    with (tmp_path / "run.mcap").open("rb") as file:
        channels = make_reader(file).get_summary().channels.values()
    assert [own.topic for own in channels if "durability: 1" in own.metadata["offered_qos_profiles"]] == ["/tf_static"]


def test_a_bag_of_a_match_reads_back_as_its_objects_or_as_one_topic(posetape, tmp_path):
    write_scenario(tmp_path)
    topics, _ = bag_of(posetape)

    def table(*args):
        done = posetape.run("convert", *args, "-", "--to", "ros")
        assert "warning" not in done.stderr
        return np.loadtxt(done.stdout.splitlines()[1:], delimiter=",")

    np.testing.assert_allclose(table("run.mcap"), table("run.ptape"), atol=1e-6)
    odometry = [xyz(own.pose.pose.position) for own in topics["/odom"]]
    np.testing.assert_allclose(table("run.mcap", "--stream", "/odom")[:, 1:4], odometry, atol=1e-6)


def test_a_second_robot_has_topics_and_frames_of_its_own(posetape, tmp_path):
    # Its axle is 0.1 m ahead of its origin, and it turns on the spot.
    devices = [{"name": "drive", "type": "differential", "width": 0.2, "position": [0.1, 0, 0]}]
    other = {
        "name": "2nd",
        "shapes": [{"type": "box", "size": [0.1, 0.1, 0.1], "position": [0, 0, 0.05]}],
        "mass": 1,
        "devices": [*devices, {"name": "odometry", "type": "odometry"}],
        "script": {"steps": [{"type": "send", "packet": "drive left:f=-0.1 right:f=0.1"}]},
    }
    write_scenario(tmp_path, others=[other])
    topics, _ = bag_of(posetape)
    odom = topics["/n2nd/odom"][-1]
    assert (odom.header.frame_id, odom.child_frame_id) == ("n2nd/odom", "n2nd/base_link")
    expected = [0.1 * (1 - np.cos(2)), -0.1 * np.sin(2), 0]
    np.testing.assert_allclose(xyz(odom.pose.pose.position), expected, atol=0.005)
    np.testing.assert_allclose(xyz(topics["/n2nd/ground_truth"][-1].pose.position), expected, atol=0.005)


def test_the_scans_of_a_cut_match_are_not_given_a_range_by_guess(posetape, tmp_path):
    write_scenario(tmp_path)
    topics, said = bag_of(posetape, "--start", 1)
    assert "/scan" not in topics and "top-lidar are left out" in said and len(topics["/odom"]) > 50


@needs_dds
@needs_rclpy
@pytest.mark.parametrize(
    ("command", "drive", "settings"),
    [
        ("Twist", {"type": "differential", "width": WIDTH}, {}),
        (
            "TwistStamped",
            {"type": "tracks", "width": WIDTH, "length": 0.5},
            {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"},
        ),
        ("Twist", {"type": "omni", "radius": 0.1}, {"ROS_LOCALHOST_ONLY": "1"}),
    ],
)
def test_rclpy_drives_the_robot_and_hears_what_its_recording_holds(posetape, tmp_path, command, drive, settings):
    write_scenario(tmp_path, drive)
    environment = {**os.environ, "ROS_DOMAIN_ID": str(1 + os.getpid() % 100), **settings}
    bridge = posetape.spawn(*BRIDGE, "rover.json", "--duration", 600, "--wait", "-o", "run.ptape", env=environment)
    bridge.says("Listening to /cmd_vel")
    # The wheels of tf2_msgs do not exist.
    topics = [f"{name}={kind}" for name, kind in TYPES.items() if "tf2" not in kind]
    node = Path(__file__).with_name("ros_node.py")
    heard = json.loads(posetape.spawn(RCLPY / "bin/python", node, command, *topics, env=environment).ends().stdout)
    bridge.interrupt()
    assert bridge.stderr.count("/posetape/command is ignored") == 1 and "height" in bridge.stderr
    assert bridge.stdout.strip() == posetape.json("info", "run.ptape", "--json")["digest"]
    posetape.run("verify", "run.ptape")

    twist = heard["/odom"][-1]["twist"]["twist"]
    assert (twist["linear"]["x"], twist["angular"]["z"]) == pytest.approx((SPEED, TURN_RATE), abs=0.005)
    assert heard["/imu"][-1]["angular_velocity"]["z"] == pytest.approx(TURN_RATE, abs=0.02)
    posetape.run("convert", "run.ptape", "run.mcap", "--format", "ros2")
    stored = read_bag(tmp_path / "run.mcap")

    def plain(value):
        if hasattr(value, "__msgtype__"):
            return {field: plain(getattr(value, field)) for field, _ in STORE.fielddefs[value.__msgtype__][1]}
        return value.tolist() if hasattr(value, "tolist") else value

    for name, messages in heard.items():
        assert set(map(json.dumps, messages)) <= {json.dumps(plain(own)) for own in stored[name]}, name


@needs_dds
def test_a_match_that_nobody_drives_ends_by_itself_with_the_motion_of_an_idle_robot(posetape):
    options = ["eurobot", "--seed", 3, "--duration", 1]
    bridge = posetape.spawn(*BRIDGE, *options, "--speed", 20, "-o", "ros.ptape").ends()
    assert f"Publishing {', '.join(TYPES)}\n" in bridge.stderr
    posetape.run("verify", "ros.ptape")
    assert bridge.stdout == posetape.run("simulate", *options, "--set", "objects.blue.script=null").stdout


LATE_SUBSCRIBER = """
import sys, time
from cyclonedds.domain import DomainParticipant
from cyclonedds.idl import make_idl_struct, types
from cyclonedds.qos import Policy, Qos
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

def struct(name, **fields):
    return make_idl_struct(name.split("/")[1], name.replace("/", "::msg::dds_::") + "_", fields)

Time = struct("builtin_interfaces/Time", sec=types.int32, nanosec=types.uint32)
Vector = struct("geometry_msgs/Vector3", **dict.fromkeys("xyz", types.float64))
Quaternion = struct("geometry_msgs/Quaternion", **dict.fromkeys("xyzw", types.float64))
Stamped = struct(
    "geometry_msgs/TransformStamped",
    header=struct("std_msgs/Header", stamp=Time, frame_id=str),
    child_frame_id=str,
    transform=struct("geometry_msgs/Transform", translation=Vector, rotation=Quaternion),
)
Message = struct("tf2_msgs/TFMessage", transforms=types.sequence[Stamped])
participant = DomainParticipant(int(sys.argv[1]))
for name, durability in [("tf", Policy.Durability.Volatile), ("tf_static", Policy.Durability.TransientLocal)]:
    qos = Qos(Policy.Reliability.Reliable(0), durability)
    reader = DataReader(participant, Topic(participant, "rt/" + name, Message), qos)
    while not (samples := reader.take()):
        time.sleep(0.01)
    print(*(f"{own.header.frame_id}>{own.child_frame_id}" for own in samples[0].transforms))
"""


@needs_dds
def test_a_late_subscriber_gets_the_whole_tree(posetape):
    domain = str(1 + os.getpid() % 100)
    bridge = posetape.spawn(*BRIDGE, "eurobot", "--robot", "yellow", env={**os.environ, "ROS_DOMAIN_ID": domain})
    bridge.says("Listening to")
    said = posetape.spawn(sys.executable, "-c", LATE_SUBSCRIBER, domain).ends().stdout
    assert said.splitlines() == ["odom>base_link", "base_link>lidar_link base_link>imu_link"]
    bridge.interrupt()


# In a network of its own, with a card whose other end goes nowhere. It prints how many packets the card sent.
COUNT_PACKETS = """
ip link set lo up && ip link add card type veth peer name other || exit 9
echo 1 > /proc/sys/net/ipv6/conf/all/disable_ipv6
ip address add 192.0.2.1/24 dev card && ip link set card up && ip link set other up && ip route add default dev card
"$@" > /dev/null && grep card: /proc/net/dev
"""


@needs_dds
@pytest.mark.parametrize(
    "settings", [{}, {"ROS_LOCALHOST_ONLY": "1"}, {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}], ids=str
)
def test_ros_s_settings_keep_it_on_localhost(posetape, settings):
    unshare = ["unshare", "--net", "sh", "-c", COUNT_PACKETS, "sh"]
    if not shutil.which("ip") or subprocess.run([*unshare, "true"], capture_output=True, check=False).returncode:
        pytest.skip("it needs to make a network card")
    plain = {name: value for name, value in os.environ.items() if not re.match("ROS_|CYCLONEDDS_", name)}
    counts = posetape.spawn(*unshare, *BRIDGE, "eurobot", "--duration", 0.3, env=plain | settings).ends().stdout
    assert (int(counts.split(":")[1].split()[9]) == 0) == bool(settings)


@needs_dds
@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        ("eurobot --robot red", {}, "blue, yellow"),
        ("wander", {}, "robot"),
        ("eurobot --speed 0", {}, "--speed"),
        ("eurobot -o mine.ptape", {}, "--force"),
        ("eurobot", {"ROS_DOMAIN_ID": "233"}, "from 0 to 232"),
        ("eurobot", {"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF"}, "no node could find"),
    ],
)
def test_the_bridge_refuses_before_it_joins_the_domain(posetape, tmp_path, arguments, settings, cause):
    (tmp_path / "mine.ptape").write_text("mine")
    said = posetape.spawn(*BRIDGE, *arguments.split(), env=os.environ | settings).ends(2).stderr
    assert said.startswith("error: ") and cause in said and (tmp_path / "mine.ptape").read_text() == "mine"
