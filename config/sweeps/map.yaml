# Mapping the paper's rooms without a compass, then trips, and finding itself after being moved.
robots: [tank_plain]
worlds: [first, empty, cluttered, t, narrow, circular]
faults:
  noise and lag: {noise: 0.01, lag: 0.2}
until: map
seeds: 5
first_seed: 2000
