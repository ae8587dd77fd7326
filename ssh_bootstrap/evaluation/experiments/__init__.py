"""The experiments of Pierce and Kuipers (1997), and the claims that they test."""
