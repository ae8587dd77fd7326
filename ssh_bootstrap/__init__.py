"""Map learning with uninterpreted sensors and effectors, after Pierce and Kuipers (1997)."""

import pkgutil
from typing import TYPE_CHECKING

__all__ = ["Agent"]

if TYPE_CHECKING:
    from ssh_bootstrap.agent.agent import Agent
else:

    def __getattr__(name: str) -> type:
        """Loads the learner on first use, so that no other module has to wait for it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return pkgutil.resolve_name("ssh_bootstrap.agent.agent:Agent")
