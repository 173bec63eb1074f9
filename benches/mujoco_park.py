"""examples/park.json as a MuJoCo environment: a body on a plane, driven at the speeds of its wheels."""

import math
from typing import Any

import gymnasium
import mujoco
import numpy as np

from mujoco_robots import placed, words
from mujoco_scenes import TICK_HZ

STEP_S = 0.1


class ParkEnv(gymnasium.Env):
    """It has our tick, step, sensors and score, and one call into MuJoCo for each step."""

    def __init__(self, scenario: dict[str, Any]) -> None:
        rover, wall, behind = scenario["objects"]
        drive, _, front = rover["devices"]
        self.width, self.region = drive["width"], [wall["group"]["region"][end][0] for end in ("min", "max")]
        self.steps = round(scenario["duration_s"] / STEP_S)
        rover_size, wall_size = (words([own / 2 for own in body["shapes"][0]["size"]]) for body in (rover, wall))
        self.model = mujoco.MjModel.from_xml_string(f"""
            <mujoco>
              <option timestep="{1 / TICK_HZ}" integrator="implicitfast"/>
              <worldbody>
                <body {placed(rover)}>
                  <joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/><joint axis="0 0 1"/>
                  <geom type="box" size="{rover_size}" mass="{rover["mass"]}"/>
                  <site name="centre"/><site name="front" {placed(front).partition(" euler")[0]} zaxis="1 0 0"/>
                </body>
                <body mocap="true" pos="2 0 0.2"><geom type="box" size="{wall_size}"/></body>
                <geom type="box" size="{wall_size}" {placed(behind)}/>
              </worldbody>
              <actuator>
                <general site="centre" gear="1 0 0 0 0 0" gainprm="50" biastype="affine" biasprm="0 0 -50"
                  forcerange="-5 5"/>
                <general site="centre" gear="0 1 0 0 0 0" gainprm="0" biastype="affine" biasprm="0 0 -200"/>
                <general site="centre" gear="0 0 0 0 0 1" gainprm="1" biastype="affine" biasprm="0 0 -1"/>
              </actuator>
              <sensor><rangefinder site="front" cutoff="{front["range"]}"/></sensor>
            </mujoco>""")
        self.data = mujoco.MjData(self.model)
        self.action_space = gymnasium.spaces.Box(-1, 1, (2,), np.float32)
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (4,), np.float32)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        mujoco.mj_resetData(self.model, self.data)
        self.data.mocap_pos[0, 0] = self.np_random.uniform(*self.region)
        mujoco.mj_forward(self.model, self.data)
        self.left, self.has_touched = self.steps, False
        return self.observe(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        (left, right), (x, y, _) = action.tolist(), self.data.qpos.tolist()
        self.data.ctrl = [(left + right) / 2, 0, (right - left) / self.width]
        mujoco.mj_step(self.model, self.data, nstep=round(STEP_S * TICK_HZ))
        is_first_touch = self.data.ncon > 0 and not self.has_touched
        self.left, self.has_touched = self.left - 1, self.has_touched or is_first_touch
        reward = 10 * math.dist((x, y), self.data.qpos[:2].tolist()) - 20 * is_first_touch
        return self.observe(), reward, self.left == 0, False, {}

    def observe(self) -> Any:
        return np.concatenate([self.data.qpos, self.data.sensordata], dtype=np.float32)
