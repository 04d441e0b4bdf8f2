"""UTADIS, the Choquet integral and the Sugeno integral as scikit-learn estimators."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import at_least_zero, whole_number
from monoopt.data import Cells, ClassSample, Directions
from monoopt.data.evidence import weight_of_a_row
from monoopt.data.scale import NO_SCALE, on_scales
from monoopt.estimators.base import OrdinalClassifier
from monoopt.estimators.rule_models import RuleClassifier
from monoopt.export.utilities import Capacity, Utilities, column_of, utility_span
from monoopt.learners.utility import sugeno
from monoopt.learners.utility.optima import Optima
from monoopt.rules import Ramp, Rule, RuleSet

if TYPE_CHECKING:  # the models load Pyomo, which prediction does without
    from monoopt.learners.utility.hinges import Hinges
    from monoopt.learners.utility.pooling import Optimum
    from monoopt.models.scores import Scoring
    from monoopt.models.utadis import Breakpoints


@shared_parameters
class UTADISClassifier(RuleClassifier):
    """UTADIS (section 1.3.2): the class is decided by a sum of utilities, one for each column.

    The fit is an optimum of `models.utadis`. ``utilities_`` shows it, `plot.utilities` draws it,
    ``objective_`` is the program's value, and ``rules_`` holds the same model as ramps and rules.

    Parameters
    ----------
    directions, classes, breakpoints
    penalty : float, default 0.3
        The price of each unit by which a marginal utility rises or falls. Higher keeps fewer
        pieces. With 0, rows that some utility parts exactly are parted exactly.
    unknown

    Examples
    --------
    >>> print(UTADISClassifier().fit({"rooms": [1, 2, 3, 4]}, [0, 0, 1, 1]).utilities_)
    at least 1: from a utility of 0.500
    rooms: 0.000 at 2, 1.000 at 3
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        breakpoints: "Breakpoints" = 3,
        penalty: float = 0.3,
        unknown: str = "auto",
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.breakpoints = breakpoints
        self.penalty = penalty
        self.unknown = unknown

    @property
    def utilities_(self) -> Utilities:
        """The marginal utilities and the thresholds, to print or to list with ``to_frame()``."""
        check_is_fitted(self, "rules_")
        return Utilities.of(self.rules_)

    def predict_interval(self, X: Any) -> tuple[Any, Any]:
        """The lowest and the highest class that each row gets from any optimal utility.

        Parameters
        ----------
        X : table
            The rows to predict.

        Returns
        -------
        lower, upper : arrays
            They enclose `predict`. With ``penalty=0`` on rows that can be parted exactly, they
            are the classes that some utility allows which agrees with every training row.
        """
        from monoopt.models.utadis import terms_of

        cells = self._cells(X)
        fewest, most = self._optima.reached(terms_of(self._pieces, cells))
        labels = self.ordered_classes_[self._present]
        return labels[fewest], labels[most]

    def _learn(self, sample: ClassSample, target: str) -> RuleSet:
        from monoopt.models.scores import Scoring
        from monoopt.models.utadis import pieces_of, terms_of

        penalty = _per_row(self.penalty, sample)
        pieces = pieces_of(sample, self.breakpoints, penalty)
        scoring = Scoring.of(sample, len(pieces), partial(terms_of, pieces), penalty)
        hinges, found, self.objective_ = _solved(scoring, sparse=True)
        self._optima, kept = Optima.around(hinges, found).without_idle_terms()
        self._pieces, self._present = tuple(pieces[t] for t in kept), scoring.classes

        schema = self.schema_.keeping(set(map(column_of, self._pieces)))
        weights, thresholds = np.split(found.z, [len(pieces)])
        span = utility_span(schema, _weighted(pieces, weights)) or 1
        parts = _weighted(pieces, weights / span)
        return RuleSet(
            schema,
            sample.classes,
            target,
            intercepts=-scoring.of_every_class(weights, thresholds) / span,
            rules=tuple(_with_figures(part, sample) for part in parts if isinstance(part, Rule)),
            ramps=tuple(part for part in parts if isinstance(part, Ramp)),
        )


@shared_parameters
class ChoquetClassifier(OrdinalClassifier):
    """The class is decided by a Choquet integral of the columns' quantiles (section 1.3.2).

    The capacity is 2-additive: columns count alone and in pairs. The fit is an optimum of
    `models.choquet`. ``capacity_`` has each column's Shapley importance and each pair's
    interaction, and ``objective_`` is the program's value.

    Parameters
    ----------
    directions, classes
    penalty : float, default 0.3
        The price of each unit of weight. Higher keeps fewer columns and pairs. With 0, rows that
        some integral parts exactly are parted exactly.
    unknown

    Examples
    --------
    >>> marks = {"maths": [1, 1, 9, 9], "art": [1, 9, 1, 9]}
    >>> print(ChoquetClassifier(penalty=0.1).fit(marks, [0, 0, 0, 1]).capacity_)
    at least 1: from an integral of 0.500
    importance of maths: 0.500
    importance of art: 0.500
    interaction of maths and art: 1.000 (both are needed)
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        penalty: float = 0.3,
        unknown: str = "auto",
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.penalty = penalty
        self.unknown = unknown

    @property
    def capacity_(self) -> Capacity:
        """Each column's ``importance``, each pair's ``interaction``, and the ``thresholds``."""
        check_is_fitted(self, "schema_")
        names, weights = self.schema_.names, self._weights
        both, either = np.triu(weights, 1), np.tril(weights, -1).T
        shapley = (weights.sum(axis=0) + weights.sum(axis=1)) / 2
        interaction = (both - either) + (both - either).T
        starts = (self._thresholds.round(8) + 0.0).tolist()
        return Capacity(
            pd.Series(shapley, index=names, name="importance"),
            pd.DataFrame(interaction, index=names, columns=names),
            dict(zip(self.ordered_classes_[1:].tolist(), starts, strict=True)),
        )

    @shared_parameters
    def integral(self, X: Any) -> Floats:
        """The Choquet integral of each row, from 0 to 1.

        Parameters
        ----------
        X

        Returns
        -------
        array
            One number for each row.
        """
        return self._height(self._cells(X))

    def _fit(self, sample: ClassSample, target: str) -> None:
        from monoopt.models.choquet import as_matrix, choquet_scoring

        scoring, scales = choquet_scoring(sample, _per_row(self.penalty, sample))
        hinges, found, self.objective_ = _solved(scoring, sparse=False)
        weights, thresholds = np.split(found.z, [hinges.count])
        total = weights.sum() or 1
        self._weights = as_matrix(weights / total)
        self._thresholds = scoring.of_every_class(weights, thresholds) / total
        used = set(np.ravel(self._weights.nonzero()).tolist())
        self.schema_ = self.schema_.keeping(used)
        self._scales = tuple(scale if j in used else NO_SCALE for j, scale in enumerate(scales))

    def _height(self, cells: list[Cells]) -> Floats:
        """Every row adds its terms in the same order, so that rounding cannot reverse two rows."""
        q = on_scales(self.schema_.columns, self._scales, cells)
        integral = np.zeros(q.shape[1])
        for i, j in zip(*self._weights.nonzero(), strict=True):
            integral += self._weights[i, j] * (np.minimum if i < j else np.maximum)(q[i], q[j])
        return integral

    def _predict(self, cells: list[Cells]) -> Ints:
        return self._thresholds.searchsorted(self._height(cells), side="right")


@shared_parameters
class SugenoClassifier(RuleClassifier):
    """The class is a Sugeno integral of the columns, each cut into the classes' scale (1.3.2).

    The cuts come from a local search. For those cuts, the capacity has the least absolute error,
    as in `models.sugeno`. ``rules_`` is the model: a row gets the highest class that a rule gives
    it, or else the lowest class.

    Parameters
    ----------
    directions, classes
    max_columns : int, default 10
        The most columns that the rules may use, of which a free number counts as two.
    unknown

    Examples
    --------
    >>> marks = {"maths": [1, 1, 9, 9], "art": [1, 9, 1, 9]}
    >>> print(SugenoClassifier().fit(marks, [0, 0, 0, 1]).rules_)
    if maths >= 5 and art >= 5 then y is 1  [weight 1, support 1, confidence 100%]
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        max_columns: int = 10,
        unknown: str = "auto",
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.max_columns = max_columns
        self.unknown = unknown

    def _learn(self, sample: ClassSample, target: str) -> RuleSet:
        return sugeno.learn(sample, target, whole_number("max_columns", self.max_columns))

    def _height(self, cells: list[Cells]) -> Floats:
        """The class, and a little for each condition that holds, since classes often tie."""
        tests = [test for rule in self.rules_ for test in rule.conditions]
        passed = sum(test.holds(cells[test.column]) for test in tests)
        return np.asarray(self._predict(cells) + passed / (len(tests) + 1))


def _per_row(penalty: Any, sample: ClassSample) -> float:
    """The penalty in the unit of the weights, which may be shares of 1."""
    return at_least_zero("penalty", penalty) * weight_of_a_row(sample.weights)


def _solved(scoring: "Scoring", *, sparse: bool) -> tuple["Hinges", "Optimum", float]:
    from monoopt.learners.utility.hinges import Hinges
    from monoopt.learners.utility.pooling import optimum

    hinges = Hinges(scoring)
    found = optimum(hinges, sparse=sparse)
    return hinges, found, hinges.objective(found.z)


def _weighted(pieces: Sequence[Ramp | Rule], weights: Floats) -> list[Ramp | Rule]:
    return [replace(pieces[t], weight=float(weights[t])) for t in weights.nonzero()[0].tolist()]


def _with_figures(rule: Rule, sample: ClassSample) -> Rule:
    """A shared rule with its support and confidence."""
    covered, count = rule.covers(sample.cells), len(sample.classes)
    own = np.bincount(sample.labels[covered], sample.weights[covered], count)
    pairs = np.outer(own / own.sum(), np.bincount(sample.labels, sample.weights, count))
    higher, lower = np.tril(pairs, -1).sum(), np.triu(pairs, 1).sum()
    confidence = (higher if rule.upward else lower) / (higher + lower)
    return replace(rule, support=float(own.sum()), confidence=float(confidence))
