# The robot of Pierce and Kuipers, section 2.1: a point with two treads, at 10 Hz.
# The paper gives no speeds. 0.25 m/s and 100 degrees/s are our assumptions.
period: 0.1
radius: 0.0
motors:
  - {forward: 0.125, turn: 50}   # right tread
  - {forward: 0.125, turn: -50}  # left tread
sensors:
  - ranges: {count: 24, max_range: 1.0, stuck: {20: 0.2}}  # channels 0-23, clockwise from the front
  - battery: {hours: 10}                                   # channel 24
  - compass: {directions: 4}                               # channels 25-28: E, N, W, S
