# A ring of sonars and a ring of proximity sensors.
radius: 0.1
motors:
  - {forward: 0.125, turn: 50}
  - {forward: 0.125, turn: -50}
sensors:
  - ranges: {count: 24, max_range: 1.5}
  - proximity: {count: 12, max_range: 0.9, first: 7}
