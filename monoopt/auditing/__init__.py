"""Checks of monotonicity: of a table's rows against each other, and of any fitted model."""

from monoopt.auditing.models import MonotonicityCheck, check_monotone
from monoopt.auditing.tables import Audit, audit

__all__ = ["Audit", "MonotonicityCheck", "audit", "check_monotone"]
