"""Gold, its log, refits and suggestions; fully usable without a browser."""
