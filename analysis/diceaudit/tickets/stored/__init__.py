"""What the store adds: the player's other games, and everybody else's."""
