# Three omni wheels, 120 degrees apart.
radius: 0.1
motors:
  - {forward: -0.144, left: 0.083, turn: 33}
  - {left: -0.167, turn: 33}
  - {forward: 0.144, left: 0.083, turn: 33}
sensors:
  - ranges: {count: 24, max_range: 1.0}
