"""Thin adapters between a review and the bundles built from js/."""
