"""What the order-constrained models share: the order constraints, and the names of things."""

from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike
from pyomo.common.gc_manager import PauseGC

from monoopt import limits
from monoopt._utils.arrays import Floats, Ints
from monoopt.data import ClassSample, Sample
from monoopt.errors import listing
from monoopt.reduction import Bounds, bounds_of

Parameters = ParamSpec("Parameters")
Built = TypeVar("Built")

_DIRECTIONS = {1: "increasing", -1: "decreasing", 0: "unordered"}


def factory(build: Callable[Parameters, Built]) -> Callable[Parameters, Built]:
    """Pause the garbage collector, which otherwise takes a third of the time of building."""

    @wraps(build)
    def paused(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Built:
        with PauseGC():
            return build(*args, **kwargs)

    return paused


def index_set(*columns: Ints) -> Any:
    """A Pyomo set of numbers, or of tuples of numbers, sorted."""
    order = np.lexsort(columns[::-1])
    members = [column[order].tolist() for column in columns]
    tuples = members[0] if len(members) == 1 else list(zip(*members, strict=True))
    return pyo.Set(initialize=tuples, dimen=len(columns))


def monotone(x: Any, dominates: Any) -> Any:
    """x_i >= x_j wherever row i dominates row j; any further index is the same on both sides."""
    return pyo.Constraint(dominates, rule=lambda _, i, j, *k: x[i, *k] >= x[j, *k])


def nested(x: Any, steps: Any) -> Any:
    """x_ik >= x_i,k+1: a class that is at least k + 1 is at least k."""
    return pyo.Constraint(steps, rule=lambda _, i, k: x[i, k] >= x[i, k + 1])


def per_row(sample: Sample, by_point: Sequence[Any]) -> Any:
    """Named expressions for the rows 0, 1, ..., from one expression per point."""
    by_row = [by_point[point] for point in sample.point.tolist()]
    return pyo.Expression(pyo.SetOf(range(len(by_row))), rule=lambda _, i: by_row[i])


def describe(sample: Sample) -> tuple[str, ...]:
    """The data behind a model, in a few lines."""
    lines = [f"rows: {len(sample.point):,}, of which {sample.order.size:,} are distinct"]
    for direction, word in _DIRECTIONS.items():
        if names := [c.name for c in sample.schema.columns if c.direction == direction]:
            lines.append(f"{word} columns: {listing(names, 12)}")
    if isinstance(sample, ClassSample):
        lines.append(f"classes 1..{len(sample.classes)}: {listing(sample.classes.values, 12)}")
    return tuple(lines)


def describe_reduction(reduced: bool, total: int, left: int) -> str:
    if not reduced:
        return "reduction: none"
    return (
        f"reduction: fixed {total - left:,} of {total:,} variables, and left out their constraints"
    )


class Thresholds:
    """The questions "is the class of row i at least k?" that the bounds leave open.

    ``points`` and ``levels`` list them in the order of the set ``OPEN``, with k - 1 as the level.
    """

    def __init__(self, sample: ClassSample, bounds: Bounds, reduced: bool = False) -> None:
        self.sample, self.bounds, self.reduced = sample, bounds, reduced
        limits.check_constraints(int((bounds.upper - bounds.lower).sum()))
        self.arcs = bounds.open_arc_thresholds(sample.order)
        points, levels = bounds.open_pairs()
        by_name = sample.first_row[points].argsort(kind="stable")
        self.points, self.levels = points[by_name], levels[by_name]

    @classmethod
    def of(cls, sample: ClassSample, reduce: bool) -> "Thresholds":
        bounds = bounds_of(sample, sample.labels) if reduce else Bounds.unreduced(sample)
        return cls(sample, bounds, reduce)

    @cached_property
    def names(self) -> list[tuple[int, int]]:
        """The members (i, k) of ``OPEN``."""
        rows, classes = self.sample.first_row[self.points], self.levels + 1
        return list(zip(rows.tolist(), classes.tolist(), strict=True))

    def new_model(self, name: str) -> Any:
        """A model with the index sets: OPEN (i, k), DOMINATES (i, j, k) and STEPS (i, k)."""
        row = self.sample.first_row
        low, high, level = self.arcs.T
        step = self.levels < self.bounds.upper[self.points]
        model = pyo.ConcreteModel(name)
        model.OPEN = index_set(row[self.points], self.levels + 1)
        model.DOMINATES = index_set(row[high], row[low], level + 1)
        model.STEPS = index_set(row[self.points[step]], self.levels[step] + 1)
        return model

    def costs(self, loss: Floats) -> tuple[float, dict[tuple[int, int], float]]:
        """The loss in the form (3.10): a constant, and the cost of each open variable."""
        total = self.sample.class_weights() @ loss
        cost = total[self.points, self.levels] - total[self.points, self.levels - 1]
        constant = total[np.arange(len(total)), self.bounds.lower].sum()
        return float(constant), dict(zip(self.names, cost.tolist(), strict=True))

    def class_numbers(self, x: Any) -> Any:
        """For each row, the expression 1 + sum over k of x_ik."""
        by_point = (self.bounds.lower + 1).tolist()
        for point, variable in zip(self.points.tolist(), x.values(), strict=True):
            by_point[point] += variable
        return per_row(self.sample, by_point)

    def classes(self, reached: ArrayLike) -> Ints:
        """The class of each point, from the answer to each open question."""
        return self.bounds.raised(self.points[np.asarray(reached) > 0.5])

    def read_classes(self, reached: ArrayLike, name: str) -> Any:
        """The same for each row, in the user's labels."""
        return self.sample.answer_labels(self.classes(reached)[self.sample.point], name)

    def notes(self, families: int = 1) -> tuple[str, ...]:
        total = families * self.sample.order.size * (len(self.sample.classes) - 1)
        left = families * len(self.points)
        return *describe(self.sample), describe_reduction(self.reduced, total, left)
