"""The topological and metrical levels (section 8): places, their layout, and routes."""
