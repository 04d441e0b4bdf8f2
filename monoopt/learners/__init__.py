"""How rules, trees, networks and utilities are learned."""
