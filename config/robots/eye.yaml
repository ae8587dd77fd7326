# The roving eye of section 2.5, for the world 'picture'. Its speeds are our assumptions.
radius: 0.2
motors:
  - {turn: 100}      # rotate
  - {left: 0.25}     # slip
  - {forward: 0.25}  # slide
sensors:
  - eye: {size: 5, width: 0.4}
  - battery: {hours: 10}
  - compass: {directions: 4}
