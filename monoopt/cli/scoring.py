"""How well a fitted model predicts: on its training rows, and on rows that it has not seen."""

import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.metrics import mean_tweedie_deviance, r2_score, roc_auc_score

from monoopt._utils.arrays import Array, Floats
from monoopt.cli.choices import REGRESSION_LOSSES
from monoopt.cli.terminal import working

LEAST_PROBABILITY = 1e-15  # so that one confident mistake does not make the log loss infinite

_NAMES = {"log_loss": "log loss", "auc": "AUC", "r_squared": "R squared", "deviance": "deviance"}


class Predictions(NamedTuple):
    """Values or places of classes, and any ``probabilities``, from the lowest class."""

    values: Array
    probabilities: Floats | None


class Scorer:
    """Measures one model against the rows that it was fitted on."""

    def __init__(self, model: Any, X: pd.DataFrame, y: pd.Series, weights: Floats | None) -> None:
        self._model, self._X = model, X
        self._y = _places(model, y) if is_classifier(model) else y.to_numpy(dtype=float)
        self._weights = np.ones(len(y)) if weights is None else weights
        self._rows = self._weights.nonzero()[0]

    def on_training_rows(self) -> dict[str, float]:
        with working("scoring"):
            return self._figures(self._rows, _predict(self._model, self._X.iloc[self._rows]))

    def cross_validated(self, folds: int) -> dict[str, float]:
        """Each row is predicted without its fold. Folds are seeded, and spread alike over y."""
        shuffled = np.random.default_rng(0).permutation(self._rows)
        dealt = shuffled[np.argsort(self._y[shuffled], kind="stable")]
        tests = [dealt[fold::folds] for fold in range(folds)]
        predictions = []
        for fold, test in enumerate(tests, start=1):
            # The fit on all rows has given any warning that holds.
            with working(f"fold {fold} of {folds}"), warnings.catch_warnings(action="ignore"):
                model = self._refitted(np.setdiff1d(dealt, test, assume_unique=True))
                predictions.append(_predict(model, self._X.iloc[test]))
        values, probabilities = zip(*predictions, strict=True)
        pooled = None if probabilities[0] is None else np.concatenate(probabilities)
        return self._figures(np.concatenate(tests), Predictions(np.concatenate(values), pooled))

    def _refitted(self, rows: Array) -> Any:
        model = clone(self._model)
        if is_classifier(model):
            model.set_params(classes=range(len(self._model.ordered_classes_)))
        if model.unknown in ("auto", "error"):  # a rare gap or code may lie in one fold alone
            model.unknown = "average"
        return model.fit(self._X.iloc[rows], self._y[rows], self._weights[rows])

    def _figures(self, rows: Array, predicted: Predictions) -> dict[str, float]:
        y, weights = self._y[rows], self._weights[rows]
        errors = abs(predicted.values - y)
        figures = {"mean_absolute_error": np.average(errors, weights=weights)}
        if is_classifier(self._model):
            figures["error_rate"] = np.average(errors > 0, weights=weights)
        elif np.ptp(y) > 0:
            power = REGRESSION_LOSSES[getattr(self._model, "loss", "squared")]
            pair = y, predicted.values
            figures["r_squared"] = r2_score(*pair, sample_weight=weights)
            figures["deviance"] = mean_tweedie_deviance(*pair, sample_weight=weights, power=power)
        if predicted.probabilities is not None and np.ptp(y) > 0:
            figures |= _of_probabilities(y, predicted.probabilities, weights)
        return {name: float(figure) for name, figure in figures.items()}


def in_words(prefix: str, figures: dict[str, float]) -> dict[str, str]:
    """The figures as lines to print, with the prefix before each name."""
    mean = figures["mean_absolute_error"]
    if "error_rate" in figures:
        error = f"{mean:.3f} classes; {figures['error_rate']:.1%} of rows wrong"
    else:
        error = f"{_short(mean)} on average"
    others = {f"{prefix} {_NAMES[key]}": _short(figures[key]) for key in _NAMES if key in figures}
    return {f"{prefix} error": error, **others}


def _short(figure: float) -> str:
    return f"{figure:,.0f}" if abs(figure) >= 1000 else f"{figure:.4g}"


def _of_probabilities(y: Array, probabilities: Floats, weights: Floats) -> dict[str, Any]:
    """The log loss, and the AUC of "this class or higher", averaged over the classes."""
    of_label = probabilities[np.arange(len(y)), y].clip(min=LEAST_PROBABILITY)
    areas = [
        roc_auc_score(y >= k, probabilities[:, k:].sum(axis=1), sample_weight=weights)
        for k in np.unique(y)[1:]
    ]
    return {"log_loss": np.average(-np.log(of_label), weights=weights), "auc": np.mean(areas)}


def _predict(model: Any, X: pd.DataFrame) -> Predictions:
    if not is_classifier(model):
        return Predictions(model.predict(X), None)
    places = _places(model, model.predict(X))
    if not hasattr(model, "predict_proba"):
        return Predictions(places, None)
    lowest_first = pd.Index(model.classes_).get_indexer(model.ordered_classes_)
    return Predictions(places, model.predict_proba(X)[:, lowest_first])


def _places(model: Any, labels: Any) -> Array:
    """Labels as places among the model's classes."""
    return np.asarray(pd.Index(model.ordered_classes_).get_indexer(labels))
