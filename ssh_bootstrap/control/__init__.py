"""Action models and the behaviours built on them (sections 4.2 and 5)."""
