"""E-values, intervals, classical tests and exact odds."""
