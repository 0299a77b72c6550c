"""The support desk: one web page for agents, and a JSON route for help-desk systems.

The server's process only guards and routes. Tickets are answered in `workers`, one at a time in
each, so requests share nothing and one that runs too long can be stopped.
"""
