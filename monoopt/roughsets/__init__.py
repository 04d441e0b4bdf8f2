"""Rough sets (chapter 4): dominance-based, variable-consistency, stochastic and classical."""

from monoopt.roughsets.approximations import Approximations
from monoopt.roughsets.classical import classical, variable_precision
from monoopt.roughsets.dominance import drsa, stochastic_drsa, vc_drsa
from monoopt.roughsets.reduct_search import core, reducts, smallest_reduct

__all__ = [
    "Approximations",
    "classical",
    "core",
    "drsa",
    "reducts",
    "smallest_reduct",
    "stochastic_drsa",
    "variable_precision",
    "vc_drsa",
]
