"""Reading a model: on the screen, in a notebook or in a file."""

from monoopt.inspection.display import describe, show
from monoopt.inspection.export import write
from monoopt.inspection.formulas import latex

__all__ = ["describe", "latex", "show", "write"]
