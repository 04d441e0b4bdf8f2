"""Which way the data say that y goes with each column, given the others."""

from monoopt.directions.suggestions import suggest_directions
from monoopt.directions.warning import contradicted_columns, warn_if_contradicted

__all__ = ["contradicted_columns", "suggest_directions", "warn_if_contradicted"]
