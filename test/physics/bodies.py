"""The same robot in MuJoCo and in ir-sim. Like a TurtleBot3, it keeps its last command."""

import cmath
import math
import tempfile
from collections import deque
from pathlib import Path

import numpy as np
import yaml

from physics.scenes import LEG_RADIUS, LIDAR_BEHIND_AXLE, NOISE, RANGE_MAX, RANGE_MIN
from ssh_bootstrap.robot.driver import Driver
from ssh_bootstrap.robot.scans import Scan

TICK = 0.04
BEAMS = 360
WHEEL, TRACK, LIDAR_HEIGHT = 0.033, 0.16, 0.18
POSTS = [complex(x, y) for x in (-0.05, 0.05) for y in (-0.055, 0.055)]  # from the lidar
POST_RADIUS = 0.005


class Body:
    """`tick` passes TICK seconds. `scan` gives the fields of a LaserScan."""

    driver = Driver()

    def __init__(self, scene):
        self.scene, self.seed, self.seconds, self.contacts = scene, scene.seed, 0.0, 0
        self.command = (0.0, 0.0)
        self._rng = np.random.default_rng(scene.seed)
        self._in_flight = deque([self.command] * round(scene.lag / TICK))

    def tick(self):
        self._in_flight.append(self.command)
        self.contacts += bool(
            self.advance(*np.multiply(self._in_flight.popleft(), self.scene.signs))
        )
        self.seconds += TICK

    def send(self, velocity):
        self.command = velocity[0], velocity[2]

    def readings(self):
        return [Scan.of(**self.scan())]

    def scan(self):
        ranges = self.cast() + self._rng.normal(0.0, NOISE, BEAMS)
        # The posts are nearer than the declared range, which drivers do not always honour.
        ranges[ranges > RANGE_MAX] = self.scene.no_return
        return {
            "ranges": ranges[::-1] if self.scene.mirrored else ranges,
            "angle_min": 0.0,
            "angle_increment": math.tau / BEAMS,
            "range_min": RANGE_MIN,
            "range_max": RANGE_MAX,
        }


class MujocoBody(Body):
    """Two driven wheels and a caster, with a Burger's dimensions and mass."""

    def __init__(self, scene):
        import mujoco

        super().__init__(scene)
        self._mujoco = mujoco
        self._model = mujoco.MjModel.from_xml_string(_mjcf(scene))
        self._data = mujoco.MjData(self._model)
        self._obstacles = self._model.geom_group == 1
        angles = scene.yaw + np.arange(BEAMS) * math.tau / BEAMS
        self._rays = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(BEAMS)])
        mujoco.mj_step(self._model, self._data, 100)

    @property
    def pose(self):
        x, y, _, w, _, _, z = self._data.qpos[:7]
        return complex(x, y), 2 * math.atan2(z, w)

    def advance(self, forward, turn):
        self._data.ctrl[:] = (forward + np.array([-1, 1]) * turn * TRACK / 2) / WHEEL
        touched = False
        for _ in range(round(TICK / self._model.opt.timestep)):
            self._mujoco.mj_step(self._model, self._data)
            touched |= self._obstacles[self._data.contact.geom].any()
        return touched

    def cast(self):
        site = self._data.site("lidar")
        rays = (self._rays @ site.xmat.reshape(3, 3).T).ravel()
        ranges, geoms = np.zeros(BEAMS), np.zeros(BEAMS, dtype=np.int32)
        self._mujoco.mj_multiRay(
            self._model, self._data, site.xpos, rays, None, 1, -1, geoms, ranges, None, BEAMS, 20.0
        )
        return np.where(ranges < 0, np.inf, ranges)


def _mjcf(scene):
    def wall(a, b):
        centre = (a + b) / 2 - 0.05j * (b - a) / abs(b - a)
        return (
            f'<geom group="1" type="box" size="{abs(b - a) / 2} .05 .3" '
            f'pos="{centre.real} {centre.imag} .3" euler="0 0 {cmath.phase(b - a)}"/>'
        )

    def rod(at, radius, height, more):
        ends = f"{at.real} {at.imag} {height[0]} {at.real} {at.imag} {height[1]}"
        return f'<geom type="cylinder" size="{radius}" fromto="{ends}" {more}/>'

    def wheel(name, y):
        return f"""<body pos="0 {y} {WHEEL}">
          <joint name="{name}" axis="0 1 0" armature=".002"/>
          <geom type="ellipsoid" size="{WHEEL} .009 {WHEEL}" mass=".03"/></body>"""

    legs = [rod(leg, LEG_RADIUS, (0, 0.45), 'group="1"') for leg in scene.legs]
    posts = [rod(p - LIDAR_BEHIND_AXLE, POST_RADIUS, (0.15, 0.22), 'mass="0"') for p in POSTS]
    return f"""<mujoco><compiler angle="radian"/>
      <option timestep=".005" integrator="implicitfast"/>
      <worldbody>
        <geom type="plane" size="20 20 1"/>
        {"".join([wall(*ends) for ends in scene.walls] + legs)}
        <body pos="{scene.start.real} {scene.start.imag} 0" euler="0 0 {scene.heading}">
          <freejoint/>
          <geom type="box" size=".07 .07 .07" pos="-.032 0 .08" mass=".94"/>
          <geom size=".005" pos="-.081 0 .005" mass=".005" condim="1" priority="1"/>
          <site name="lidar" pos="{-LIDAR_BEHIND_AXLE} 0 {LIDAR_HEIGHT}"/>
          {"".join(posts * scene.posts)}
          {wheel("left", TRACK / 2)}{wheel("right", -TRACK / 2)}
        </body>
      </worldbody>
      <actuator>
        <velocity joint="left" kv=".05" forcerange="-.15 .15"/>
        <velocity joint="right" kv=".05" forcerange="-.15 .15"/>
      </actuator></mujoco>"""


class IrSimBody(Body):
    """A disc that holds the Burger's body, with ir-sim's own lidar and acceleration limits."""

    def __init__(self, scene):
        import irsim

        super().__init__(scene)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "world.yaml")
            path.write_text(yaml.safe_dump(_irsim_world(scene)))
            self._env = irsim.make(
                str(path), display=False, disable_all_plot=True, log_level="ERROR"
            )
        self._robot = self._env.robot
        # ir-sim's lidar cannot see the robot that carries it, so the posts are laid over the scan.
        posts = np.array(POSTS)[:, None] / np.exp(1j * (scene.yaw + np.radians(np.arange(BEAMS))))
        hit = (np.abs(posts.imag) < POST_RADIUS) & (posts.real > 0) & scene.posts
        self._posts = np.where(hit, posts.real, np.inf).min(axis=0)

    @property
    def pose(self):
        x, y, heading = self._robot.state[:3, 0]
        return complex(x, y), heading

    def advance(self, forward, turn):
        self._robot.step(np.array([[forward], [turn]]), sensor_step=False)
        self._env.build_tree()
        self._robot.check_status()
        return self._robot.collision

    def cast(self):
        self._robot.sensor_step()
        return np.minimum(self._env.get_lidar_scan()["ranges"], self._posts)


def _irsim_world(scene):
    def xy(point):
        return [float(point.real), float(point.imag)]

    span = math.tau * (BEAMS - 1) / BEAMS
    lidar = {"name": "lidar2d", "range_max": 2 * RANGE_MAX, "angle_range": span, "number": BEAMS}
    lidar["offset"] = [-LIDAR_BEHIND_AXLE, 0, float(scene.yaw + span / 2)]
    outline = {"name": "linestring", "vertices": [*map(xy, scene.corners), xy(scene.corners[0])]}
    leg = {"name": "circle", "radius": LEG_RADIUS}
    return {
        "world": {"width": 6, "height": 6, "step_time": TICK, "collision_mode": "stop"},
        "robot": {
            "kinematics": {"name": "diff"},
            "shape": {"name": "circle", "radius": 0.124},
            "state": [*xy(scene.start), float(scene.heading)],
            "goal": [-9, -9, 0],
            "vel_min": [-0.22, -2.84],
            "vel_max": [0.22, 2.84],
            "acce": [1.0, 6.0],
            "sensors": [lidar],
        },
        "obstacle": [
            {"shape": outline, "state": [0, 0, 0]},
            *({"shape": leg, "state": [*xy(at), 0]} for at in scene.legs),
        ],
    }


BODIES = {"mujoco": MujocoBody, "ir-sim": IrSimBody}
