"""Pictures of tables, models and rules, on Matplotlib, which the extra ``plot`` installs.

Each function draws on ``ax``, or on a new figure, and returns the axes.
"""

from monoopt.plot.graphs import flow, hasse
from monoopt.plot.matrices import sparsity
from monoopt.plot.planes import relabelling, surface
from monoopt.plot.rules import effects
from monoopt.plot.utilities import utilities

__all__ = ["effects", "flow", "hasse", "relabelling", "sparsity", "surface", "utilities"]
