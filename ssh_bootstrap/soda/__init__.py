"""Self-Organizing Distinctive-state Abstraction (Provost, Kuipers and Miikkulainen 2004)."""
