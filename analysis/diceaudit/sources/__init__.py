"""One reader per format, all yielding the games table."""
