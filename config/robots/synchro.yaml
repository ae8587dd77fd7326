# Section 3.6: the paper's sensors, with one motor that turns and one that advances.
motors:
  - {turn: 100}
  - {forward: 0.25}
sensors:
  - ranges: {count: 24, max_range: 1.0, stuck: {20: 0.2}}
  - battery: {hours: 10}
  - compass: {directions: 4}
