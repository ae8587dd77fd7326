# TurtleBot 4, Standard or Lite. Undock it first.
# The body is 0.342 m across, and the Standard's lidar is 0.04 m behind its centre.
radius: 0.22
base:
  topic: cmd_vel   # TwistStamped on Jazzy. The Create 3 stops by itself when commands do.
limits:
  reverse: 0.08    # it has no cliff sensors behind, so it refuses to back up far
stops:
  # irobot_create_msgs/HazardDetection: BUMP, CLIFF, STALL and WHEEL_DROP, but not BACKUP_LIMIT.
  - {topic: hazard_detection, field: detections.type, equals: [1, 2, 3, 4]}
  - {topic: battery_state, field: percentage, above: 0, below: 0.12}
