"""The scenes of bench_robots.py in MuJoCo, made from the same scenario files, which are in the ros frame."""

import math
import time

import mujoco
import numpy as np

from mujoco_scenes import CONTROL_HZ, SETTINGS, TICK_HZ

WHEEL_MASS = 0.01


def words(values: list[float]) -> str:
    return " ".join(map(str, values))


def placed(thing: dict) -> str:
    return f'pos="{words(thing.get("position", [0] * 3))}" euler="{words(thing.get("rotation_deg", [0] * 3))}"'


def geoms(thing: dict) -> str:
    """MuJoCo gives a contact the greater friction of two, so every geom that is not a wheel has 0.5."""
    solids = [shape for shape in thing["shapes"] if not shape.get("detection_only")]
    sizes = [own["size"] if own["type"] == "box" else [2 * own["radius"], own["height"]] for own in solids]
    return "".join(
        f'<geom type="{shape["type"]}" size="{words([own / 2 for own in size])}" {placed(shape)} '
        f'mass="{thing.get("mass", 1) / len(solids)}"/>'
        for shape, size in zip(solids, sizes, strict=True)
    )


def chassis(name: str, drive: dict, friction: float) -> tuple[str, str]:
    """Wheels on hinges, rigid casters without friction, and DC motors that take a duty cycle."""
    radius, stall, free = drive.get("wheel_radius", 0.03), drive["motors"]["stall_force"], drive["motors"]["free_speed"]
    ball, wheels, motors = f'type="sphere" size="{radius}" priority="1"', "", ""
    for side, sign in [("left", 1), ("right", -1)]:
        x, y, z = np.add(drive.get("position", [0] * 3), [0, sign * drive["width"] / 2, radius])
        wheels += f"""<body pos="{x} {y} {z}">
            <joint name="{name}_{side}" axis="0 1 0" damping="{stall * radius**2 / free}"/>
            <geom {ball} mass="{WHEEL_MASS}" friction="{friction}"/></body>"""
        motors += f'<motor name="{name}_{side}" joint="{name}_{side}" gear="{stall * radius}" ctrlrange="-1 1"/>'
    for caster in drive["casters"]:
        x, y, z = np.add(drive.get("position", [0] * 3), caster)
        wheels += f'<geom type="sphere" size="0.005" priority="1" condim="1" mass="0" pos="{x} {y} {z + 0.005}"/>'
    return wheels, motors


def load(
    scenario: dict, friction: float, step_s: float, option: str, flags: str = ""
) -> tuple[mujoco.MjModel, mujoco.MjData]:
    bodies = '<geom type="plane" size="0 0 1"/>' if "ground" in scenario else ""
    motors = welds = ""
    stiff = f'solref="{max(0.002, 2 * step_s)} 1" solimp="0.95 0.99 0.001"'
    cans = [thing["name"] for thing in scenario["objects"] if thing.get("kind") == "can"]
    for thing in scenario["objects"]:
        name, inside = thing["name"], geoms(thing)
        for device in thing.get("devices", []):
            if device["type"] == "differential":
                wheels, own = chassis(name, device, friction)
                inside, motors = inside + wheels, motors + own
            elif device["type"] == "arm":
                inside += f"""<body name="lift" pos="{words(device["position"])}">
                    <joint name="lift" type="slide" axis="0 0 1" range="0 {device["max"]}"/>
                    <geom type="box" size="0.005 0.14 0.03" pos="0 0 0.03" mass="{device["mass"]}"/></body>"""
                motors += '<position name="lift" joint="lift" kp="12000" kv="900"/>'
                welds += "".join(f'<weld name="{can}" body1="lift" body2="{can}" active="false"/>' for can in cans)
        joint = "" if thing.get("motion") == "fixed" else "<freejoint/>"
        bodies += f'<body name="{name}" {placed(thing)}>{joint}{inside}</body>'
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco>
          <option timestep="{step_s}" integrator="implicitfast" {option}>{flags}</option>
          <default><geom friction="0.5" {stiff}/><equality {stiff}/></default>
          <worldbody>{bodies}</worldbody><actuator>{motors}</actuator><equality>{welds}</equality>
        </mujoco>""")
    return model, mujoco.MjData(model)


def drive(scenario: dict, friction: float, pwm: list[float], duration_s: float) -> np.ndarray:
    """Where the first object is after this long, with steps short enough for MuJoCo to be the reference."""
    model, data = load(scenario, friction, 0.0002, 'cone="elliptic" impratio="10"')
    data.ctrl = pwm
    mujoco.mj_step(model, data, nstep=round(duration_s / model.opt.timestep))
    return data.qpos[:3].copy()


def follow(data: mujoco.MjData, robot: dict, now: np.ndarray, next_: np.ndarray) -> None:
    """Sets the duty cycles that take a robot along two poses of x, y and heading."""
    body, own = data.body(robot["name"]), robot["devices"][0]
    heading = math.atan2(body.xmat[3], body.xmat[0])
    ahead, left = np.array([[math.cos(heading), math.sin(heading)], [-math.sin(heading), math.cos(heading)]])
    error, step = now[:2] - body.xpos[:2], (next_ - now) * CONTROL_HZ
    speed = step[:2] @ ahead + 5 * error @ ahead
    turn = step[2] + 8 * math.sin(now[2] - heading) + 40 * speed * error @ left
    for side, sign in [("left", -1), ("right", 1)]:
        pwm = (speed + sign * turn * own["width"] / 2) / own["motors"]["free_speed"]
        data.actuator(f"{robot['name']}_{side}").ctrl = pwm


def grip(model: mujoco.MjModel, data: mujoco.MjData, is_closed: bool) -> None:
    """Welds the cans in front of the lift to it, where they are."""
    lift = data.body("lift")
    for weld in range(model.neq):
        can, inverse = data.body(model.eq_obj2id[weld]), lift.xquat * [1, -1, -1, -1]
        offset = lift.xmat.reshape(3, 3).T @ (can.xpos - lift.xpos)
        data.eq_active[weld] = is_closed and np.all(np.abs(offset - [0.07, 0, 0.025]) < [0.05, 0.15, 0.05])
        model.eq_data[weld, :6] = [0, 0, 0, *offset]
        mujoco.mju_mulQuat(model.eq_data[weld, 6:10], inverse, can.xquat)


def stacker(
    scenario: dict, paths: np.ndarray, lift: np.ndarray, closed: np.ndarray, settings: str
) -> tuple[float, int]:
    """The CPU time of a match that follows one of ours, and how many planks end up two levels high."""
    attributes, flags = SETTINGS[settings]
    model, data = load(scenario, 0.8, 1 / TICK_HZ, attributes, flags)
    mujoco.mj_forward(model, data)
    spent_s = 0.0
    for step in range(len(paths) - 1):
        for index, robot in enumerate(scenario["objects"][:2]):
            follow(data, robot, paths[step, index], paths[step + 1, index])
        data.actuator("lift").ctrl = lift[step + 1]
        if step and closed[step] != closed[step - 1]:
            grip(model, data, closed[step])
        started = time.process_time()
        mujoco.mj_step(model, data, nstep=TICK_HZ // CONTROL_HZ)
        spent_s += time.process_time() - started
    planks = [thing["name"] for thing in scenario["objects"] if thing.get("kind") == "plank"]
    return spent_s, sum(data.body(plank).xpos[2] > 0.2 for plank in planks)
