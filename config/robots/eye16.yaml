# The roving eye with 16 by 16 receptors, for the world 'picture'.
radius: 0.2
motors:
  - {turn: 100}      # rotate
  - {left: 0.25}     # slip
  - {forward: 0.25}  # slide
sensors:
  - eye: {size: 16, width: 0.4}
