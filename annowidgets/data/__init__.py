"""Validated annotations, and the ids, limits and gold that go with them."""
