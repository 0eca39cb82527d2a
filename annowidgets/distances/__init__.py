"""Comparing labels, remembering the results, and merging labels into one answer."""
