# The same in random plans of one to six rooms.
robots: [tank_plain]
worlds: [random]
faults:
  noise and lag: {noise: 0.01, lag: 0.2}
until: map
seeds: 50
first_seed: 2000
