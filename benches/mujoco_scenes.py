"""The scenes of bench_simulation.py in MuJoCo. Only stepping is timed, and it stays inside MuJoCo."""

import math
import time

import mujoco
import numpy as np

TICK_HZ = 240
CONTROL_HZ = 20
SLEEP = '<flag sleep="enable"/>'
SETTINGS = {
    "defaults": ("", ""),
    "Newton with sleep": ('sleep_tolerance="0.05"', SLEEP),
    "CG with sleep": ('solver="CG" iterations="20" sleep_tolerance="0.05"', SLEEP),
}


def load(settings: str, bodies: str, extras: str = "") -> tuple[mujoco.MjModel, mujoco.MjData]:
    attributes, flags = SETTINGS[settings]
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco>
          <size memory="256M"/>
          <option timestep="{1 / TICK_HZ}" {attributes}>{flags}</option>
          <default><geom friction="0.5"/></default>
          <worldbody><geom type="plane" size="0 0 1"/>{bodies}</worldbody>
          {extras}
        </mujoco>""")
    return model, mujoco.MjData(model)


def loose(starts: np.ndarray, geom: str) -> str:
    """Free bodies at these places, which are in the stream's frame."""
    return "".join(f'<body pos="{z} {-x} {y}"><freejoint/><geom {geom}/></body>' for x, y, z in starts)


def pile(starts: np.ndarray, settings: str) -> tuple[float, np.ndarray]:
    """The CPU time of 10 s, and the height of each cube at the end."""
    model, data = load(settings, loose(starts, 'type="box" size="0.1 0.1 0.1" mass="1"'))
    started = time.process_time()
    mujoco.mj_step(model, data, nstep=10 * TICK_HZ)
    return time.process_time() - started, data.qpos[2::7].copy()


def table(starts: np.ndarray, settings: str) -> float:
    """The CPU time of 100 s."""
    bodies = motors = rays = ""
    for robot, side in enumerate([-1, 1]):
        beams = {f"beam{robot}{beam}": beam * math.pi / 4 for beam in range(8)}
        sites = "".join(
            f'<site name="{name}" pos="0 0 -0.051" zaxis="{math.cos(angle)} {math.sin(angle)} 0"/>'
            for name, angle in beams.items()
        )
        bodies += f"""
            <geom type="box" size="1.6 0.05 0.035" pos="0 {side * 1.05} 0.035"/>
            <geom type="box" size="0.05 1 0.035" pos="{side * 1.55} 0 0.035"/>
            <body pos="{side * 1.2} 0 0.101">
              <joint name="x{robot}" type="slide" axis="1 0 0"/>
              <joint name="y{robot}" type="slide" axis="0 1 0"/>
              <geom type="box" size="0.15 0.15 0.1" mass="10"/>{sites}
            </body>"""
        motors += "".join(f'<velocity joint="{axis}{robot}" kv="500" forcerange="-50 50"/>' for axis in "xy")
        rays += "".join(f'<rangefinder site="{name}"/>' for name in beams)
    pucks = loose(starts, 'type="cylinder" size="0.038 0.0125" mass="0.05"')
    model, data = load(settings, bodies + pucks, f"<actuator>{motors}</actuator><sensor>{rays}</sensor>")
    spent_s = 0.0
    for goals in np.random.default_rng(1).uniform([-1.2, -0.7], [1.2, 0.7], (25, 2, 2)):
        for _ in range(4 * CONTROL_HZ):
            wanted = 4 * (goals - [[-1.2, 0], [1.2, 0]] - data.qpos[:4].reshape(2, 2))
            data.ctrl = (wanted / np.maximum(1, np.linalg.norm(wanted, axis=1, keepdims=True) / 0.5)).ravel()
            started = time.process_time()
            mujoco.mj_step(model, data, nstep=TICK_HZ // CONTROL_HZ)
            spent_s += time.process_time() - started
    return spent_s
