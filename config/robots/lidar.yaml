# A 360-beam lidar at 5 Hz.
period: 0.2
radius: 0.1
motors:
  - {forward: 0.125, turn: 50}
  - {forward: 0.125, turn: -50}
sensors:
  - ranges: {count: 360, max_range: 8.0, step: 1}
