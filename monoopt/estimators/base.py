"""What the estimators share: reading input, and scikit-learn's conventions."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning, DataConversionWarning
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt.data import (
    Cells,
    Classes,
    ClassSample,
    Directions,
    Sample,
    Schema,
    class_shares,
    read_classes,
    take_rows,
)
from monoopt.data.vectors import as_array, is_pandas
from monoopt.directions import warn_if_contradicted
from monoopt.errors import InputError
from monoopt.estimators.recoding import refuse_lost_order
from monoopt.persistence.pickling import Pickled

AnySample = TypeVar("AnySample", bound=Sample)

MANY_CLASSES = 20  # past this, fractional labels that hardly repeat are taken for a mistake


class MonotoneEstimator(Pickled, BaseEstimator):
    """Reads tables through `monoopt.data`, and remembers their columns in ``schema_``."""

    directions: Directions
    schema_: Schema

    @property
    def n_features_in_(self) -> int:
        return len(self.schema_.columns)

    @property
    def feature_names_in_(self) -> Array:
        if not all(isinstance(name, str) for name in self.schema_.names):
            raise AttributeError("feature_names_in_ needs columns that are named by strings.")
        return np.array(self.schema_.names, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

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

    def _cells(self, X: Any) -> list[Cells]:
        """The cells of a table to predict, with its columns matched by name where it has names."""
        check_is_fitted(self)
        if not (hasattr(X, "columns") or is_pandas(X) or isinstance(X, Mapping)):
            shape = X.shape if hasattr(X, "shape") else as_array(X, "X").shape
            width = shape[1] if len(shape) > 1 else 1
            if width != self.n_features_in_:
                raise InputError(
                    f"X has {width} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input."
                    + " Reshape your data: a single row is [row]."
                    * (len(shape) == 1)
                )
        return self.schema_.read(X)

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


class OrdinalClassifier(ClassifierMixin, MonotoneEstimator):
    """A classifier of ordered classes. A subclass writes `_fit` and `_predict`."""

    classes: ArrayLike | None
    _classes: Classes

    @property
    def classes_(self) -> Array:
        """The classes, sorted as scikit-learn requires: the columns of ``predict_proba``."""
        return self.ordered_classes_[self._sorted_places()]

    @property
    def ordered_classes_(self) -> Array:
        """The classes from worst to best."""
        return self._classes.values

    def __sklearn_tags__(self) -> Any:
        refuse_lost_order()
        return super().__sklearn_tags__()

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from a table. A fit that fails or is interrupted leaves the estimator as it was."""
        self._check_shapes(X, y)
        sample = read_classes(X, y, self.directions, self.classes, sample_weight)
        if self.classes is None:
            _refuse_continuous(sample)
        sample = training_rows(sample)
        warn_if_contradicted(sample, sample.labels)
        before = dict(vars(self))
        try:
            self.schema_, self._classes = sample.schema, sample.classes
            name = getattr(y, "name", None)
            self._fit(sample, name if isinstance(name, str) else "y")
        except BaseException:
            self.__dict__ = before
            raise
        return self

    def predict(self, X: Any) -> Array:
        """The class of each row."""
        places = self._predict(self._cells(X))
        return self.ordered_classes_[places]

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """The share of the rows whose class is predicted exactly."""
        predicted = self.predict(X)
        if all(isinstance(label, str | Integral | np.bool_) for label in self.ordered_classes_):
            return float(accuracy_score(y, predicted, sample_weight=sample_weight))
        import pandas as pd  # scikit-learn takes no fractions, intervals or dates for classes

        labels = pd.Index(self.ordered_classes_)
        truth, places = labels.get_indexer(np.ravel(y)), labels.get_indexer(predicted)
        return float(accuracy_score(truth, places, sample_weight=sample_weight))

    def _sorted_places(self) -> Ints:
        try:
            return self.ordered_classes_.argsort()
        except TypeError:  # labels of mixed types, which scikit-learn's metrics refuse
            return np.arange(len(self._classes))

    def _probabilities(self, at_least: Floats) -> Floats:
        """P(y >= k) for each class but the worst, as a column for each of ``classes_``."""
        shares, places = class_shares(at_least), self._sorted_places()
        return shares if (np.diff(places) > 0).all() else shares[:, places]

    def _fit(self, sample: ClassSample, target: str) -> None:
        """Set the fitted attributes. Every row has weight; ``target`` is the name of y."""
        raise NotImplementedError

    def _predict(self, cells: list[Cells]) -> Ints:
        """The place of each row's class, from 0."""
        raise NotImplementedError


def training_rows(sample: AnySample) -> AnySample:
    """A table's rows that have weight; the others must influence nothing."""
    if sample.graph is not None:
        raise InputError("An estimator needs a table: a graph says nothing about new rows.")
    kept = sample.weights > 0
    if kept.all():
        return sample
    per_row: dict[str, Any] = {
        name: value[kept] for name, value in vars(sample).items() if isinstance(value, np.ndarray)
    }
    cells = take_rows(sample.cells, kept)
    return replace(sample, cells=cells, index=None, **per_row)


def _refuse_continuous(sample: ClassSample) -> None:
    values = sample.classes.values
    hardly_repeat = len(values) > max(MANY_CLASSES, len(sample.labels) / 2)
    if hardly_repeat and values.dtype.kind == "f" and (values % 1).any():
        raise InputError(
            f"Unknown label type: y looks continuous, with {len(values):,} distinct values. Use "
            "IsotonicRegressor, cut y into classes, or list the classes in classes=."
        )
