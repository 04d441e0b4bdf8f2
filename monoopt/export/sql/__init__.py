"""A rule model as one SELECT statement."""

from monoopt.export.sql.query import Scoring, select

__all__ = ["Scoring", "select"]
