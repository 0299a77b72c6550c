"""The verdict over whatever analyses there are: evidence, diagnosis, and the audit's report."""
