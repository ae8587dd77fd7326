# ros2_control's diff_drive_controller, under that name. Copy this and set your robot's radius.
radius: 0.3
base:
  topic: diff_drive_controller/cmd_vel   # it brakes once a stamp is older than cmd_vel_timeout
  type: TwistStamped
