"""What RViz draws, as plain functions. Points are complex numbers, x + iy, in the room."""
