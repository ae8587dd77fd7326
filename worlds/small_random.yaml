# A new floor plan of two rooms for each seed.
plan: {rooms: 2}
