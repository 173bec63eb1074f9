import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from harness import ROOT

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
