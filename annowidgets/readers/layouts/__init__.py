"""The ways in which a plain table holds labels: long, wide, nested, or in pieces."""
