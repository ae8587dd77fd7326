# The paper's tank without its compass, so that nothing tells one corner of a room from another.
motors:
  - {forward: 0.125, turn: 50}
  - {forward: 0.125, turn: -50}
sensors:
  - ranges: {count: 24, max_range: 1.0, stuck: {20: 0.2}}
  - battery: {hours: 10}
