# The runs of `robots`, with random and with curious babbling, as far as the first wall followed.
robots: [tank, synchro, omni3, omni4, ring64, uneven, lidar, arc, infrared, two_arrays, ring8, sonar]
worlds: [random]
methods: [fast, curious]
seeds: 10
first_seed: 21000
until: follow
