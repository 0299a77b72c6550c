"""The design study's results, as written to `study.json`."""
