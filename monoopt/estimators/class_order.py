"""The order of classes that have been numbered, as many of scikit-learn's wrappers number them.

Voting, bagging, stacking and `cross_val_predict` hand on each label's place among the sorted labels
that occur. One-vs-one and one-vs-rest hand on 0 and 1. An estimator sees only those codes, so their
order has to come from ``classes=``, or else be checked against the data.
"""

from dataclasses import replace
from itertools import combinations, islice
from typing import Any

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt.algorithms.curves import basis, heights_of, rising_slopes
from monoopt.algorithms.trend import equal_groups, rising_means
from monoopt.data import Classes, ClassSample, take_rows
from monoopt.data.declarations import ordered_list
from monoopt.directions import contradicted_columns
from monoopt.errors import Advice, InputError, Parameter, first_few

MOST_ROWS = 4096  # of a longer table, a seeded sample is read
MOST_READINGS = 1000
FEWEST_ROWS = 10  # on each side of a threshold, for it to show anything
FEWEST_IN_ALL = 60
N_GROUPS = 6
SIGNIFICANT = 18  # a chi-square that chance does not reach, with 1 more for each column
LARGE_EFFECT = 0.01  # and the share of a threshold's variance that it must stand for


def holds_codes(y: Any, classes: Any) -> bool:
    """Whether y holds places among the declared classes, and not the classes themselves."""
    if classes is None or not _is_integer_array(y):
        return False
    listed = ordered_list(classes, "classes")
    are_places = y.min() >= 0 and y.max() < len(listed)
    return are_places and not set(np.unique(y).tolist()) <= set(listed)


def in_declared_order(sample: ClassSample, classes: Any) -> ClassSample:
    """A sample whose classes are codes, with those in the order of the classes they stand for.

    With fewer codes than classes, it is open which classes they stand for. Of the orders that are
    then possible, the one that the columns explain best is taken.
    """
    listed = ordered_list(classes, "classes")
    try:
        places = sorted(range(len(listed)), key=listed.__getitem__)
    except TypeError:  # no wrapper takes classes that cannot be sorted
        raise InputError(Parameter("y"), f" holds none of {first_few(listed)}.") from None
    codes = sample.classes.values
    readings = islice(combinations(places, int(codes.max()) + 1), MOST_READINGS)
    orders = np.unique([np.array(reading)[codes].argsort() for reading in readings], axis=0)
    order = orders[0] if len(orders) == 1 else max(orders, key=_Evidence(sample).explained)
    ordered = Classes(codes[order])
    return replace(sample, classes=ordered, labels=order.argsort()[sample.labels])


def refuse_scrambled(sample: ClassSample, y: Any) -> None:
    """Refuse classes that are numbered from 0, if the data plainly show them in another order."""
    codes = sample.classes.values
    numbered = codes.dtype.kind in "iu" and codes.min() == 0 and not sample.classes.categorical
    if not numbered or len(codes) < 2 or len(sample.labels) < FEWEST_IN_ALL:
        return
    evidence = _Evidence(replace(sample, weights=np.ones(len(sample.labels))))
    given, shown = np.arange(len(codes)), evidence.best_order()
    if (shown == given).all():
        return
    scores = evidence.scores(shown)
    misfit, least_misfit = evidence.misfit(given, scores), evidence.misfit(shown, scores)
    if misfit < max(evidence.plain_misfit, 4 * least_misfit):
        return
    is_reversed = evidence.misfit(given[::-1], scores) < least_misfit + SIGNIFICANT / 2
    if is_reversed and not (_is_integer_array(y) and _runs_backwards(sample)):
        return  # a wrong direction is the likelier cause, and has its own warning
    raise InputError(
        "The data plainly show the classes of ",
        Parameter("y"),
        f" in the order {first_few(codes[shown], most=12)}, not {first_few(codes, most=12)}. ",
        "Perhaps the directions are reversed. " * bool(is_reversed),
        Advice(
            "class order",
            "Pass classes=[lowest, ..., highest] with your own labels, which scikit-learn's "
            "wrappers replace by their places in sorted order.",
        ),
    )


def _is_integer_array(y: Any) -> bool:
    return isinstance(y, np.ndarray) and y.dtype.kind in "iu" and y.size > 0


def _runs_backwards(sample: ClassSample) -> bool:
    """Whether the classes clearly fall with several columns, and rise with none."""
    falling = contradicted_columns(sample, sample.labels)
    return len(falling) > 1 and not contradicted_columns(sample, -sample.labels)


class _Evidence:
    """What the constrained columns say of an order, which lists the classes from the lowest."""

    def __init__(self, sample: ClassSample) -> None:
        rows = np.arange(len(sample.labels))
        if len(rows) > MOST_ROWS:
            rows = np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False)
        curves = basis(sample.fitted_schema, constrained_only=True)
        self.features = heights_of(curves, take_rows(sample.cells, rows))
        self.labels, self.weights = sample.labels[rows], sample.weights[rows]
        self.n_classes = len(sample.classes)
        self.plain_misfit = max(SIGNIFICANT + len(curves), LARGE_EFFECT * len(rows))

    def scores(self, order: Ints) -> Floats:
        """The monotone linear score that best predicts each row's place in the order."""
        places = order.argsort()[self.labels].astype(float)
        return rising_slopes(self.features, places, self.weights) @ self.features

    def explained(self, order: Ints) -> float:
        """The share of the variance of those places that the score explains."""
        places = order.argsort()[self.labels]
        spread, total = np.diag(np.cov(self.scores(order), places, aweights=self.weights, ddof=0))
        return float(spread / total) if total else 0.0

    def best_order(self) -> Ints:
        """The classes along the line on which their mean rows lie, turned the better way."""
        given = np.arange(self.n_classes)
        if len(self.features) == 0:
            return given
        sizes = np.maximum(np.bincount(self.labels, minlength=self.n_classes), 1)
        centred = self.features - self.features.mean(axis=1, keepdims=True)
        sums = np.array([np.bincount(self.labels, line, self.n_classes) for line in centred])
        _, _, directions = np.linalg.svd(sums / np.sqrt(sizes), full_matrices=False)
        along = (directions[0] / np.sqrt(sizes)).argsort()
        return max([given, along, along[::-1]], key=self.explained)

    def misfit(self, order: Ints, scores: Floats) -> float:
        """The chi-square against "P(y >= k) rises with the score", at the worst threshold k."""
        places = order.argsort()[self.labels]
        group = equal_groups(scores, self.weights, N_GROUPS)
        sizes, worst = np.bincount(group), 0.0
        for threshold in range(1, self.n_classes):
            reached = places >= threshold
            if min(reached.sum(), (~reached).sum()) >= FEWEST_ROWS:
                shares: Floats = np.bincount(group, reached) / sizes
                gaps = shares - rising_means(shares, sizes)
                worst = max(worst, sizes @ gaps**2 / reached.var())
        return worst
