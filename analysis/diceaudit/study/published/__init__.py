"""The two articles' figures, reproduced."""
