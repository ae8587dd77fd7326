# Section 6.5: a round room, 3 m across.
room: {circle: [0, 0, 1.5]}
