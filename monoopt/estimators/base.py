"""What the estimators share: reading input, and scikit-learn's conventions."""

import warnings
from collections.abc import Mapping
from numbers import Integral
from os import PathLike
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning, DataConversionWarning
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt.data import (
    Cells,
    Classes,
    ClassSample,
    Directions,
    Sample,
    Schema,
    ValueSample,
    check_unknown,
    class_shares,
    read_classes,
    read_values,
)
from monoopt.data.rows import as_table
from monoopt.data.vectors import as_array, is_pandas
from monoopt.directions import warn_if_contradicted
from monoopt.errors import Advice, InputError, Parameter
from monoopt.estimators.class_order import holds_codes, in_declared_order, refuse_scrambled
from monoopt.persistence.pickling import Pickled

AnySample = TypeVar("AnySample", bound=Sample)

MANY_CLASSES = 20  # past this, fractional labels that hardly repeat are taken for a mistake


class MonotoneEstimator(Pickled, BaseEstimator):
    """Reads tables through `monoopt.data`, and remembers their columns in ``schema_``.

    An estimator extends `OrdinalClassifier` or `MonotoneRegressor`, and writes `_fit` and
    `_predict`. One whose model leaves columns out ends `_fit` with ``schema_.keeping(...)``.
    """

    directions: Directions
    unknown: str = "auto"
    _always_monotone: ClassVar[bool] = True  # as all are, but for two of the baselines
    schema_: Schema

    @property
    def n_features_in_(self) -> int:
        """The number of columns in training."""
        return len(self.schema_.columns)

    @property
    def feature_names_in_(self) -> Array:
        """The names of the columns in training, if they are all text."""
        if not all(isinstance(name, str) for name in self.schema_.names):
            raise AttributeError("feature_names_in_ needs columns that are named by strings.")
        return np.array(self.schema_.names, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @shared_parameters
    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from a table. A fit that fails or is interrupted leaves the estimator as it was.

        Parameters
        ----------
        X, y, sample_weight

        Returns
        -------
        estimator
            This estimator, fitted.
        """
        self._check_shapes(X, y)
        check_unknown(self.unknown)
        name = getattr(y, "name", None)
        before = dict(vars(self))
        try:
            sample = self._read(as_table(X), y, sample_weight)
            self.schema_ = sample.fitted_schema
            self._fit(sample, name if isinstance(name, str) else "y")
        except BaseException:
            self.__dict__ = before
            raise
        return self

    def to_html(self, path: str | PathLike[str] | None = None) -> str | None:
        """A page to hand on, which draws the effect of each column and lists any rules.

        Parameters
        ----------
        path : str or path, optional
            A file to write the page to.

        Returns
        -------
        str or None
            Without a path, one self-contained HTML page.
        """
        from monoopt.export.report import deliver, model_page

        check_is_fitted(self, "schema_")
        return deliver(model_page(self), path)

    def _read(self, X: Any, y: Any, sample_weight: ArrayLike | None) -> Sample:
        """The training rows that have weight."""
        raise NotImplementedError

    def _fit(self, sample: Any, target: str) -> None:
        """Set the fitted attributes. ``target`` is the name of y."""
        raise NotImplementedError

    def _predict(self, cells: list[Cells]) -> Array:
        """Each row's value, or the place of its class from 0."""
        raise NotImplementedError

    def _height(self, cells: list[Cells]) -> Array:
        """A number per row that rises with the prediction, by which ``unknown`` picks its value."""
        return self._predict(cells)

    def _cells(self, X: Any) -> list[Cells]:
        """The cells of a table to predict, with its columns matched by name where it has names."""
        X = self._table(X)
        if not (hasattr(X, "columns") or is_pandas(X) or isinstance(X, Mapping)):
            self._check_width(X.shape if hasattr(X, "shape") else as_array(X, "X").shape)
        check_unknown(self.unknown)
        return self.schema_.read(X, self.unknown, self._height)

    def _table(self, X: Any) -> Any:
        """The rows to predict as a table, in whatever form they came."""
        if "schema_" not in vars(self):
            check_is_fitted(self, "schema_")
        return as_table(X, self.schema_)

    def _check_shapes(self, X: Any, y: Any) -> None:
        """The faults that scikit-learn's tools recognise by their wording."""
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        if getattr(X, "shape", ())[1:] == (0,):
            raise InputError(
                f"X has 0 feature(s) (shape={X.shape}) while a minimum of 1 is required."
            )
        if not is_pandas(y) and as_array(y, "y").shape[1:] == (1,):
            message = "A column-vector y was passed when a 1d array was expected."
            warnings.warn(message, DataConversionWarning, stacklevel=3)

    def _check_width(self, shape: tuple[int, ...]) -> None:
        width = shape[1] if len(shape) > 1 else 1
        if width != self.n_features_in_:
            advice = " Reshape your data: a single row is [row]." if len(shape) == 1 else ""
            raise InputError(
                f"X has {width} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input.{advice}"
            )

    def _progress(self, total: int | None, unit: str) -> tqdm:
        """A progress bar for a ``with`` block, which shows only if the estimator is verbose."""
        silent = not getattr(self, "verbose", False)
        return tqdm(total=total, desc=type(self).__name__, unit=unit, disable=silent)

    def _warn_of_limit(self, parameter: str) -> None:
        """Say that the fit was ended by the limit that a parameter sets."""
        warnings.warn(
            f"{type(self).__name__} stopped at {parameter}={getattr(self, parameter)!r} before it "
            f"had converged. The model is usable; raise {parameter} for a closer fit.",
            ConvergenceWarning,
            stacklevel=2,
        )


class MonotoneRegressor(RegressorMixin, MonotoneEstimator):
    """An estimator of a number. Its `_fit` gets a `ValueSample`."""

    @shared_parameters
    def predict(self, X: Any) -> Floats:
        """The value of each row of a table, or of one row given as a dict or a Series.

        Parameters
        ----------
        X

        Returns
        -------
        array
            One number for each row.
        """
        return self._predict(self._cells(X))

    def _read(self, X: Any, y: Any, sample_weight: ArrayLike | None) -> ValueSample:
        sample = _weighted_rows(read_values(X, y, self.directions, sample_weight))
        warn_if_contradicted(sample, sample.targets)
        return sample


class OrdinalClassifier(ClassifierMixin, MonotoneEstimator):
    """A classifier of ordered classes. Its `_fit` gets a `ClassSample`."""

    classes: ArrayLike | None
    _classes: Classes

    @property
    def classes_(self) -> Array:
        """The classes, sorted as scikit-learn requires: the columns of ``predict_proba``."""
        return self.ordered_classes_[self._sorted_places()]

    @property
    def ordered_classes_(self) -> Array:
        """The classes from lowest to highest."""
        return self._classes.values

    @shared_parameters
    def predict(self, X: Any) -> Array:
        """The class of each row of a table, or of one row given as a dict or a Series.

        Parameters
        ----------
        X

        Returns
        -------
        array
            One class for each row, in the labels of y.
        """
        places = self._predict(self._cells(X))
        return self.ordered_classes_[places]

    @shared_parameters
    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """The share of the rows whose class is predicted exactly.

        Parameters
        ----------
        X, y, sample_weight

        Returns
        -------
        float
            The accuracy, from 0 to 1.
        """
        predicted = self.predict(X)
        if all(isinstance(label, str | Integral | np.bool_) for label in self.ordered_classes_):
            return float(accuracy_score(y, predicted, sample_weight=sample_weight))
        # scikit-learn takes no fractions, intervals or dates for classes.
        labels = pd.Index(self.ordered_classes_)
        truth, places = labels.get_indexer(np.ravel(y)), labels.get_indexer(predicted)
        return float(accuracy_score(truth, places, sample_weight=sample_weight))

    def _sorted_places(self) -> Ints:
        try:
            return self.ordered_classes_.argsort()
        except TypeError:  # labels of mixed types, which scikit-learn's metrics refuse
            return np.arange(len(self._classes))

    def _read(self, X: Any, y: Any, sample_weight: ArrayLike | None) -> ClassSample:
        coded = holds_codes(y, self.classes)
        classes = np.unique(y) if coded else self.classes
        sample = _weighted_rows(read_classes(X, y, self.directions, classes, sample_weight))
        if coded:
            sample = in_declared_order(sample, self.classes)
        if self.classes is None:
            _refuse_continuous(sample)
        if self.classes is None or coded:
            refuse_scrambled(sample, y)
        warn_if_contradicted(sample, sample.labels)
        self._classes = sample.classes
        return sample


class ProbabilisticClassifier(OrdinalClassifier):
    """A classifier that also has probabilities. A subclass writes `_at_least`."""

    def _at_least(self, cells: list[Cells]) -> Floats:
        """P(y >= k), as rows x the classes but the lowest."""
        raise NotImplementedError

    @shared_parameters
    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of ``classes_``. P(y >= k) is monotone for every k.

        Parameters
        ----------
        X

        Returns
        -------
        array
            Rows x classes. Each row adds up to 1.
        """
        shares, places = class_shares(self._at_least(self._cells(X))), self._sorted_places()
        return shares if (np.diff(places) > 0).all() else shares[:, places]


def _weighted_rows(sample: AnySample) -> AnySample:
    if sample.graph is not None:
        raise InputError(
            "An estimator needs a table: a graph says nothing about new rows. "
            "If X is a sparse table of features, pass X.toarray() instead."
        )
    return sample.weighted_rows()


def _refuse_continuous(sample: ClassSample) -> None:
    values = sample.classes.values
    hardly_repeat = len(values) > max(MANY_CLASSES, len(sample.labels) / 2)
    if hardly_repeat and values.dtype.kind == "f" and (values % 1).any():
        advice = "Use a regressor, cut y into classes, or list the classes in classes=."
        raise InputError(
            "Unknown label type: ",
            Parameter("y"),
            f" looks continuous, with {len(values):,} distinct values. ",
            Advice("continuous target", advice),
        )
