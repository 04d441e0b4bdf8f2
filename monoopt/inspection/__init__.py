"""Reading a model: on the screen, in a notebook or in a file."""

from monoopt.inspection.display import describe, show
from monoopt.inspection.export import write

__all__ = ["describe", "show", "write"]
