"""A monotone number for each row, as the variables p_i."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt.data import Sample
from monoopt.models.kit.components import IndexSet, OrderedVar, monotone
from monoopt.models.kit.rows import new_model, of_rows, per_row, reduction_note, sample_notes
from monoopt.reduction import Bounds
from monoopt.solvers import Solution
from monoopt.solvers.implicit import ImplicitOrder


@shared_parameters
class Values:
    """The variables p_i of (1.19), their order, and the way back from them to the user's rows.

    There is a variable for each distinct row i whose bounds differ. Make this with
    ``Values.between(sample, lower, upper)``, from what `read_sample` returned.

    Parameters
    ----------
    sample
    bounds : Bounds
        The least and the greatest answer of each distinct row.
    reduced : bool, default False
        Whether those bounds come from the reduction.
    """

    def __init__(self, sample: Sample, bounds: Bounds, reduced: bool = False) -> None:
        self.sample = sample
        self.bounds = bounds
        self.reduced = reduced
        points = (bounds.lower < bounds.upper).nonzero()[0]
        limits.check_variables(len(points))
        self.points = points[sample.first_row[points].argsort()]  # the point of each variable

    @classmethod
    @shared_parameters
    def between(cls, sample: Sample, lower: float = -np.inf, upper: float = np.inf) -> "Values":
        """The same bounds for every row.

        Parameters
        ----------
        sample
        lower, upper : float, optional
            The bounds. By default there are none.

        Returns
        -------
        Values
            The layout of the variables for this sample.
        """
        size = sample.order.size
        return cls(sample, Bounds(np.full(size, float(lower)), np.full(size, float(upper))))

    @cached_property
    def arcs(self) -> Ints:
        """The order constraints p_i >= p_j, as rows (i, j)."""
        return self.sample.first_row[self.bounds.open_arcs(self.sample.order)[:, ::-1]]

    @shared_parameters
    def new_model(self, name: str, implicit: bool = False) -> Any:
        """A model as `new_model` starts it, with the variables ``p``, their order, and ``fit``.

        Parameters
        ----------
        name : str
            The model's name.
        implicit

        Returns
        -------
        ConcreteModel
            A model that has no objective yet.
        """
        if not implicit:
            _ = self.arcs  # an order that is too large is refused before anything is built
        rows = self.sample.first_row[self.points]
        ranges = np.column_stack(self.bounds)[self.points].tolist()
        bounds = dict(zip(rows.tolist(), map(tuple, ranges), strict=True))

        model = new_model(name, self.sample)
        model.OPEN = of_rows(self.sample, IndexSet(rows))
        model.p = OrderedVar(model.OPEN, self.sample.first_row[self.sample.point], bounds=bounds)
        model.fit = per_row(model, partial(self._value, model.p), formula="p_{i}")
        if implicit:
            model.monotone = ImplicitOrder(
                partial(self._add_order, model.p),
                self.sample.order,
                model.p.values(),
                self.points,
                np.ones_like(self.points),
                binary=False,
            )
        else:
            self._add_order(model.p, model)
        return model

    def _add_order(self, p: Any, model: Any) -> None:
        model.DOMINATES = of_rows(self.sample, IndexSet(*self.arcs.T), places=(0, 1))
        model.monotone = monotone(p, model.DOMINATES)

    def _value(self, p: Any, i: int) -> Any:
        point = self.sample.point[i]
        if self.bounds.lower[point] == self.bounds.upper[point]:
            return float(self.bounds.lower[point])
        return p[int(self.sample.first_row[point])]

    def fitted(self, p: Any, solution: Solution) -> Any:
        """The value of each row in a solution.

        Parameters
        ----------
        p : Var
            The model's ``p``.
        solution : Solution
            A solution of the model.

        Returns
        -------
        array or Series
            A number for each row.
        """
        values = self.bounds.lower.copy()
        values[self.points] = solution.values(p)
        return self.sample.answer(values[self.sample.point], "fitted")

    def notes(self) -> tuple[str, ...]:
        """Lines on the data and the reduction.

        Returns
        -------
        tuple of str
            The ``notes`` of a `Formulation`.
        """
        reduction = reduction_note(self.reduced, self.sample.order.size, len(self.points))
        return *sample_notes(self.sample), reduction
