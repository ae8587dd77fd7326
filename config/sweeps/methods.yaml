# The default method against the published one, with and without noise.
worlds: [first, cluttered]
faults:
  none: {}
  noisy: {noise: 0.01}
methods: [fast, paper]
seeds: 20
