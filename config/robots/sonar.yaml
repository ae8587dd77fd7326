# Realistic sonar: a wide cone, no echo from an oblique wall, fired in three turns.
radius: 0.1
motors:
  - {forward: 0.125, turn: 50}
  - {forward: 0.125, turn: -50}
sensors:
  - ranges: {count: 16, max_range: 2.0, cone: 30, oblique: 45, turns: 3}
