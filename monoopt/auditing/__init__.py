"""Checks of monotonicity: of a table's rows against each other, and of any fitted model."""

from monoopt.auditing.tables import Audit, audit

__all__ = ["Audit", "audit"]
