"""Statistics that fit no model: agreement coefficients, and the test of what is a habit."""
