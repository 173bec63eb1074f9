"""A robot's program at one end, and a pylsl receiver at the other."""

import re

import numpy as np
import pytest
from peers import open_inlet, pull

from posetape import Link, connect


def address_of(running):
    running.says("Listening on")
    return re.search(r"Listening on (\S+)", running.stderr)[1]


def test_a_match_goes_out_live(posetape, name):
    emit = posetape.start("emit", "eurobot", "--name", name, "--listen", 0, "--robot", "blue")
    inlet = open_inlet(name)
    labels = re.findall(r"<label>(.*?)</label>", inlet.info(timeout=20).as_xml())
    position = slice(labels.index("blue_PosX"), labels.index("blue_PosZ") + 1)
    start = pull(inlet, 1)[0][0, position]
    with connect(address_of(emit), "blue") as robot:
        robot.send("drive", left=0.2, right=0.2)
        while robot.readings.get("odometry", {"x": 0})["x"] < 0.1:
            assert robot.step()
        samples, _ = pull(inlet, round(robot.time * 60) + 30)
    assert np.linalg.norm(samples[:, position] - start, axis=1).max() > 0.09
    emit.interrupt()


def test_a_monitored_robot_is_a_valid_stream_that_restarts_for_a_new_object(posetape, name):
    monitor = posetape.start("monitor", "--listen", 0, "--name", name)
    with Link(address_of(monitor)) as link:
        link.send("pose", object="blue", x=1.0, y=2.0, theta=np.pi / 2)
        first = open_inlet(name, recover=False)
        first_id = first.info(timeout=20).source_id()
        assert pull(first, 1)[0][0] == pytest.approx([-2, 0, 1, 0, -(0.5**0.5), 0, 0.5**0.5, 1, 1, 1])
        link.send("pose", object="ball", type="Target", x=3, y=0)
        monitor.says("2 objects")
    second = open_inlet(name)
    assert second.info(timeout=20).source_id() != first_id
    assert pull(second, 1)[0][0, [0, 2, 12]].tolist() == [-2, 1, 3]
    assert posetape.json("validate", "--name", name, "--duration", 1, "--format", "json")["ok"]
    monitor.interrupt()
