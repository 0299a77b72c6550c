"""Guesses at a ticket's fields from the player's words, in English, for the agent to confirm."""
