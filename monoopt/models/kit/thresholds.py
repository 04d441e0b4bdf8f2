"""A monotone class for each row, as the variables d_ik = "the class of row i is at least k"."""

from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from monoopt import limits
from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt.data import ClassSample
from monoopt.errors import InputError
from monoopt.inspection.notation import Latex
from monoopt.models.kit.components import IndexSet, OrderedVar, monotone, nested, weighted_sum
from monoopt.models.kit.rows import new_model, of_rows, per_row, reduction_note, sample_notes
from monoopt.reduction import Bounds, bounds_of
from monoopt.solvers import Solution
from monoopt.solvers.implicit import ImplicitOrder


@shared_parameters
class Thresholds:
    """The variables d_ik of (3.11), their order, and the way back from them to labels.

    There is a variable for each distinct row i and each class k that its bounds leave open. Make
    this with ``Thresholds.of(sample)``, from what `read_classes` returned.

    Parameters
    ----------
    sample
    bounds : Bounds
        The least and the greatest answer of each distinct row.
    reduced : bool, default False
        Whether those bounds come from the reduction.
    """

    def __init__(self, sample: ClassSample, bounds: Bounds, reduced: bool = False) -> None:
        self.sample = sample
        self.bounds = bounds
        self.reduced = reduced
        limits.check_variables(int((bounds.upper - bounds.lower).sum()))
        points, thresholds = bounds.open_pairs()
        by_row = sample.first_row[points].argsort(kind="stable")
        # The point and the threshold of each variable. Thresholds count from 1, so k is one more.
        self.points = points[by_row]
        self.thresholds = thresholds[by_row]

    @classmethod
    @shared_parameters
    def of(cls, sample: ClassSample, reduce: bool = False) -> "Thresholds":
        """Every class open to every row; with ``reduce``, only those that (3.12) leaves open.

        Parameters
        ----------
        sample, reduce

        Returns
        -------
        Thresholds
            The layout of the variables for this sample.
        """
        bounds = bounds_of(sample, sample.labels) if reduce else Bounds.unreduced(sample)
        return cls(sample, bounds, reduce)

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The index (i, k) of each variable."""
        rows, classes = self.sample.first_row[self.points], self.thresholds + 1
        return list(zip(rows.tolist(), classes.tolist(), strict=True))

    @cached_property
    def arcs(self) -> Ints:
        """The order constraints d_ik >= d_jk, as rows (i, j, k)."""
        limits.check_constraints(len(self.points))
        low, high, threshold = self.bounds.open_arc_thresholds(self.sample.order).T
        row = self.sample.first_row
        return np.column_stack([row[high], row[low], threshold + 1])

    @shared_parameters
    def new_model(self, name: str, implicit: bool = False) -> Any:
        """A model as `new_model` starts it, with the set ``OPEN`` of the pairs (i, k).

        Parameters
        ----------
        name : str
            The model's name.
        implicit

        Returns
        -------
        ConcreteModel
            A model that has no variables yet.
        """
        if not implicit:
            _ = self.arcs  # an order that is too large is refused before anything is built
        model = new_model(name, self.sample)
        rows = self.sample.first_row[self.points]
        model.OPEN = of_rows(self.sample, IndexSet(rows, self.thresholds + 1))
        return model

    def variables(self, model: Any, **options: Any) -> Any:
        """A family of variables over ``OPEN``, from 0 to 1.

        Parameters
        ----------
        model : ConcreteModel
            The model from `new_model`.
        **options
            Further arguments of Pyomo's ``Var``.

        Returns
        -------
        Var
            The family, which the caller puts on the model.
        """
        return OrderedVar(
            model.OPEN, self.sample.first_row[self.sample.point], bounds=(0, 1), **options
        )

    @shared_parameters
    def add_order(self, model: Any, d: Any, implicit: bool = False) -> None:
        """Add the constraints ``monotone`` and ``nested`` on d, or one implicit order for both.

        Parameters
        ----------
        model : ConcreteModel
            The model from `new_model`.
        d : Var
            The family from `variables`.
        implicit
        """
        if implicit:
            model.monotone = ImplicitOrder(
                partial(self.add_order, d=d),
                self.sample.order,
                d.values(),
                self.points,
                self.thresholds,
                binary=True,
            )
        else:
            self.add_order_sets(model)
            model.monotone = monotone(d, model.DOMINATES)
            model.nested = nested(d, model.STEPS)

    def add_order_sets(self, model: Any) -> None:
        """Add ``DOMINATES``, of the (i, j, k), and ``STEPS``, of the (i, k) with k + 1 open too.

        Parameters
        ----------
        model : ConcreteModel
            The model from `new_model`.
        """
        has_next = self.thresholds < self.bounds.upper[self.points]
        rows = self.sample.first_row[self.points[has_next]]
        model.DOMINATES = of_rows(self.sample, IndexSet(*self.arcs.T), places=(0, 1))
        model.STEPS = of_rows(self.sample, IndexSet(rows, self.thresholds[has_next] + 1))

    def linear_form(self, loss: Floats) -> tuple[float, Floats]:
        """The total loss as a constant and a cost per d_ik (3.10).

        Parameters
        ----------
        loss : array
            The K x K matrix ``loss[true class, new class]``.

        Returns
        -------
        float, array
            The constant, and the costs in the order of ``pairs``.
        """
        total = self.sample.class_weights() @ loss
        cost = total[self.points, self.thresholds] - total[self.points, self.thresholds - 1]
        constant = total[np.arange(len(total)), self.bounds.lower].sum()
        return float(constant), cost

    def costs(self, loss: Floats) -> tuple[float, dict[tuple[int, int], float]]:
        """The total loss as a constant and a cost for each index of d.

        Parameters
        ----------
        loss : array
            The K x K matrix ``loss[true class, new class]``.

        Returns
        -------
        float, dict
            The constant, and the costs by (i, k).
        """
        constant, cost = self.linear_form(loss)
        return constant, dict(zip(self.pairs, cost.tolist(), strict=True))

    def total(self, loss: Floats, d: Any) -> Any:
        """The total loss, for an objective.

        Parameters
        ----------
        loss : array
            The K x K matrix ``loss[true class, new class]``.
        d : Var
            The family from `variables`.

        Returns
        -------
        expression
            A linear expression in d.
        """
        constant, cost = self.linear_form(loss)
        return weighted_sum(cost, d.values(), constant)

    def at_least(self, d: Any, i: int, k: int) -> Any:
        """d_ik for any row and any k.

        Parameters
        ----------
        d : Var
            The family from `variables`.
        i, k : int
            A row's position, and a class's number.

        Returns
        -------
        variable or int
            The variable, or else the 0 or 1 that the bounds decide.
        """
        point = self.sample.point[i]
        if k <= self.bounds.lower[point] + 1:
            return 1
        if k > self.bounds.upper[point] + 1:
            return 0
        return d[int(self.sample.first_row[point]), k]

    def class_numbers(self, model: Any, d: Any) -> Any:
        """For each row, the expression of its class number: 1 + the sum over k of d_ik.

        Parameters
        ----------
        model : ConcreteModel
            The model from `new_model`.
        d : Var
            The family from `variables`.

        Returns
        -------
        Expression
            A family over ``ROWS``.
        """
        formula = rf"1 + \sum_{{k}} {Latex().symbol(d)}_{{i,k}}"
        return per_row(model, partial(self._class_number, d), formula=formula)

    def _class_number(self, d: Any, i: int) -> Any:
        point = self.sample.point[i]
        first = int(self.sample.first_row[point])
        lowest, highest = int(self.bounds.lower[point]) + 1, int(self.bounds.upper[point]) + 1
        return lowest + sum(d[first, k] for k in range(lowest + 1, highest + 1))

    def classes(self, reached: ArrayLike) -> Ints:
        """The classes that values of the variables stand for.

        Parameters
        ----------
        reached : array-like
            The value of each variable.

        Returns
        -------
        array of int
            A class for each point, counted from 0.
        """
        return self.bounds.raised(self.points[np.asarray(reached) > 0.5])

    def labels(self, d: Any, solution: Solution, name: str = "label") -> Any:
        """The class of each row in a solution, in the user's labels.

        Parameters
        ----------
        d : Var
            The family from `variables`.
        solution : Solution
            A solution of the model.
        name : str, default "label"
            The name of the Series, if pandas came in.

        Returns
        -------
        array or Series
            A label for each row.
        """
        reached = solution.values(d)
        if abs(reached - np.rint(reached)).max(initial=0) > 1e-5:
            raise InputError(
                f"This solution has fractional values of {d.name}, which are no classes. Solve "
                "without relax=True, or read the values with solution.values."
            )
        if abs(np.rint(reached) - 0.5).max(initial=0) > 0.5:
            raise InputError(f"This solution has values of {d.name} other than 0 and 1.")
        return self.sample.answer_labels(self.classes(reached)[self.sample.point], name)

    def notes(self, families: int = 1) -> tuple[str, ...]:
        """Lines on the data and the reduction.

        Parameters
        ----------
        families : int, default 1
            How many families of variables the model has.

        Returns
        -------
        tuple of str
            The ``notes`` of a `Formulation`.
        """
        total = families * self.sample.order.size * (len(self.sample.classes) - 1)
        left = families * len(self.points)
        return *sample_notes(self.sample), reduction_note(self.reduced, total, left)
