import json
import math
import re
import sys

import numpy as np
import pytest
from harness import ROOT

import posetape
from posetape import LinkError, Match, Packet

PARK = ROOT / "examples" / "park.json"


def listen(shell, *args):
    running = shell.start(*args, "--listen", "0")
    running.says("Listening on")
    return running, re.search(r"Listening on (\S+)", running.stderr)[1]


def test_every_type_survives_a_trip_through_the_binary(shell):
    values = {"i": -(2**63), "f": 0.1 + 0.2, "tiny": 5e-324, "far": -math.inf, "b": True, "x": bytes(range(256))}
    values |= {"word": "été", "empty": "", "text": 'a "b" \\ c:i=1\n\U0001f916', "name": "also allowed"}
    monitor, address = listen(shell, "monitor")
    with posetape.Link(address) as link:
        link.send("state", **values)
        link.send("hello")
        assert link.receive().name == "welcome"
    printed = monitor.interrupt().stdout
    assert Packet.parse(printed.split(" ", 2)[2]) == ("state", values)


def test_numpy_scalars_keep_their_type_and_nothing_can_add_a_line():
    assert str(Packet("p", {"a": np.float32(0.5), "b": np.int8(2), "c": np.True_})) == "p a:f=0.5 b:i=2 c:b=1"
    with pytest.raises(ValueError, match="not a name"):
        str(Packet("p\nstep", {}))
    with pytest.raises(TypeError, match="path is a list"):
        str(Packet("p", {"path": [1, 2]}))


@pytest.mark.parametrize("variable", ["on:b=true", "raw:x=A?P8=", "count:i=1.5"])
def test_a_value_that_is_not_of_its_type_is_refused(variable):
    with pytest.raises(ValueError, match="not of its type"):
        Packet.parse(f"state {variable}")


def test_settings_may_come_from_numpy():
    with Match(PARK, settings={"objects.rover.devices.drive.motors.max_speed": np.float32(0.125)}) as robot:
        assert robot.devices["drive"]["left_max"] == 0.125


def test_a_match_is_driven_recorded_and_verified(shell):
    with Match("eurobot", robot="blue", seed=3, duration_s=1, record="match.ptape") as robot:
        assert (robot.tick, robot.devices["drive"]["kind"]) == (0, "differential")
        robot.send("drive", left=0.3, right=0.3)
        assert [robot.step(0.25) for _ in range(5)] == [True, True, True, False, False]
    assert robot.readings["odometry"]["x"] == pytest.approx(0.3, abs=0.03)
    assert shell.json("info", "match.ptape", "--json")["digest"] == robot.digest
    shell.run("verify", "match.ptape")


def test_a_match_replaces_a_file_only_with_force(shell, tmp_path):
    path = tmp_path / "match.ptape"
    path.write_text("kept")
    with pytest.raises(posetape.ExistsError, match=r"match\.ptape: the file exists"):
        Match(PARK, record=path)
    assert path.read_text() == "kept"
    Match(PARK, record=path, force=True).close()
    assert shell.json("info", path, "--json")["frames"] == 4 * 60


def test_a_recorded_match_that_is_left_early_is_played_out(shell):
    with Match(PARK, record="match.ptape") as robot:
        robot.step()
    assert shell.json("info", "match.ptape", "--json")["frames"] == 4 * 60


def test_a_refused_command_raises_and_the_match_goes_on():
    with Match(PARK) as robot:
        robot.send("drive", lfet=1.0)
        with pytest.raises(LinkError, match="did you mean left"):
            robot.step(ticks=2)
        assert robot.step(ticks=3) and robot.tick == 5


def test_the_simulators_refusals_reach_the_caller(shell):
    with pytest.raises(LinkError, match="its robots are rover"):
        Match(PARK, robot="red")
    with pytest.raises(FileNotFoundError, match="POSETAPE"):
        Match(PARK, binary="no-such-posetape")
    simulator, address = listen(shell, "simulate", PARK, "--link-timeout", 2)
    with pytest.raises(LinkError, match="rover"):
        posetape.connect(address, "red")
    with posetape.connect(address) as robot:
        simulator.ends(2)
        # Writing to a closed connection resets it, upon which Windows discards what was not yet read.
        with pytest.raises(LinkError, match="sent no step for 2 s" + "|closed the" * (sys.platform == "win32")):
            robot.step()


def test_the_same_calls_work_when_time_runs_by_itself(shell):
    simulator, address = listen(shell, "simulate", PARK, "--speed", 1, "--duration", 2)
    with posetape.connect(address) as robot:
        robot.send("drive", left=0.2, right=0.2)
        while robot.step(0.1):
            pass
    assert robot.time == 2 and robot.readings["odometry"]["x"] > 0.05
    assert robot.digest in simulator.ends().stdout


def test_scans_and_images_are_arrays(tmp_path):
    scenario = json.loads(PARK.read_text())
    rover, wall, _ = scenario["objects"]
    del wall["group"]
    # Its near face is 1 m ahead, and it stands to the left only.
    wall |= {"position": [1.05, 0.9, 0.2], "color": "#ff0000"}
    rover["devices"] += [
        {"name": "eye", "type": "camera", "width": 32, "height": 24, "position": [0.2, 0, 0]},
        {"name": "scan", "type": "lidar", "beams": 3, "field_of_view_deg": 90, "range": 4},
    ]
    (tmp_path / "seeing.json").write_text(json.dumps(scenario))
    with Match("seeing.json") as robot:
        robot.step(0.2)
    color, depth, ranges = (
        robot.readings["eye"]["color"],
        robot.readings["eye"]["depth"],
        robot.readings["scan"]["ranges"],
    )
    assert (color.shape, color.dtype, depth.shape, depth.dtype) == ((24, 32, 3), np.uint8, (24, 32), np.float32)
    red, green, blue = color[11, 4].tolist()
    assert red > 2 * max(green, blue)
    assert depth[11, 4] == pytest.approx(0.8, abs=0.005) and depth[2, 30] == 0
    assert ranges == pytest.approx([4, 1, math.sqrt(2)], abs=0.005)
