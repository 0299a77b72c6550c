"""What a ticket asks, from Python values, a batch file or a paste."""
