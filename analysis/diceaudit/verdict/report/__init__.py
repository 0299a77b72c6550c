"""The audit's report. `page.py` sets the order of its parts. Each analysis brings its own."""
