# Section 6.1: 6 m by 4 m, with four rectangular obstacles. Their layout is our assumption.
room: {box: [0, 0, 6, 4]}
obstacles:
  - box: [1.2, 2.5, 3.4, 2.8]
  - box: [1.2, 0, 1.9, 1.2]
  - box: [4.1, 1.15, 4.8, 1.65]
  - box: [5.0, 3.1, 6, 4]
