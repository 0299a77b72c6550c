"""Puts the sections into one document, and holds what they share."""
