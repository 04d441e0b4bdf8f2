"""Isotonic regression as estimators: exact on the training rows, and extended by (3.7)."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt._utils.exact import TOLERANCE
from monoopt._utils.parameters import check_beta
from monoopt.algorithms.extension import Extension
from monoopt.algorithms.least_squares import fit_thresholds
from monoopt.algorithms.upper_sets import choose_route
from monoopt.data import Cells, ClassSample, Directions, read_values
from monoopt.data.vectors import is_pandas
from monoopt.directions import warn_if_contradicted
from monoopt.estimators.base import MonotoneEstimator, OrdinalClassifier, training_rows
from monoopt.functions.regression import asymmetry, fit_points
from monoopt.losses import LinearLoss


class Interval(NamedTuple):
    """The two ends for each row: arrays, or Series on the index of X where pandas came in."""

    lower: Any
    upper: Any

    @classmethod
    def of_rows(cls, X: Any, lower: Array, upper: Array) -> "Interval":
        if not is_pandas(X):
            return cls(lower, upper)
        import pandas as pd

        return cls(pd.Series(lower, X.index, name="lower"), pd.Series(upper, X.index, name="upper"))


class IsotonicRegressor(RegressorMixin, MonotoneEstimator):
    """The monotone function closest to y (1.19), in any number of columns.

    On the training rows it gives `monoopt.isotonic_regression`, whose parameters it shares. A new
    row gets the middle of `predict_interval`, which is (3.7) with lambda = 1/2.

    >>> model = IsotonicRegressor().fit([(0, 0), (2, 1), (1, 2)], [3, 0, 6])
    >>> model.predict([(0, 0), (1, 1.5), (5, 5)]).tolist()
    [1.5, 3.75, 6.0]
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        loss: str | LinearLoss = "squared",
        quantile: float | None = None,
        solver: str = "auto",
    ) -> None:
        self.directions = directions
        self.loss = loss
        self.quantile = quantile
        self.solver = solver

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from a table. A fit that fails or is interrupted leaves the estimator as it was."""
        self._check_shapes(X, y)
        alpha, route = asymmetry(self.loss, self.quantile), choose_route(self.solver)
        sample = training_rows(read_values(X, y, self.directions, sample_weight))
        warn_if_contradicted(sample, sample.targets)
        fitted = fit_points(sample, alpha, route)
        self.schema_, self.extension_ = sample.schema, Extension.of(sample, fitted[:, None])
        return self

    def predict(self, X: Any) -> Floats:
        """The value of each row."""
        least, greatest = self._bounds(X)
        return least / 2 + greatest / 2

    def predict_interval(self, X: Any) -> Interval:
        """The highest fitted value at or below each row, and the lowest at or above it.

        With no training row there, the lowest or the highest of all stands in. These bound every
        monotone extension of the fit; they are no confidence interval.
        """
        return Interval.of_rows(X, *self._bounds(X))

    def _bounds(self, X: Any) -> Floats:
        cells = self._cells(X)
        return self.extension_.bounds(cells)[:, :, 0]


class IsotonicClassifier(OrdinalClassifier):
    """The thesis's IsoReg: an isotonic regression (3.5) of "this class or better" for each class.

    On the training rows it gives `monoopt.class_probabilities`, and elsewhere (3.7) with
    lambda = 1/2. It predicts the median class, the lower one if two tie.

    >>> model = IsotonicClassifier().fit([0, 1, 2], [0, 2, 1])
    >>> model.predict_proba([0, 0.5, 9]).tolist()
    [[1.0, 0.0, 0.0], [0.5, 0.25, 0.25], [0.0, 0.5, 0.5]]
    >>> model.predict_interval([0, 0.5, 9])
    Interval(lower=array([0, 0, 1]), upper=array([0, 2, 2]))
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        solver: str = "auto",
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.solver = solver

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of ``classes_``. P(y >= k) is monotone for every k."""
        return self._probabilities(self._at_least(self._cells(X)))

    def predict_interval(self, X: Any, beta: float | None = None) -> Interval:
        """The worst and the best class that each row can be given.

        By default these are the bounds (3.19) on every extension of an optimal relabelling. With
        ``beta`` they extend `monoopt.class_intervals` instead: the abstaining classifier of
        section 4.3, whose intervals widen as ``beta`` falls to 0.
        """
        cells = self._cells(X)
        least, greatest = self.extension_.bounds(cells)
        if beta is None:
            lower, upper = least > 0.5 + TOLERANCE, greatest >= 0.5 - TOLERANCE
        else:
            beta = check_beta(beta)
            lower, upper = least >= 1 - beta - TOLERANCE, greatest > beta + TOLERANCE
        ends = (self.ordered_classes_[end.sum(axis=1)] for end in (lower, upper))
        return Interval.of_rows(X, *ends)

    def _fit(self, sample: ClassSample, target: str) -> None:
        self.extension_ = Extension.of(sample, fit_thresholds(sample, choose_route(self.solver)))

    def _predict(self, cells: list[Cells]) -> Ints:
        return np.asarray((self._at_least(cells) > 0.5 + TOLERANCE).sum(axis=1))

    def _at_least(self, cells: list[Cells]) -> Floats:
        least, greatest = self.extension_.bounds(cells)
        return (least + greatest) / 2
