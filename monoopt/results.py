"""What the one-call functions return.

Per-row fields are NumPy arrays in the user's row order, or pandas objects on the user's index
where pandas came in.
"""

import html
from dataclasses import dataclass, fields
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

ROWS_DISPLAYED = 10


class Report:
    """Prints as a few headline figures, and shows in a notebook with its table, escaped."""

    def summary(self) -> dict[str, Any]:
        """The headline figures, by name."""
        raise NotImplementedError

    def to_frame(self) -> "pd.DataFrame":
        """The details, as a table."""
        raise NotImplementedError

    def __repr__(self) -> str:
        figures = ", ".join(
            f"{name}={value:.10g}" if isinstance(value, float) else f"{name}={value!r}"
            for name, value in self.summary().items()
        )
        return f"{type(self).__name__}({figures})"

    def _repr_html_(self) -> str:
        table = self.to_frame().to_html(max_rows=ROWS_DISPLAYED, escape=True)
        # The classes keep a notebook from reading the user's dollar signs as maths.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><code>{html.escape(repr(self))}</code></p>{table}</div>"
        )


@dataclass(frozen=True, repr=False, eq=False)
class Result(Report):
    """An optimum: ``objective`` is the loss summed over rows, ``solver`` the route taken."""

    objective: float
    solver: str

    def summary(self) -> dict[str, Any]:
        return {"objective": self.objective, "solver": self.solver}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        names = [field.name for field in fields(self)[len(fields(Result)) :]]
        return pd.DataFrame({name: getattr(self, name) for name in names if name[0] != "_"})


@dataclass(frozen=True, repr=False, eq=False)
class Relabelling(Result):
    """A cheapest monotone relabelling.

    Every optimum lies between ``least`` and ``greatest``, and ``labels`` is ``least``.
    ``ambiguous`` marks the rows where the two differ, ``changed`` those where ``labels`` is not y.
    """

    labels: Any
    least: Any
    greatest: Any
    ambiguous: Any
    changed: Any
    _sample: Any  # the `ClassSample` that was relabelled

    def to_html(self, path: str | PathLike[str] | None = None, *, cases: int = 100) -> str:
        """A page to hand on, with the decisions that must change and a counter-example for each.

        Parameters
        ----------
        path : str or path, optional
            A file to write the page to.
        cases : int, default 100
            How many of the changed rows to show, the most doubtful first.

        Returns
        -------
        str
            One self-contained HTML page, which names the rows by their index.
        """
        from monoopt.export.report import deliver, relabelling_page

        return deliver(relabelling_page(self, cases), path)

    def summary(self) -> dict[str, Any]:
        return {
            "rows": len(self.labels),
            "changed": int(self.changed.sum()),
            "ambiguous": int(self.ambiguous.sum()),
            **super().summary(),
        }


@dataclass(frozen=True, repr=False, eq=False)
class Regression(Result):
    """An isotonic regression: ``fitted`` is the monotone value of each row."""

    fitted: Any


@dataclass(frozen=True, repr=False, eq=False)
class Intervals(Result):
    """The narrowest optimal interval of classes, ``lower`` to ``upper``, for each row."""

    lower: Any
    upper: Any


@dataclass(frozen=True, repr=False, eq=False)
class Probabilities(Result):
    """``probabilities`` has a row per row and a column for each of ``classes``.

    ``gap`` is a proved bound on the objective's relative distance from the optimum.
    """

    probabilities: Any
    classes: Any
    gap: float

    def summary(self) -> dict[str, Any]:
        return {**super().summary(), "gap": self.gap}

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        index = getattr(self.probabilities, "index", None)
        return pd.DataFrame(np.asarray(self.probabilities), index=index, columns=self.classes)
