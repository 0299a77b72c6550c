"""The roll table, its validation, and the games table that it is packed into."""
