# Proximity sensors, which read higher when near.
radius: 0.1
motors:
  - {forward: 0.125, turn: 50}
  - {forward: 0.125, turn: -50}
sensors:
  - proximity: {count: 16, max_range: 0.9}
