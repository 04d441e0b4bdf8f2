"""The parts that every factory is made of, for writing one more.

A factory reads its input as a sample, starts a model with `new_model`, adds monotone variables
through `Values` or `Thresholds`, writes its own objective, and attaches a `Formulation`.
"""

from monoopt.data import read_classes, read_sample, read_values
from monoopt.models.kit.components import IndexSet, weighted_sum, without_garbage_collection
from monoopt.models.kit.rows import new_model, per_row, sample_notes
from monoopt.models.kit.thresholds import Thresholds
from monoopt.models.kit.values import Values
from monoopt.solvers import Formulation

__all__ = [
    "Formulation",
    "IndexSet",
    "Thresholds",
    "Values",
    "new_model",
    "per_row",
    "read_classes",
    "read_sample",
    "read_values",
    "sample_notes",
    "weighted_sum",
    "without_garbage_collection",
]
