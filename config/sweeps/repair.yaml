# Something breaks while the robot is touring.
robots: [tank, omni3, lidar]
worlds: [small_random]
faults:
  sensor dies: {mishap: {at: 200, kind: sensor dies}}
  channels swap: {mishap: {at: 200, kind: channels swap}}
  motor reverses: {mishap: {at: 200, kind: motor reverses}}
seeds: 6
first_seed: 51000
