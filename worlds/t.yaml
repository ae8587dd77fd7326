# Section 6.2: corridors of 6 m and 4.5 m, each 1.5 m wide, joined in a T.
room:
  polygon: [[2.25, 0], [3.75, 0], [3.75, 4.5], [6, 4.5], [6, 6], [0, 6], [0, 4.5], [2.25, 4.5]]
