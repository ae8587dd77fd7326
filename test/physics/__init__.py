"""Robots on physics that this project did not write, for tests and for the driving benchmark."""
