"""The order of classes that have been numbered, as many of scikit-learn's wrappers number them.

Voting, bagging, stacking and `cross_val_predict` hand on each label's place among the sorted labels
that occur. One-vs-one and one-vs-rest hand on 0 and 1. An estimator sees only those codes, so their
order has to come from ``classes=``, or else be checked against the data.
"""

from dataclasses import replace
from itertools import combinations, islice
from typing import Any

import numpy as np

from monoopt.algorithms.order_evidence import OrderEvidence
from monoopt.data import Classes, ClassSample
from monoopt.data.declarations import ordered_list
from monoopt.directions import contradicted_columns
from monoopt.errors import Advice, InputError, Parameter, first_few

MOST_READINGS = 1000
FEWEST_ROWS = 60  # with a value in every constrained column, for the data to show an order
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
    order = orders[0] if len(orders) == 1 else max(orders, key=OrderEvidence(sample).explained)
    ordered = Classes(codes[order])
    return replace(sample, classes=ordered, labels=order.argsort()[sample.labels])


def refuse_scrambled(sample: ClassSample, y: Any) -> None:
    """Refuse classes that are numbered from 0, if the data plainly show them in another order."""
    codes = sample.classes.values
    numbered = codes.dtype.kind in "iu" and codes.min() == 0 and not sample.classes.categorical
    if not numbered or len(codes) < 2:
        return
    complete = _complete_rows(sample)
    if len(complete.labels) < FEWEST_ROWS:
        return
    evidence = OrderEvidence(complete)
    given, shown = np.arange(len(codes)), evidence.best_order()
    if (shown == given).all():
        return
    scores = evidence.scores(shown)
    misfit, least_misfit = evidence.misfit(given, scores), evidence.misfit(shown, scores)
    by_chance = SIGNIFICANT + len(evidence.features)
    if misfit < max(by_chance, LARGE_EFFECT * len(scores), 4 * least_misfit):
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


def _complete_rows(sample: ClassSample) -> ClassSample:
    """The rows with a value in every constrained column, unweighted: boosting would skew them."""
    complete = np.ones(len(sample.labels), dtype=bool)
    for direction, cells in zip(sample.schema.directions, sample.cells, strict=True):
        if direction:
            complete &= ~cells.missing
    if complete.all() and (sample.weights == 1).all():
        return sample  # its columns have been sorted already, or will have to be
    return replace(sample, weights=np.ones(len(complete))).take(complete)


def _runs_backwards(sample: ClassSample) -> bool:
    """Whether the classes clearly fall with several columns, and rise with none."""
    falling = contradicted_columns(sample, sample.labels)
    return len(falling) > 1 and not contradicted_columns(sample, -sample.labels)
