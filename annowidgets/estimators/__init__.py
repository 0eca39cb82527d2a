"""The labelled, pandas-facing face of the models."""
