"""The common edits to a relabelling: pinned rows, a budget of changes, bounds on class sizes."""

from collections.abc import Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt.data import ClassSample
from monoopt.errors import InfeasibleError, InputError, Parameter, Rows, SolverError, plain
from monoopt.losses import ClassLoss, is_v_shaped
from monoopt.reduction import Bounds, bounds_of

SLACK = 1e-9  # relative; sums of fractional weights are not exact


def pin_bounds(sample: ClassSample, pinned: Mapping[Any, Any]) -> Bounds:
    """The classes that the pins leave open to each point. Raises if two pins contradict."""
    pins = _items(pinned, "pinned", "rows to their labels")
    rows = np.array([_position(sample, key) for key, _ in pins], dtype=np.int64)
    codes = np.array([sample.classes.code(label) for _, label in pins], dtype=np.int64)
    order, points = sample.order, sample.point[rows]
    lowest, highest = Bounds.unreduced(sample)
    np.maximum.at(lowest, points, codes)
    np.minimum.at(highest, points, codes)
    bounds = Bounds(order.max_below(lowest), order.min_above(highest))
    for high in (codes < bounds.lower[points]).nonzero()[0][:1]:
        low = ((order.first_above(points[[high]])[points] >= 0) & (codes > codes[high])).argmax()
        (high_row, high_label), (low_row, low_label) = pins[high], pins[low]
        raise InfeasibleError(
            "The pins contradict each other: ",
            Rows([high_row]),
            " is at least as good as ",
            Rows([low_row]),
            f", but they are pinned to {plain(high_label)!r} and {plain(low_label)!r}.",
        )
    return bounds


class Quotas:
    """Limits on totals over the rows. Each row counts with its weight."""

    def __init__(self, sample: ClassSample, max_changes: Any, class_sizes: Any) -> None:
        self.sample = sample
        self.max_changes = _amount(max_changes, "max_changes", np.inf)
        self.sizes: dict[int, tuple[float, float]] = {}
        sizes = {} if class_sizes is None else class_sizes
        for label, size in _items(sizes, "class_sizes", "classes to a size or (least, most)"):
            what = f"The size of class {plain(label)!r}"
            least, most = (
                size if isinstance(size, tuple | list) and len(size) == 2 else (size, size)
            )
            limits = _amount(least, what, 0), _amount(most, what, np.inf)
            if limits[0] > limits[1] or limits[0] == np.inf:
                raise InputError(f"{what} must be finite, or (least, most) in order, not {size!r}.")
            self.sizes[sample.classes.code(label)] = limits

    def __bool__(self) -> bool:
        return self.max_changes < np.inf or bool(self.sizes)

    def allow(self, labels: Ints) -> bool:
        """Whether a class per point keeps to every limit."""
        sample, labels = self.sample, labels[self.sample.point]
        sizes = np.bincount(labels, sample.weights, len(sample.classes))
        changes = sample.weights[labels != sample.labels].sum()
        totals = [(changes, 0, self.max_changes), *((sizes[k], *s) for k, s in self.sizes.items())]
        return all(a * (1 - SLACK) <= total <= b * (1 + SLACK) for total, a, b in totals)

    def optima(self, loss: ClassLoss, allowed: Bounds, solver: str) -> tuple[Bounds, str]:
        """The optima with the lowest and the highest total of labels, and the solver used.

        Limits on totals break total unimodularity, so this may take an integer program.
        """
        import pyomo.environ as pyo

        from monoopt.models.approximation import approximation_model
        from monoopt.models.kit import Thresholds
        from monoopt.solvers import solve

        sample, n_classes = self.sample, len(self.sample.classes)
        if not self.sizes and is_v_shaped(loss.savings):
            # Moving a label towards its row's own changes no further row, so Theorem 3.5 holds.
            allowed = bounds_of(sample, sample.labels).within(allowed)
        thresholds, matrix = Thresholds(sample, allowed), loss.matrix
        model = approximation_model(thresholds, matrix)

        def limit(least: float, per_row: Floats, most: float) -> None:
            """Bound the weighted sum over rows of ``per_row[true class, new class]``."""
            unit = sample.weights.max()  # the solvers' tolerances are absolute
            constant, cost = thresholds.costs(per_row / unit)
            body = pyo.Expression(expr=constant + sum(c * model.d[v] for v, c in cost.items()))
            model.add_component(f"total_{len(model.quotas)}", body)
            model.quotas.add((least / unit, body, most / unit))

        def total_loss(labels: Ints) -> float:
            return float(sample.weights @ matrix[sample.labels, labels[sample.point]])

        model.quotas = pyo.ConstraintList()
        classes = np.eye(n_classes)
        if self.max_changes < np.inf:
            limit(0, 1 - classes, self.max_changes)
        for code, (least, most) in self.sizes.items():
            limit(least, classes[[code] * n_classes], most)
        try:
            solution = solve(model, solver)
        except InfeasibleError:
            raise InfeasibleError(
                "No monotone relabelling keeps to ", *self._wording(), "."
            ) from None
        best = thresholds.classes(solution.values(model.d))
        if not self.allow(best):
            raise SolverError(
                f"{solution.solver} kept to ",
                *self._wording(),
                " only within its tolerance. Give a "
                "range in place of an exact size, or round the weights.",
            )
        optimum, step = total_loss(best) * (1 + SLACK), matrix.max() or 1.0
        limit(0, matrix / step, optimum / step)
        model.loss.expr = sum(model.label.values())
        extremes = [best, best]  # where a solver's tolerances blur the ties, this optimum stays
        for end, model.loss.sense in enumerate((pyo.minimize, pyo.maximize)):
            with suppress(InfeasibleError):
                labels = thresholds.classes(solve(model, solver).values(model.d))
                if self.allow(labels) and total_loss(labels) <= optimum:
                    extremes[end] = labels
        return Bounds(*extremes), solution.solver

    def _wording(self) -> list[str | Parameter]:
        limit = int(self.max_changes) if self.max_changes.is_integer() else self.max_changes
        changes, sizes = Parameter("max_changes", limit), Parameter("class_sizes")
        if self.max_changes == np.inf:
            return [sizes]
        return [changes, " and ", sizes] if self.sizes else [changes]


def _items(mapping: Any, name: str, content: str) -> list[tuple[Any, Any]]:
    if not hasattr(mapping, "items"):
        raise InputError(f"{name} must map {content}, not be {type(mapping).__name__}.")
    return list(mapping.items())


def _amount(value: Any, name: str, default: float) -> float:
    if value is None:
        return default
    if not isinstance(value, Real) or not float(value) >= 0:
        raise InputError(f"{name} must be a number from 0, not {value!r}.")
    return float(value)


def _position(sample: ClassSample, key: Any) -> int:
    """A row is named as in the result: by its index label if pandas came in, else by position."""
    if sample.index is None:
        if isinstance(key, Integral) and 0 <= int(key) < len(sample.labels):
            return int(key)
        raise InputError(f"pinned names row {key!r}, but rows are 0 to {len(sample.labels) - 1}.")
    position = sample.index.get_loc(key) if key in sample.index else None
    if not isinstance(position, Integral):
        raise InputError(f"pinned names row {key!r}, which is not the index label of one row.")
    return int(position)
