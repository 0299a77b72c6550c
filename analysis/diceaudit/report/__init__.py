"""Figures, HTML, PDF and Markdown. Computes no statistic."""
