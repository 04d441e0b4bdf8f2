"""The linear program of UTADIS and of the Choquet integral: a score, cut by thresholds.

The score is a sum of terms with non-negative weights, and the two differ only in their terms.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyomo.environ as pyo

from monoopt import limits
from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.parameters import at_least_zero
from monoopt.data import Cells, ClassSample, take_rows
from monoopt.errors import InputError
from monoopt.models import kit
from monoopt.models.kit.rows import of_rows
from monoopt.solvers import Solution

LEAST_HEIGHT = 0.5  # in margins: too little to carry a row from its margin across a threshold
MOST_NAMED = 12  # terms in the notes of a model
TIE = 1e-9  # a score so near to a threshold has reached it, whatever the rounding


def read_criteria(X: Any, y: Any, directions: Any, classes: Any, sample_weight: Any) -> ClassSample:
    """Read the input of a model that is made of columns."""
    sample = kit.read_classes(X, y, directions, classes, sample_weight)
    if sample.graph is not None:
        raise InputError("This model is made of the columns of a table, and a graph has none.")
    return sample


@dataclass(frozen=True, eq=False)
class Scoring:
    """The data of the program. ``terms`` holds each term at each point, as points x terms.

    There is a threshold under each class that has rows, but the lowest. Each point should be above
    or below each threshold, or both if its rows disagree: those are its `sides`.
    """

    sample: ClassSample
    terms: Floats
    penalty: float

    @classmethod
    def of(
        cls, sample: ClassSample, count: int, terms: Callable[[list[Cells]], Floats], penalty: float
    ) -> "Scoring":
        """From a function that gives the ``count`` terms of any rows."""
        limits.check_scoring(sample.order.size, count, len(sample.classes))
        points = take_rows(sample.cells, sample.first_row)
        return cls(sample, terms(points), at_least_zero("penalty", penalty))

    @cached_property
    def classes(self) -> Ints:
        """The places of the classes that have rows."""
        return np.bincount(self.sample.labels, self.sample.weights).nonzero()[0]

    @cached_property
    def sides(self) -> Floats:
        """The weight below and the weight above each threshold, as 2 x points x thresholds."""
        weights = self.sample.class_weights()[:, self.classes]
        below, above = weights.cumsum(axis=1), weights[:, ::-1].cumsum(axis=1)[:, ::-1]
        return np.array([below[:, :-1], above[:, 1:]])

    @cached_property
    def contrasts(self) -> Floats:
        """Each term's mean above a threshold less its mean below, averaged over the thresholds."""
        below, above = self.sides / self.sides.sum(axis=1, keepdims=True)
        contrasts = (above - below).sum(axis=1) @ self.terms / max(len(self.classes) - 1, 1)
        return np.where(abs(contrasts) > TIE, contrasts, 0)

    @property
    def least_contrast(self) -> float:
        """What the score must reach, lest it be flat. The best term alone always can."""
        return LEAST_HEIGHT * float(self.contrasts.max(initial=0))

    def of_every_class(self, weights: Floats, thresholds: Floats) -> Floats:
        """The score from which each class but the lowest is reached, whether it has rows or not."""
        beyond = 1 + weights.sum()  # any score
        starts = np.concatenate([[-beyond], thresholds - TIE, [beyond]])
        return starts[self.classes.searchsorted(np.arange(1, len(self.sample.classes)))]


@kit.without_garbage_collection
def scoring_model(scoring: Scoring, name: str, title: str, names: Sequence[str]) -> Any:
    """The program in Pyomo. ``names`` says in words what each term is."""
    sample, numbers = scoring.sample, scoring.classes[1:] + 1
    constraints = np.count_nonzero(scoring.sides, axis=(0, 2))  # of each point
    limits.check_coefficients(constraints @ (np.count_nonzero(scoring.terms, axis=1) + 2))
    model = kit.new_model(name, sample)
    model.TERMS = pyo.RangeSet(0, len(names) - 1)
    model.term = dict(enumerate(names))
    model.CLASSES = pyo.Set(initialize=numbers.tolist())
    model.BELOW, below = _pairs(sample, numbers, scoring.sides[0])
    model.ABOVE, above = _pairs(sample, numbers, scoring.sides[1])

    model.w = pyo.Var(model.TERMS, bounds=(0, None))
    model.theta = pyo.Var(model.CLASSES)
    model.over = pyo.Var(model.BELOW, bounds=(0, None))
    model.under = pyo.Var(model.ABOVE, bounds=(0, None))
    model.score = kit.per_row(
        model, partial(_score, scoring, model.w), formula=r"\sum_{t} w_{t}\, \phi_{t}(x_{i})"
    )

    model.loss = pyo.Objective(
        expr=kit.weighted_sum(below, model.over.values())
        + kit.weighted_sum(above, model.under.values())
        + kit.weighted_sum(np.full(len(names), scoring.penalty), model.w.values())
    )
    model.below = pyo.Constraint(model.BELOW, rule=_stays_below)
    model.above = pyo.Constraint(model.ABOVE, rule=_gets_above)
    model.ordered = pyo.Constraint(numbers[1:].tolist(), rule=_follows_the_last)
    if scoring.least_contrast > 0:
        contrast = kit.weighted_sum(scoring.contrasts, model.w.values())
        model.not_flat = pyo.Constraint(expr=contrast >= scoring.least_contrast)

    key = [f"w[{t}]: {text}" for t, text in enumerate(names[:MOST_NAMED])]
    return kit.Formulation(
        title=title,
        notes=(*kit.sample_notes(sample), *key),
        answers={
            "labels": partial(_labels, scoring, model.w, model.theta),
            "scores": partial(_scores, scoring, model.w),
            "weights": partial(_values, model.w),
            "thresholds": partial(_values, model.theta),
        },
    ).attach(model)


def _pairs(sample: ClassSample, numbers: Ints, side: Floats) -> tuple[Any, Floats]:
    """The set of the (row, class) that have weight on one side, and those weights."""
    by_row = sample.first_row.argsort()
    places, thresholds = side[by_row].nonzero()
    points = by_row[places]
    pairs = kit.IndexSet(sample.first_row[points], numbers[thresholds])
    return of_rows(sample, pairs), side[points, thresholds]


def _score(scoring: Scoring, w: Any, i: int) -> Any:
    terms = scoring.terms[scoring.sample.point[i]]
    present = terms.nonzero()[0].tolist()
    return pyo.quicksum(float(terms[t]) * w[t] for t in present)


def _stays_below(model: Any, i: int, k: int) -> Any:
    return model.score[i] - model.over[i, k] <= model.theta[k] - 1


def _gets_above(model: Any, i: int, k: int) -> Any:
    return model.score[i] + model.under[i, k] >= model.theta[k] + 1


def _follows_the_last(model: Any, k: int) -> Any:
    return model.theta[model.CLASSES.prev(k)] <= model.theta[k]


def _values(variables: Any, solution: Solution) -> Floats:
    return solution.values(variables)


def _scores(scoring: Scoring, w: Any, solution: Solution) -> Any:
    scores = scoring.terms @ solution.values(w)
    return scoring.sample.answer(scores[scoring.sample.point], "score")


def _labels(scoring: Scoring, w: Any, theta: Any, solution: Solution) -> Any:
    weights = solution.values(w)
    starts = scoring.of_every_class(weights, solution.values(theta))
    places = ((scoring.terms @ weights)[:, None] >= starts).sum(axis=1)
    return scoring.sample.answer_labels(places[scoring.sample.point], "label")
