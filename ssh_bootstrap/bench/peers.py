"""The same room, robot and commands in ir-sim and in MuJoCo. Both are extras."""

import cmath
import contextlib
import io
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import numpy as np
import yaml

from ssh_bootstrap.bench.figures import Options
from ssh_bootstrap.bench.scenes import random_motors
from ssh_bootstrap.core.numeric import TAU, Floats
from ssh_bootstrap.sim.sensors import Ranges
from ssh_bootstrap.sim.simulator import Simulator

Scan = Callable[[], Floats]  # takes a step, and returns the ranges

WALL_THICKNESS = 0.002


def ir_sim(twin: Simulator, options: Options) -> Scan:
    with contextlib.redirect_stdout(io.StringIO()):  # it lists the plotting backends that it tried
        import irsim

    rays, drive = _rays(twin), twin.robot.drive_matrix()[::2]
    lidar = {
        "name": "lidar2d",
        "number": rays.count,
        "range_max": rays.max_range,
        "angle_range": TAU * (1 - 1 / rays.count),
    }
    robot = {
        "kinematics": {"name": "diff"},
        "shape": {"name": "circle", "radius": twin.radius},
        "state": [twin.position.real, twin.position.imag, twin.heading],
        "vel_min": [-10, -10],
        "vel_max": [10, 10],
        "sensors": [lidar],
    }
    outlines = [
        {"shape": {"name": "linestring", "vertices": shape.points().tolist()}, "state": [0, 0, 0]}
        for shape in twin.world.shapes
    ]
    # Its other mode stops a robot for good at the first contact, and stops reading its sensors.
    world = {"step_time": twin.robot.period, "collision_mode": "unobstructed"}
    path = options.folder / "ir-sim.yaml"
    path.write_text(yaml.safe_dump({"world": world, "robot": [robot], "obstacle": outlines}))
    scene = irsim.make(str(path), display=False, disable_all_plot=True, log_level="CRITICAL")
    motors = random_motors(options.seed)
    (low, high), body = twin.walls.bounds(), scene.robot

    def step() -> Floats:
        scene.step((drive @ next(motors))[:, None])
        # It drives through walls, and outside the room it would have nothing to scan.
        x, y = body.state.item(0), body.state.item(1)
        if not (low.real < x < high.real and low.imag < y < high.imag):
            body.set_state(robot["state"])
        return np.asarray(scene.get_lidar_scan()["ranges"])

    return step


def mujoco(twin: Simulator, options: Options, timestep: float | None = None) -> Scan:
    """All rays go in one call. With no `timestep`, one step of physics spans the whole period."""
    import mujoco as mj

    substeps = round(twin.robot.period / (timestep or twin.robot.period))
    walls = "".join(
        f'<geom type="box" pos="{(a + b).real / 2} {(a + b).imag / 2} 0" '
        f'euler="0 0 {cmath.phase(b - a)}" size="{abs(b - a) / 2} {WALL_THICKNESS / 2} 0.5"/>'
        for a, b in zip(twin.walls.starts.tolist(), twin.walls.ends.tolist(), strict=True)
    )
    model = mj.MjModel.from_xml_string(
        f"""<mujoco><compiler angle="radian"/>
        <option timestep="{twin.robot.period / substeps}" gravity="0 0 0"/>
        <worldbody>{walls}<body>
          <joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 1 0"/><joint axis="0 0 1"/>
          <geom type="sphere" size="{twin.radius}"/>
        </body></worldbody></mujoco>"""
    )
    data = mj.MjData(model)
    data.qpos = twin.position.real, twin.position.imag, twin.heading
    rays, drive, motors = _rays(twin), twin.robot.drive_matrix(), random_motors(options.seed)
    beams, directions = np.exp(1j * rays.angles()), np.zeros((rays.count, 3))
    hits, ranges = np.zeros(rays.count, np.int32), np.zeros(rays.count)

    def step() -> Floats:
        forward, _, turn = (drive @ next(motors)).tolist()
        velocity = cmath.rect(forward, data.qpos[2])
        data.qvel = velocity.real, velocity.imag, turn
        mj.mj_step(model, data, substeps)
        directions[:, :2] = (beams * cmath.rect(1.0, data.qpos[2])).view(float).reshape(-1, 2)
        origin = np.array([data.qpos[0], data.qpos[1], 0.0])
        mj.mj_multiRay(
            model, data, origin, directions.ravel(), geomgroup=None, flg_static=True,
            bodyexclude=1, geomid=hits, dist=ranges, normal=None, nray=rays.count,
            cutoff=rays.max_range,
        )  # fmt: skip
        return ranges

    return step


def installed() -> dict[str, Callable[[Simulator, Options], Scan]]:
    peers: dict[str, Callable[[Simulator, Options], Scan]] = {}
    if find_spec("irsim"):
        peers["ir-sim"] = ir_sim
    if find_spec("mujoco"):
        peers["MuJoCo at its default 2 ms"] = partial(mujoco, timestep=0.002)
        peers["MuJoCo in one 0.1 s step"] = mujoco
    return peers


def _rays(twin: Simulator) -> Ranges:
    rays = twin.robot.sensors[0].rays
    assert rays
    return rays
