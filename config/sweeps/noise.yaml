# How precise the primitives are at 2 cm of noise.
worlds: [small_random]
faults: {noise: {noise: 0.02}}
minutes: 3
seeds: 20
first_seed: 70000
