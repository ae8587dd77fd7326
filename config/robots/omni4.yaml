# Four mecanum wheels: four motors, three degrees of freedom.
radius: 0.1
motors:
  - {forward: 0.0625, left: -0.0625, turn: -25}
  - {forward: 0.0625, left: 0.0625, turn: 25}
  - {forward: 0.0625, left: 0.0625, turn: -25}
  - {forward: 0.0625, left: -0.0625, turn: 25}
sensors:
  - ranges: {count: 24, max_range: 1.0}
