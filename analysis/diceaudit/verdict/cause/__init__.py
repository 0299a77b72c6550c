"""After an alarm: is it the dice, the record, or either? `attribution` decides."""
