"""Finds the roll table in an untidy one. A table in the documented form never comes here."""
