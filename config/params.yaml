# The defaults. Copy this file, and name the copy: ros2 launch ... params_file:=my_params.yaml
/**:
  ros__parameters:
    world: first
    robot: tank
    method: ""
    seed: 0
    speed: 10.0
    model: ""
    out: ""
