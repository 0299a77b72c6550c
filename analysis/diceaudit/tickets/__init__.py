"""The answer to one player's complaint."""
