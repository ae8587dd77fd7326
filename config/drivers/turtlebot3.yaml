# TurtleBot3 Burger, under turtlebot3_bringup. For a Waffle, copy this and set the radius to 0.31.
# The back corners are 0.124 m from the axle, and the lidar 0.032 m (turtlebot3_burger.urdf).
radius: 0.16
base:
  topic: cmd_vel   # TwistStamped on Jazzy, or Twist if enable_stamped_cmd_vel is false
  onboard: true    # turtlebot3_node keeps the motors' heartbeat going whether or not commands come
stops:
  # Its `percentage` runs to 100, so go by the voltage. Below 7 V there is no battery.
  - {topic: battery_state, field: voltage, above: 7.0, below: 11.0, required: false}
