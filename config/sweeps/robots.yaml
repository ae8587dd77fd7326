# Every range-sensing robot, with no fault but scrambled wiring.
robots: [tank, synchro, omni3, omni4, ring64, uneven, lidar, arc, infrared, two_arrays, ring8, sonar]
worlds: [random]
seeds: 10
first_seed: 21000
