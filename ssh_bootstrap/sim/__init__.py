"""Simulated worlds, bodies and sensors."""
