"""Runs in the simulator, scored against ground truth."""
