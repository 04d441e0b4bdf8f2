"""Fitted estimators as JSON files and as pickles, both in the one format that `layout` defines."""

from monoopt.persistence.json_file import load, save

__all__ = ["load", "save"]
