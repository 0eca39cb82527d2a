"""Altair charts of fitted models."""
