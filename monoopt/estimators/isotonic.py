"""Isotonic regression as estimators: exact on the training rows, and monotone on all others."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.exact import TOLERANCE
from monoopt._utils.parameters import check_beta
from monoopt.algorithms.extension import Extension
from monoopt.algorithms.least_squares import fit_thresholds
from monoopt.algorithms.upper_sets import choose_route
from monoopt.data import Cells, ClassSample, Directions, Sample, ValueSample
from monoopt.data.vectors import is_pandas
from monoopt.errors import InputError, Parameter
from monoopt.estimators.base import MonotoneEstimator, MonotoneRegressor, ProbabilisticClassifier
from monoopt.functions.regression import asymmetry, fit_points
from monoopt.losses import LinearLoss


class Interval(NamedTuple):
    """A range of predictions for each row. It unpacks as ``lower, upper``.

    Attributes
    ----------
    lower, upper : array or Series
        The two ends for each row, on the index of X if pandas came in.
    """

    lower: Any
    upper: Any

    @classmethod
    @shared_parameters
    def of_rows(cls, X: Any, lower: Array, upper: Array) -> "Interval":
        """Put the two ends on the rows of a table.

        Parameters
        ----------
        X
        lower, upper : array
            The two ends for each row of X.

        Returns
        -------
        Interval
            The ends, as Series if X is a pandas table.
        """
        if not is_pandas(X):
            return cls(lower, upper)
        import pandas as pd

        return cls(pd.Series(lower, X.index, name="lower"), pd.Series(upper, X.index, name="upper"))


class _Extended(MonotoneEstimator):
    """An estimator that carries the values of its training points to new rows."""

    extension: str

    def _extend(self, sample: Sample, fitted: Floats) -> None:
        if self.extension not in ("trend", "midpoint"):
            raise InputError(
                Parameter("extension"), f' must be "trend" or "midpoint", not {self.extension!r}.'
            )
        self.extension_ = Extension.of(sample, fitted, with_trend=self.extension == "trend")
        if self.extension_.is_constant:
            self.schema_ = self.schema_.keeping(())

    def _height(self, cells: list[Cells]) -> Floats:
        return np.asarray(self.extension_.values(cells).sum(axis=1))


@shared_parameters
class IsotonicRegressor(_Extended, MonotoneRegressor):
    """The monotone function closest to y (1.19), in any number of columns.

    On the training rows it gives `monoopt.isotonic_regression`. Those rows bound the value of any
    new one, and `predict_interval` gives the bounds.

    Parameters
    ----------
    directions
    loss : {"squared", "absolute", "quantile"} or linear_loss(alpha), default "squared"
        What closest means.
    quantile : float, optional
        The quantile that ``loss="quantile"`` fits.
    extension : {"trend", "midpoint"}, default "trend"
        Where between its bounds a new row is put. "trend" follows a smooth monotone fit, which in a
        table of one column is linear interpolation. "midpoint" is (3.7) with lambda = 1/2.
    unknown, solver

    Examples
    --------
    >>> IsotonicRegressor().fit([0, 10], [0, 10]).predict([-5, 1, 10]).tolist()
    [0.0, 1.0, 10.0]
    >>> model = IsotonicRegressor(extension="midpoint").fit([(0, 0), (2, 1), (1, 2)], [3, 0, 6])
    >>> model.predict([(0, 0), (1, 1.5), (5, 5)]).tolist()
    [1.5, 3.75, 6.0]
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        loss: str | LinearLoss = "squared",
        quantile: float | None = None,
        extension: str = "trend",
        unknown: str = "auto",
        solver: str = "auto",
    ) -> None:
        self.directions = directions
        self.loss = loss
        self.quantile = quantile
        self.extension = extension
        self.unknown = unknown
        self.solver = solver

    @shared_parameters
    def predict_interval(self, X: Any) -> Interval:
        """Bound every monotone extension of the fit. This is no confidence interval.

        Parameters
        ----------
        X

        Returns
        -------
        lower, upper : array or Series
            The highest fitted value at or below each row, and the lowest at or above it. With no
            training row there, the lowest or the highest of all stands in.
        """
        X = self._table(X)
        lower, upper = self.extension_.bounds(self._cells(X))[:, :, 0]
        return Interval.of_rows(X, lower, upper)

    def _fit(self, sample: ValueSample, target: str) -> None:
        alpha, route = asymmetry(self.loss, self.quantile), choose_route(self.solver)
        self._extend(sample, fit_points(sample, alpha, route)[:, None])

    def _predict(self, cells: list[Cells]) -> Floats:
        return self.extension_.values(cells)[:, 0]


@shared_parameters
class IsotonicClassifier(_Extended, ProbabilisticClassifier):
    """The thesis's IsoReg: an isotonic regression (3.5) of "this class or higher" for each class.

    On the training rows it gives `monoopt.class_probabilities`. It predicts the median class, the
    lower one if two tie.

    Parameters
    ----------
    directions, classes
    extension : {"trend", "midpoint"}, default "trend"
        Where a new row is put between the bounds that the training rows give it, as in
        `IsotonicRegressor`. The thesis takes the midpoint.
    unknown, solver

    Examples
    --------
    >>> model = IsotonicClassifier().fit([0, 1, 2], [0, 2, 1])
    >>> model.predict_proba([0, 0.25, 9]).tolist()
    [[1.0, 0.0, 0.0], [0.75, 0.125, 0.125], [0.0, 0.5, 0.5]]
    >>> model.predict_interval([0, 0.25, 9])
    Interval(lower=array([0, 0, 1]), upper=array([0, 2, 2]))
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        extension: str = "trend",
        unknown: str = "auto",
        solver: str = "auto",
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.extension = extension
        self.unknown = unknown
        self.solver = solver

    @shared_parameters
    def predict_interval(self, X: Any, beta: float | None = None) -> Interval:
        """The lowest and the highest class that each row can be given.

        Parameters
        ----------
        X
        beta : float, optional
            With it, the intervals extend `monoopt.class_intervals`: this is the abstaining
            classifier of section 4.3, whose intervals widen as ``beta`` falls to 0. By default
            they are the bounds (3.19) on every extension of an optimal relabelling.

        Returns
        -------
        lower, upper : array or Series
            The two classes of each row.
        """
        X = self._table(X)
        least, greatest = self.extension_.bounds(self._cells(X))
        if beta is None:
            lower, upper = least > 0.5 + TOLERANCE, greatest >= 0.5 - TOLERANCE
        else:
            beta = check_beta(beta)
            lower, upper = least >= 1 - beta - TOLERANCE, greatest > beta + TOLERANCE
        classes = self.ordered_classes_
        return Interval.of_rows(X, classes[lower.sum(axis=1)], classes[upper.sum(axis=1)])

    def _fit(self, sample: ClassSample, target: str) -> None:
        self._extend(sample, fit_thresholds(sample, choose_route(self.solver)))

    def _predict(self, cells: list[Cells]) -> Ints:
        return np.asarray((self._at_least(cells) > 0.5 + TOLERANCE).sum(axis=1))

    def _at_least(self, cells: list[Cells]) -> Floats:
        # Trends can cross. The least so far is monotone too, and within the bounds.
        return np.minimum.accumulate(self.extension_.values(cells), axis=1)
