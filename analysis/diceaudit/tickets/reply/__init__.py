"""The reply to a player, and the evidence page that goes with it."""
