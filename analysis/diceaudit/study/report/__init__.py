"""The design study's report."""
