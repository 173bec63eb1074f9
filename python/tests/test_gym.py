import copy
import socket
import subprocess

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from harness import BINARY, ROOT

import posetape
from posetape.gym import RobotEnv

PARK = ROOT / "examples" / "park.json"


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_has_nothing_to_say():
    with gymnasium.make("posetape/Robot-v0", duration_s=2) as env:
        check_env(env.unwrapped)


def test_rewards_add_up_to_the_score_of_a_match_that_verifies(shell):
    settings = {"objects.rover.devices.drive.motors.max_speed": 0.2}
    with RobotEnv(PARK, observations=["odometry.x"], settings=settings, step_s=0.5) as env:
        assert (env.action_names, env.observation_names) == (["drive.left", "drive.right"], ["odometry.x"])
        env.reset(seed=5, options={"record": "episode.ptape"})
        steps = [env.step(np.full(2, 0.5, np.float32)) for _ in range(8)]
    assert [step[2] for step in steps] == [False] * 7 + [True]
    observation, *_, info = steps[-1]
    # Half of 0.2 m/s for 4 s, at 10 points a metre.
    assert observation == pytest.approx([0.4], abs=0.01)
    assert sum(step[1] for step in steps) == pytest.approx(info["score"]) == pytest.approx(4, abs=0.1)
    assert shell.json("info", "episode.ptape", "--json")["digest"] == info["digest"]
    shell.run("verify", "episode.ptape")


def test_each_reset_without_a_seed_is_a_new_world_and_can_be_played_again():
    with RobotEnv(PARK, observations="front.distance") as env:
        env.reset(seed=1)
        (first, info), (second, _) = env.reset(), env.reset()
        assert first != second and env.reset(seed=info["seed"])[0] == first


def test_an_unknown_name_is_refused_with_the_choices():
    with pytest.raises(ValueError, match=r"'arm' is not an action .* drive\.left, drive\.right"):
        RobotEnv(PARK, actions=["arm"])


CAMERA = {"objects.rover.devices.odometry": {"name": "eye", "type": "camera", "width": 8, "height": 6, "depth": True}}


def play(env, seed, **options):
    random, steps = np.random.default_rng(seed), [env.reset(seed=seed, options=options)]
    while len(steps) == 1 or not steps[-1][2]:
        steps.append(env.step(random.uniform(-1.2, 1.2, env.action_space.shape).astype(np.float32)))
    return steps


@pytest.mark.parametrize(
    "arguments",
    [
        {"scenario": "eurobot", "robot": "yellow", "duration_s": 1.05},
        {"scenario": "stacker", "duration_s": 1, "step_s": 0.03},
        {"scenario": PARK, "settings": CAMERA, "observations": ["eye", "time_left", "front"]},
    ],
)
def test_an_episode_in_this_process_is_the_one_over_the_link(arguments, monkeypatch):
    with RobotEnv(binary=BINARY, **arguments) as env:
        linked, devices, readings = play(env, 3), env.match.devices, env.match.readings
    monkeypatch.delattr(socket, "create_connection")
    monkeypatch.delattr(subprocess, "Popen")
    with RobotEnv(**arguments) as env:
        np.testing.assert_equal(play(env, 3), linked)
        np.testing.assert_equal((env.match.devices, env.match.readings), (devices, readings))
        assert isinstance(env.match, posetape.Match) and "digest" in linked[-1][4]


@pytest.mark.parametrize("binary", [None, BINARY])
def test_an_episode_replaces_a_file_only_with_force(shell, tmp_path, binary):
    path = tmp_path / "episode.ptape"
    path.write_text("kept")
    with RobotEnv(PARK, binary=binary) as env:
        with pytest.raises(posetape.ExistsError, match=r"episode\.ptape: the file exists"):
            env.reset(options={"record": path})
        assert path.read_text() == "kept"
        env.reset(options={"record": path, "force": True})
        # The episode under way is written first, and is as safe as any other file.
        with pytest.raises(posetape.ExistsError):
            env.reset(options={"record": path})
    assert shell.json("info", path, "--json")["frames"] == 240


def test_the_match_takes_packets_beside_the_actions(shell):
    with RobotEnv(PARK) as env:
        env.reset(seed=1, options={"record": "episode.ptape"})
        env.match.send("thought", text="left a bit")
        env.match.send("drive", lfet=1.0)
        with pytest.raises(posetape.LinkError, match="did you mean left"):
            env.match.step(0.5)
        assert (env.match.tick, env.match.time) == (120, 0.5)
    assert "left a bit" in shell.run("messages", "episode.ptape").stdout
    assert shell.json("info", "episode.ptape", "--json")["frames"] == 240
    with pytest.raises(posetape.LinkError, match="eurobot"):
        RobotEnv("eurobto")


def test_settings_at_a_reset_hold_for_that_episode_alone():
    slow = {"objects.rover.devices.drive.motors.max_speed": 0.2}
    with RobotEnv(PARK) as env, RobotEnv(PARK, settings=slow) as slow_env:
        usual = play(env, 1)[-1][4]["digest"]
        assert play(env, 1, settings=slow)[-1][4]["digest"] == play(slow_env, 1)[-1][4]["digest"] != usual
        assert play(env, 1)[-1][4]["digest"] == usual
        with pytest.raises(ValueError, match=r"'setings' is not an option of reset.* settings"):
            env.reset(options={"setings": slow})
    with RobotEnv(PARK, settings=CAMERA, observations=["eye"]) as env, pytest.raises(ValueError, match="size"):
        env.reset(options={"settings": {"objects.rover.devices.eye.width": 4}})


def test_the_time_left_is_observed_only_when_asked_for():
    with RobotEnv(PARK, observations=["time_left"], step_s=1) as env:
        assert [step[0].tolist() for step in play(env, 0)] == [[4], [3], [2], [1], [0]]
    assert "time_left" not in copy.deepcopy(RobotEnv(PARK)).observation_names


def test_a_picture_shows_the_robot_where_it_has_gone():
    def place_of_blue(picture):
        red, _, blue = np.moveaxis(picture.astype(int), 2, 0)
        return np.argwhere(blue > red + 80).mean(axis=0)

    with gymnasium.make("posetape/Robot-v0", scenario=PARK, render_mode="rgb_array", step_s=1) as env:
        env.reset(seed=0)
        before = env.render()
        env.step(np.ones(2, np.float32))
        assert (before.shape, before.dtype) == ((368, 480, 3), np.uint8)
        # Forward is up.
        assert place_of_blue(env.render())[0] < place_of_blue(before)[0] - 10
