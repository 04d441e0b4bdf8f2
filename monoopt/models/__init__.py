"""The thesis's problems as plain Pyomo models. A factory builds and never solves.

Equal rows share their variables, which carry the position of the first such row. Classes are
numbered 1..K from the lowest. The package `kit` has the parts for a factory of your own.
"""

from monoopt.models import kit
from monoopt.models.approximation import monotone_approximation
from monoopt.models.choquet import choquet
from monoopt.models.flow import flow_network, max_flow
from monoopt.models.intervals import interval_loss
from monoopt.models.likelihood import multiclass_mle
from monoopt.models.lpboost import lpboost_dual
from monoopt.models.regression import isotonic_regression
from monoopt.models.sugeno import sugeno
from monoopt.models.utadis import utadis
from monoopt.models.values import monotone_values

__all__ = [
    "choquet",
    "flow_network",
    "interval_loss",
    "isotonic_regression",
    "kit",
    "lpboost_dual",
    "max_flow",
    "monotone_approximation",
    "monotone_values",
    "multiclass_mle",
    "sugeno",
    "utadis",
]
