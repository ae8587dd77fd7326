# A round rover with a throttle, a steering motor and 36 noisy range finders.
radius: 0.1
motors:
  - {forward: 0.3}  # m/s at full signal
  - {turn: 90}      # degrees/s
sensors:
  - ranges: {count: 36, max_range: 2.0}
faults: {noise: 0.01}
