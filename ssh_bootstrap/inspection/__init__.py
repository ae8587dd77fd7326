"""Recordings of real robots, and what their data says against what their drivers declare."""
