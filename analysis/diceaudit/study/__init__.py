"""The design study: measures of each rule, then findings, then the report."""
