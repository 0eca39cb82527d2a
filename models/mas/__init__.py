"""Multidimensional annotation scaling and its baselines: models of any label that has a distance."""
