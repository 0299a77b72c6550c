"""The analyses, a module or a folder each. `catalogue` lists them.

Each owns its tally, checks, weight, advice, result tables and report section. They share what is
in `common`, and never import each other.
"""
