# A new floor plan of one to six rooms for each seed.
plan: {}
