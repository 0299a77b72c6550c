"""Smoothness against predictability, and the choice of a rule."""
