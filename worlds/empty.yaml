# Section 6.3: an empty room, 6 m by 4 m.
room: {box: [0, 0, 6, 4]}
