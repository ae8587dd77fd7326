# Random and curious babbling on the paper's tank, with and without a channel of pure noise.
worlds: [t, random]
faults:
  none: {}
  jammed: {jammed: 1}
methods: [fast, curious]
seeds: 20
first_seed: 22000
until: follow
