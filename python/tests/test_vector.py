"""The vector environment, against Gymnasium's own around single ones."""

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from harness import ROOT

import posetape.gym

ARGUMENTS = {"scenario": ROOT / "examples" / "park.json", "duration_s": 0.5, "observations": ["front", "time_left"]}


def make(count, **arguments):
    return gymnasium.make_vec("posetape/Robot-v0", count, "vector_entry_point", **ARGUMENTS, **arguments)


def play(envs, mode):
    """World 1 starts late, so that the episodes end at different steps."""
    random, steps = np.random.default_rng(0), [envs.reset(seed=11)]
    for index in range(14):
        steps.append(envs.step(random.uniform(-1, 1, envs.action_space.shape).astype(np.float32)))
        if index == 1:
            steps.append(envs.reset(options={"reset_mask": np.arange(3) == 1, "settings": {"duration_s": 0.7}}))
        elif mode == AutoresetMode.DISABLED and steps[-1][2].any():
            steps.append(envs.reset(options={"reset_mask": steps[-1][2]}))
    envs.close()
    for *_, info in steps:
        # NumPy cannot compare an array of arrays.
        info["final_obs"] = list(info.get("final_obs", []))
    return steps


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_it_gives_what_gymnasiums_own_gives_whatever_the_threads(mode, threads):
    theirs = gymnasium.make_vec("posetape/Robot-v0", 3, "sync", {"autoreset_mode": mode}, **ARGUMENTS)
    ours = make(3, threads=threads, autoreset_mode=mode)
    assert isinstance(ours, posetape.gym.RobotVectorEnv) and ours.metadata["autoreset_mode"] == mode
    assert (ours.action_space, ours.observation_space) == (theirs.action_space, theirs.observation_space)
    steps = play(ours, mode)
    np.testing.assert_equal(steps, play(theirs, mode))
    assert sum(step[2].sum() for step in steps if len(step) == 5) >= 5


def test_a_world_has_the_digest_of_the_same_commands_over_the_link():
    envs = make(2)
    envs.reset(seed=[8, 4])
    *_, info = [envs.step(np.array([[0, 0], [0.5, -0.25]])) for _ in range(5)][-1]
    with posetape.Match(ARGUMENTS["scenario"], seed=4, duration_s=0.5) as robot:
        robot.send("drive", left=0.5, right=-0.25)
        robot.step(1)
    assert info["digest"][0] != info["digest"][1] == robot.digest


def test_gymnasiums_wrappers_take_it():
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(make(2, render_mode="rgb_array"))
    envs.reset(seed=0)
    *_, info = [envs.step(np.ones((2, 2))) for _ in range(5)][-1]
    assert info["episode"]["r"] == pytest.approx(info["score"]) and info["score"].min() > 0
    assert [picture.shape for picture in envs.render()] == [(368, 480, 3)] * 2


def test_a_wrong_call_is_refused_before_any_world_moves():
    envs = make(2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(np.zeros((2, 2)))
    envs.reset(seed=0)
    with pytest.raises(ValueError, match=r"environment 1: drive\.left is NaN"):
        envs.step(np.array([[1, 1], [np.nan, 1]]))
    with pytest.raises(ValueError, match="one row for each"):
        envs.step(np.zeros(4))
    with pytest.raises(ValueError, match="'record' is not an option"):
        envs.reset(options={"record": "x.ptape"})
    assert envs.step(np.zeros((2, 2)))[4]["time"].tolist() == [0.1, 0.1]
    with pytest.raises(ValueError, match="num_envs"):
        make(0)
