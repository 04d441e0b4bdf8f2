"""What the one-call functions return.

Per-row fields are NumPy arrays in the user's row order, or pandas objects on the user's index
where pandas came in.
"""

import html
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

ROWS_DISPLAYED = 10


class Report:
    """Prints as a few headline figures, and shows in a notebook with its table, escaped."""

    def summary(self) -> dict[str, Any]:
        """The headline figures.

        Returns
        -------
        dict
            The figures that ``repr`` shows, by name.
        """
        raise NotImplementedError

    def to_frame(self) -> "pd.DataFrame":
        """The details, as a table.

        Returns
        -------
        DataFrame
            The result's fields as columns.
        """
        raise NotImplementedError

    def _displayed(self) -> "pd.DataFrame":
        return self.to_frame()

    def __repr__(self) -> str:
        figures = ", ".join(
            f"{name}={value:.10g}" if isinstance(value, float) else f"{name}={value!r}"
            for name, value in self.summary().items()
        )
        return f"{type(self).__name__}({figures})"

    def _repr_html_(self) -> str:
        table = self._displayed().to_html(max_rows=ROWS_DISPLAYED, escape=True)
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
        return self._columns(*(field.name for field in fields(self)[len(fields(Result)) :]))

    def _columns(self, *names: str) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame({name: getattr(self, name) for name in names})


@dataclass(frozen=True, repr=False, eq=False)
class Relabelling(Result):
    """A cheapest monotone relabelling.

    Attributes
    ----------
    labels : array or Series
        The new label of each row. Where optima tie, this is ``least``; with ``max_changes`` or
        ``class_sizes`` on a large table, it is any one of them.
    changed : array or Series
        Whether each row's label differs from y.
    least, greatest : array or Series
        The optima between which all others lie. With ``max_changes`` or ``class_sizes``, they are
        optima with the lowest and the highest total of labels; on a large table these are found
        when first read, which is a search of its own.
    ambiguous : array or Series
        Whether ``least`` and ``greatest`` differ in each row.
    objective : float
        The loss, summed over the rows.
    bound, gap : float
        No relabelling has a loss below ``bound``, and ``gap`` is the share of the objective that
        lies above it. It is 0 unless ``gap=`` or ``time_limit=`` ended the search early.
    solver : str
        The route that was taken.
    """

    labels: Any
    changed: Any
    bound: float
    _sample: Any  # the `ClassSample` that was relabelled
    _extremes: Any  # the least and the greatest class of each point, or a function that finds them
    _certify: Callable[[], "pd.DataFrame"]

    @property
    def gap(self) -> float:
        return 1 - self.bound / self.objective if self.bound < self.objective else 0.0

    @cached_property
    def least(self) -> Any:
        return self._sample.answer_labels(self._ends[0], "least")

    @cached_property
    def greatest(self) -> Any:
        return self._sample.answer_labels(self._ends[1], "greatest")

    @cached_property
    def ambiguous(self) -> Any:
        return self._sample.answer(self._ends[0] != self._ends[1], "ambiguous")

    @property
    def _knows_ties(self) -> bool:
        """Whether ``least``, ``greatest`` and ``ambiguous`` come without another search."""
        return not callable(self._extremes)

    @cached_property
    def _ends(self) -> list[Any]:
        extremes = self._extremes if self._knows_ties else self._extremes()
        return [classes[self._sample.point] for classes in extremes]

    def certificate(self) -> "pd.DataFrame":
        """The pairs of rows that prove that no cheaper monotone relabelling exists.

        In each pair, row ``better`` dominates row ``worse``, yet only ``worse`` has the class
        ``at_least`` or more. So one of the two must cross that threshold. At each threshold, the
        amounts of a row add up to no more than its crossing would cost, and all the amounts add
        up to the loss. This needs the absolute or a linear loss.

        Returns
        -------
        DataFrame
            The columns ``better``, ``worse``, ``at_least`` and ``amount``. Rows go by their index
            labels if pandas came in, and else by position.

        Examples
        --------
        >>> from monoopt import relabel
        >>> relabel([0, 1, 2], [2, 1, 3]).certificate()
           better  worse  at_least  amount
        0       1      0         2     1.0
        """
        return self._certify()

    def to_html(self, path: str | PathLike[str] | None = None, *, cases: int = 100) -> str | None:
        """A page to hand on, with the decisions that must change and a counter-example for each.

        Parameters
        ----------
        path : str or path, optional
            A file to write the page to.
        cases : int, default 100
            How many of the changed rows to show, the most doubtful first.

        Returns
        -------
        str or None
            Without a path, one self-contained HTML page, which names the rows by their index.
        """
        from monoopt.export.report import deliver, relabelling_page

        return deliver(relabelling_page(self, cases), path)

    def summary(self) -> dict[str, Any]:
        figures = {"rows": len(self.labels), "changed": int(self.changed.sum())}
        ties = {"ambiguous": int(self.ambiguous.sum())} if self._knows_ties else {}
        gap = {"bound": self.bound, "gap": self.gap} if self.gap else {}
        return {**figures, **ties, **super().summary(), **gap}

    def to_frame(self) -> "pd.DataFrame":
        return self._columns("labels", "least", "greatest", "ambiguous", "changed")

    def _displayed(self) -> "pd.DataFrame":
        return self.to_frame() if self._knows_ties else self._columns("labels", "changed")


@dataclass(frozen=True, repr=False, eq=False)
class Regression(Result):
    """An isotonic regression.

    Attributes
    ----------
    fitted : array or Series
        The monotone value of each row.
    objective : float
        The loss, summed over the rows.
    solver : str
        The route that was taken.
    """

    fitted: Any


@dataclass(frozen=True, repr=False, eq=False)
class Intervals(Result):
    """The narrowest optimal interval of classes for each row.

    Attributes
    ----------
    lower, upper : array or Series
        The lowest and the highest class of each row's interval.
    objective : float
        The loss, summed over the rows.
    solver : str
        The route that was taken.
    """

    lower: Any
    upper: Any


@dataclass(frozen=True, repr=False, eq=False)
class Probabilities(Result):
    """Monotone class probabilities.

    Attributes
    ----------
    probabilities : array or DataFrame
        Rows x classes. Each row adds up to 1.
    classes : array
        The class of each column, from the lowest up.
    gap : float
        A proved bound on the objective's relative distance from the optimum.
    objective : float
        The loss, summed over the rows.
    solver : str
        The route that was taken.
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
