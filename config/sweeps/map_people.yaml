# The same with somebody walking about all the while.
robots: [tank_plain]
worlds: [small_random]
faults:
  passer-by: {noise: 0.01, lag: 0.2, people: 1}
until: map
seeds: 20
first_seed: 5000
