# A scanner that sees 240 degrees, and nothing behind.
radius: 0.1
motors:
  - {forward: 0.125, turn: 50}
  - {forward: 0.125, turn: -50}
sensors:
  - ranges: {count: 81, max_range: 4.0, first: -120, step: 3}
