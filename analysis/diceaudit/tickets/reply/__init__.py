"""The reply to a player, and its template."""
