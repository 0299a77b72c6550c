"""Bags, the counter die and shuffles, on one die."""
