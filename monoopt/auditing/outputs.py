"""Any fitted model or function as the numbers that must not fall."""

from collections.abc import Callable
from inspect import ismethod
from typing import Any

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt.data.declarations import ordered_list
from monoopt.data.vectors import as_array, read_vector
from monoopt.errors import InputError, Parameter, first_few, plain


class Outputs:
    """A model's outputs, as rows x outputs: its number, or P(y >= k) for each k but the lowest.

    Once it has been called, ``names`` has a name for each, and ``precision`` is their rounding
    error relative to their size.
    """

    def __init__(self, model: Any, classes: Any) -> None:
        self._predict = _method_of(model)
        self._owner = final_estimator(model)
        self._classes = None if classes is None else ordered_list(classes, "classes")
        if classes is None and hasattr(self._owner, "ordered_classes_"):
            self._classes = tuple(map(plain, self._owner.ordered_classes_))
        self.names: list[str] = []
        self.precision = 0.0

    def __call__(self, table: Any) -> Floats:
        answer = self._predict(table)
        values = as_array(answer, "The model's output")
        if values.ndim not in (1, 2) or len(values) != len(table):
            raise InputError(
                f"The model must answer for each row, but gave the shape {values.shape} for "
                f"{len(table):,} rows."
            )
        if values.dtype.kind == "f":
            self.precision = float(np.finfo(values.dtype).eps)
        if values.ndim == 1 or values.shape[1] == 1:
            self.names, outputs = ["prediction"], self._numbers(answer)[:, None]
        elif values.dtype.kind in "SU" or any(isinstance(value, str) for value in values[0]):
            raise InputError("The model gave several outputs for a row, so they must be numbers.")
        elif self._are_probabilities(values):
            outputs = self._at_least(values.astype(float))
        else:
            self.names = [f"output {place}" for place in range(values.shape[1])]
            outputs = values.astype(float)
        if not np.isfinite(outputs).all():
            raise InputError("The model gave a missing or infinite output for some rows.")
        return outputs

    def _numbers(self, answer: Any) -> Floats:
        """A number as it is, and a class as its place in the order."""
        vector = read_vector(answer, "The model's output")
        classes, method = self._classes, getattr(self._predict, "__name__", "")
        if classes is None and getattr(vector.categorical, "ordered", False):
            classes = tuple(vector.categorical.categories)
        if classes is not None and method != "decision_function":
            places = vector.codes(classes)
            if (places < 0).any():
                strange = first_few(dict.fromkeys(vector.originals()[places < 0]))
                raise InputError(
                    f"The model predicts {strange}, not among ", Parameter("classes"), "."
                )
            return places.astype(float)
        if vector.kind != "number":
            raise _no_order(vector.distinct())
        return np.where(vector.missing, np.nan, vector.originals().astype(float))

    def _are_probabilities(self, values: Floats) -> bool:
        if self.names:  # what the first call found holds for all
            return self.names[0].startswith("P(")
        return bool(values.min() >= 0 and np.allclose(values.sum(axis=1), 1, atol=1e-4))

    def _at_least(self, probabilities: Floats) -> Floats:
        columns = getattr(self._owner, "classes_", self._classes)
        columns = list(map(plain, range(probabilities.shape[1]) if columns is None else columns))
        order = self._classes
        if order is None:
            if any(isinstance(label, str) for label in columns):
                raise _no_order(columns)
            order = tuple(sorted(columns))
        if len(columns) != probabilities.shape[1] or not set(columns) <= set(order):
            raise InputError(
                Parameter("classes"), f" must list the model's {probabilities.shape[1]} classes."
            )
        order = tuple(label for label in order if label in columns)
        self.names = [f"P(y >= {label})" for label in order[1:]]
        from_highest = [columns.index(label) for label in order[:0:-1]]
        return probabilities[:, from_highest].cumsum(axis=1)[:, ::-1]


def final_estimator(model: Any) -> Any:
    """The estimator that gives the answers of a pipeline, a search or a bound method."""
    return _layers(model)[-1]


def is_behind_steps(model: Any) -> bool:
    """Whether X is transformed before it reaches the final estimator."""
    return any(len(getattr(layer, "steps", ())) > 1 for layer in _layers(model)[:-1])


def _layers(model: Any) -> list[Any]:
    """The model and those that it wraps, from the outside in."""
    if ismethod(model):
        return [model, *_layers(model.__self__)]
    if hasattr(model, "best_estimator_"):
        return [model, *_layers(model.best_estimator_)]
    if type(model).__name__ == "Pipeline":
        return [model, *_layers(model[-1])]
    return [model]


def _method_of(model: Any) -> Callable[[Any], Any]:
    for method in getattr(model, "predict_proba", None), getattr(model, "predict", None), model:
        if callable(method):
            return method
    raise InputError(
        f"model must be a fitted estimator or a function of a table, not a {type(model).__name__}."
    )


def _no_order(labels: list[Any]) -> InputError:
    return InputError(
        f"The model's classes ({first_few(labels)}) have no order of their own. List them from "
        "lowest to highest in ",
        Parameter("classes"),
        ".",
    )
