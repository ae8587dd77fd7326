"""Drives a home-made robot on a serial line, with no ROS: centimetres in, PWM out.

    pip install pyserial
    python examples/serial_robot.py /dev/ttyUSB0

Ten times a second the robot prints its twelve sonars, in order round the body and in centimetres,
with 0 for no echo: `34,120,0,...`. It is sent `left,right` in -255..255. Its firmware must stop
the motors after half a second with no command, as nothing here can if the cable comes out.
"""

import signal
import sys
import time
from pathlib import Path

import numpy as np

from ssh_bootstrap import Agent
from ssh_bootstrap.robot.driver import Driver
from ssh_bootstrap.robot.pilot import Pilot
from ssh_bootstrap.robot.scans import Scan, interpret

SONARS = 12
PWM_PER_METRE_A_SECOND = 850  # 255 drives it at about 0.3 m/s
HALF_TRACK = 0.1
DRIVER = Driver(
    radius=0.15,
    senses=[{"ranges": [f"sonar_{number}" for number in range(SONARS)], "reach": 2.0}],
    base={
        "wheels": [
            {"forward": PWM_PER_METRE_A_SECOND, "turn": side * HALF_TRACK * PWM_PER_METRE_A_SECOND}
            for side in (-1, 1)
        ]
    },
)


def parse(line):
    """The scan in a line, or None for a garbled one."""
    try:
        centimetres = np.array(line.split(b","), dtype=float)
    except ValueError:
        return None
    if len(centimetres) != SONARS:
        return None
    return Scan(DRIVER.senses[0].bearings(), interpret(centimetres / 100))


def drive(port, pilot, clock=time.monotonic):
    """Yields after each command, until the governor stops the robot."""
    governor, started, pending = pilot.governor, False, b""
    try:
        while not (started and governor.state == "stopped"):
            *lines, pending = (pending + port.read(4096)).split(b"\n")
            if lines and (scan := parse(lines[-1])):
                pilot.hear(0, scan, clock())
            started = started or not governor.start(clock())
            left, right = pilot.update(clock()).round().clip(-255, 255)
            port.write(b"%d,%d\n" % (left, right))
            yield
    finally:
        port.write(b"0,0\n")


def main(device, model=Path("serial_robot.json")):
    import serial

    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    agent = Agent.load(model) if model.exists() else Agent(**dict(DRIVER.dimensions()))
    input("Put the robot a metre or so from a wall, and press Enter. Ctrl-C stops it.")
    with serial.Serial(device, 115200, timeout=0.04) as port:
        pilot, said = Pilot(DRIVER, agent), None
        commands = drive(port, pilot)
        try:
            for _ in commands:
                if (news := f"{pilot.governor.reason}; stage {agent.status()['stage']}") != said:
                    print(said := news)
        except KeyboardInterrupt:
            pass
        finally:
            commands.close()
            pilot.worker.submit(agent.save, model).result()


if __name__ == "__main__":
    main(sys.argv[1])
