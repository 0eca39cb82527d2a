"""One file a format, each ending in the same validated Annotations."""
