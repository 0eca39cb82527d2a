"""A self-contained HTML page of findings."""
