"""The design study's calculations.

A measure is an array whose first axis holds one replicate for each seed. An exact measure has a
single replicate, so sums and means are written once for both kinds.
"""
