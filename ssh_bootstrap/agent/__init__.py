"""The stages of learning, their wiring, and the agent that runs them in one process."""
