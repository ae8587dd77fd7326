# Only eight sonars.
radius: 0.1
motors:
  - {forward: 0.125, turn: 50}
  - {forward: 0.125, turn: -50}
sensors:
  - ranges: {count: 8, max_range: 1.5}
