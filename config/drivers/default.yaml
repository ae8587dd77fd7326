# The defaults, for any robot with a LaserScan on `scan` and a Twist or TwistStamped on `cmd_vel`.
# Copy this file, and name the copy: ros2 launch ssh_bootstrap robot.launch.py driver:=my_robot.yaml
radius: 0.22   # metres from the sensor to the furthest that the body sweeps, turning on the spot
period: 0.2
senses:
  - {scan: scan, bins: 72, reach: 3.0}
base:
  topic: cmd_vel
  type: auto
  holonomic: false
  onboard: false
limits:
  speed: 0.15
  turn: 1.0
  acceleration: 0.5
  turn_acceleration: 3.0
  margin: 0.06
  seconds: 1800
  metres: 200
stops: []
