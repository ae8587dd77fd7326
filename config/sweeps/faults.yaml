# Every range-sensing robot under each single fault.
robots: [tank, synchro, omni3, omni4, ring64, uneven, lidar, arc, infrared, two_arrays, ring8, sonar]
worlds: [small_random]
faults:
  noise: {noise: 0.03}
  mixed motors: {mix: 2}
  distortion: {distortion: 2}
  dropouts: {dropouts: 0.1}
  bad channels: {dead: 1, jammed: 1}
  lag: {lag: 0.3}
  inertia: {inertia: 0.3}
  dead band: {dead_band: 0.2}
  slip: {slip: 0.1}
  people: {people: 2}
seeds: 4
first_seed: 30000
