"""What commit and reveal shows, over all cohorts: the findings, and their words."""
