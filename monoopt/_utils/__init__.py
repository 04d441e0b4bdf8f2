"""Small helpers that know nothing of monotonicity."""
