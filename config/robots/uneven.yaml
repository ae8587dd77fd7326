# Sixteen sonars, crowded at the front.
radius: 0.1
motors:
  - {forward: 0.125, turn: 50}
  - {forward: 0.125, turn: -50}
sensors:
  - ranges:
      count: 16
      max_range: 1.5
      at: [0, 12, 25, 42, 65, 90, 120, 152, 185, 215, 245, 270, 292, 314, 333, 347]
