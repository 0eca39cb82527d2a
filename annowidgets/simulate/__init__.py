"""Seeded, simulated crowds whose truth is known."""
