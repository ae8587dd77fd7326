# Section 6.4: 6 m by 0.5 m.
room: {box: [0, 0, 6, 0.5]}
