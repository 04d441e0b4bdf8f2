"""How rule models are learned."""
