# Section 2.1: 6 m by 4 m, with "a number of walls and obstacles". Their layout is our assumption.
room: {box: [0, 0, 6, 4]}
obstacles:
  - box: [1.9, 0, 2.1, 1.6]
  - box: [4.6, 2.7, 6, 2.9]
  - box: [3.5, 1.2, 4.3, 1.6]
  - circle: [1.4, 2.8, 0.15]
