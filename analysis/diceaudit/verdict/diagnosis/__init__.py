"""After an alarm: what is off, since when, which named rival explains it, and where to look."""
