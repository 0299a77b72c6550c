"""What can be measured of a rule, exactly or by simulation.

A measure is an array whose first axis holds one replicate for each seed. An exact measure has a
single replicate, so sums and means are written once for both kinds.
"""
