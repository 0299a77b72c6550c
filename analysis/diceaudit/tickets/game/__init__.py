"""One game under its rule: sound games to compare it with, its chart and its cards."""
