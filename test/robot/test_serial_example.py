import runpy
from pathlib import Path

import numpy as np
from physics.rovers import Rover

from ssh_bootstrap import Agent
from ssh_bootstrap.robot.pilot import Pilot

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "serial_robot.py"))


class Line:
    """The far end of the cable. It sends text in pieces, and garbles a line now and then."""

    def __init__(self, rover):
        self.rover, self.written, self._unsent = rover, [], b""

    def read(self, _):
        self.rover.tick()
        steps = self.rover.simulator.steps
        if steps % 5 in (0, 2):
            (scan,) = self.rover.readings()
            centimetres = np.nan_to_num(100 * scan.ranges, posinf=0).round()
            self._unsent += b",".join(b"%d" % value for value in centimetres) + b"\r\n"
        if steps % 200 == 0:
            self._unsent = b"\xff" + self._unsent
        piece, self._unsent = self._unsent[:40], self._unsent[40:]
        return piece

    def write(self, line):
        self.written.append([int(number) for number in line.split(b",")])
        self.rover.send(np.array(self.written[-1]) / 850)


def test_it_learns_to_follow_walls_untouched_and_ends_with_zero():
    rover = Rover("sonar and wheels", seed=1, world="first")
    line, agent = Line(rover), Agent(**dict(EXAMPLE["DRIVER"].dimensions()))
    pilot = Pilot(EXAMPLE["DRIVER"], agent, lockstep=True)
    commands = EXAMPLE["drive"](line, pilot, lambda: rover.seconds)
    following = 0
    for _ in commands:
        following += bool(agent.board.activity and agent.board.activity.behavior == "follow")
        if following > 500 or rover.seconds > 500:
            break
    commands.close()
    assert following > 500
    assert rover.contacts == 0
    assert line.written[-1] == [0, 0] != line.written[-2]
