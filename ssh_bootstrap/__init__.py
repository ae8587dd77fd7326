"""Map learning with uninterpreted sensors and effectors, after Pierce and Kuipers (1997)."""

from ssh_bootstrap.agent.agent import Agent

__all__ = ["Agent"]
