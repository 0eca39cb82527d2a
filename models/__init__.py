"""Numerics only: integer and float arrays in, frozen results out."""
