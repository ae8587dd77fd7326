# The paper's tank, wired at random: sense channels shuffled, treads swapped and negated.
motors:
  - {forward: 0.125, turn: 50}
  - {forward: 0.125, turn: -50}
sensors:
  - ranges: {count: 24, max_range: 1.0, stuck: {20: 0.2}}
  - battery: {hours: 10}
  - compass: {directions: 4}
faults: {scramble: 3}
