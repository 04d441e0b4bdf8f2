"""The user's table to ranks, merged points and weights, and answers back to the user's rows."""

from monoopt.data.axis import Axis
from monoopt.data.cells import Cells, as_floats, take_rows
from monoopt.data.columns import Column, Schema
from monoopt.data.declarations import ColumnSpec, Directions
from monoopt.data.encoder import Encoder, Ranks, dominance_of
from monoopt.data.samples import (
    ClassSample,
    Sample,
    ValueSample,
    class_shares,
    read_classes,
    read_ranked,
    read_sample,
    read_values,
)
from monoopt.data.targets import Classes
from monoopt.data.unknown import check_unknown, stand_ins

__all__ = [
    "Axis",
    "Cells",
    "ClassSample",
    "Classes",
    "Column",
    "ColumnSpec",
    "Directions",
    "Encoder",
    "Ranks",
    "Sample",
    "Schema",
    "ValueSample",
    "as_floats",
    "check_unknown",
    "class_shares",
    "dominance_of",
    "read_classes",
    "read_ranked",
    "read_sample",
    "read_values",
    "stand_ins",
    "take_rows",
]
