"""The user's table to ranks, merged points and weights, and answers back to the user's rows."""

from monoopt.data.columns import Cells, Column, Directions, Schema, take_rows
from monoopt.data.samples import (
    ClassSample,
    Sample,
    ValueSample,
    class_shares,
    dominance_of,
    read_classes,
    read_sample,
    read_values,
)
from monoopt.data.targets import Classes

__all__ = [
    "Cells",
    "ClassSample",
    "Classes",
    "Column",
    "Directions",
    "Sample",
    "Schema",
    "ValueSample",
    "class_shares",
    "dominance_of",
    "read_classes",
    "read_sample",
    "read_values",
    "take_rows",
]
