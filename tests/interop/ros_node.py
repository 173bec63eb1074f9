"""A node of real rclpy: it drives the bridge's robot until that has gone far enough, and prints what it heard.

Its arguments are `Twist` or `TwistStamped`, and the topics to hear, each as NAME=PACKAGE/TYPE.
"""

import importlib
import json
import sys

import geometry_msgs.msg
import rclpy
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String


def plain(value):
    if hasattr(value, "get_fields_and_field_types"):
        return {field: plain(getattr(value, field)) for field in value.get_fields_and_field_types()}
    return value.tolist() if hasattr(value, "tolist") else value


def main(kind, *topics):
    rclpy.init()
    node = rclpy.create_node("driver")
    heard = {}
    for topic in topics:
        name, package, message = topic.replace("=", " ").replace("_msgs/", "_msgs ").split()
        message = getattr(importlib.import_module(f"{package}.msg"), message)
        heard[name] = []
        # Both of ROS's usual kinds of subscriber.
        node.create_subscription(message, name, heard[name].append, qos_profile_sensor_data if name == "/scan" else 100)
    command = getattr(geometry_msgs.msg, kind)()
    twist = getattr(command, "twist", command)
    twist.linear.x, twist.angular.z = 0.2, 0.5
    speeds = node.create_publisher(type(command), "/cmd_vel", 10)
    lines = node.create_publisher(String, "/posetape/command", 10)

    def send():
        speeds.publish(command)
        for line in ["lift position:f=0.1", "lift height:f=1"]:
            lines.publish(String(data=line))

    def has_heard_enough():
        joints = [state for state in heard["/joint_states"] if state.name == ["lift"]]
        is_lifted = joints and joints[-1].position[0] > 0.09
        return is_lifted and all(heard.values()) and any(odom.pose.pose.position.y > 0.02 for odom in heard["/odom"])

    node.create_timer(0.05, send)
    while not has_heard_enough():
        rclpy.spin_once(node)
    print(json.dumps({name: [plain(message) for message in messages] for name, messages in heard.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
