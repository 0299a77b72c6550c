"""The store's completed games, beside simulated ones."""
