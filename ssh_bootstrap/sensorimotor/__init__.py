"""Sensor groups, their layout, and the primitive actions (sections 2 and 3)."""
