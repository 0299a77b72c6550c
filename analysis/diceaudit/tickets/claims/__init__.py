"""What a player may claim: one class to a file, listed in `registry`. Start from `base`."""
