"""The two stored formats, which every later release must open: the gold log and saved models."""
