"""Dawid-Skene and its clustering form: models of classes and tags."""
