"""The method of Pierce and Kuipers (1997), as published. docs/paper.md lists every mend."""
