"""The page of evidence that goes with a reply."""
