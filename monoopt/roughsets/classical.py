"""Rough sets of indiscernible rows (4.1.1), in which neither columns nor classes have an order."""

from typing import Any

from numpy.typing import ArrayLike

from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.exact import TOLERANCE
from monoopt._utils.parameters import check_share
from monoopt.data import ClassSample, read_classes
from monoopt.data.vectors import read_vector
from monoopt.roughsets.approximations import Approximations
from monoopt.roughsets.regions import ClassRegions


@shared_parameters
def classical(
    X: Any, y: Any, *, classes: ArrayLike | None = None, sample_weight: ArrayLike | None = None
) -> Approximations:
    """Pawlak's rough sets: a row is certainly in a class if every equal row is.

    Text needs no order here, in X or in y. A missing value equals only another missing value.

    Parameters
    ----------
    X, y, classes, sample_weight

    Returns
    -------
    Approximations
        The lower and the upper approximation of each class.

    Examples
    --------
    >>> rough = classical(["a", "a", "b"], ["yes", "no", "yes"])
    >>> rough.lower("==", "yes").tolist(), rough.boundary("yes").tolist()
    ([False, False, True], [True, True, False])
    """
    return variable_precision(X, y, precision=1, classes=classes, sample_weight=sample_weight)


@shared_parameters
def variable_precision(
    X: Any,
    y: Any,
    *,
    precision: float,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Approximations:
    """Ziarko's variable-precision rough sets (4.2).

    A granule of equal rows is in a class's lower approximation if at least ``precision`` of it is
    in the class, and in the upper one if some of it, and at least ``1 - precision``, is.

    Parameters
    ----------
    X, y
    precision : float
        The share that makes a granule certain: above 1/2 and at most 1.
    classes, sample_weight

    Returns
    -------
    Approximations
        The lower and the upper approximation of each class.

    Examples
    --------
    >>> variable_precision([5, 5, 5], [1, 1, 2], precision=2 / 3).lower("==", 1).tolist()
    [True, True, True]
    """
    precision = check_share("precision", precision, above=0.5)
    sample = read_unordered(X, y, classes, sample_weight)
    inside = sample.class_weights()
    size = inside.sum(axis=1, keepdims=True)
    present = inside > 0
    if precision == 1:  # a stray row of any weight, however slight, spoils a granule
        certain = present & (present.sum(axis=1, keepdims=True) == 1)
    else:
        certain = present & (inside >= (precision - TOLERANCE) * size)
    possible = (present & (inside >= (1 - precision - TOLERANCE) * size)) | (size == 0)
    return Approximations(sample, ClassRegions(certain, possible, sample.point))


def read_unordered(X: Any, y: Any, classes: Any, sample_weight: Any) -> ClassSample:
    """The input with every column unordered, and text labels as classes in order of appearance."""
    labels = read_vector(y, "y") if classes is None else None
    if labels and labels.kind == "text" and not getattr(labels.categorical, "ordered", False):
        classes = list(dict.fromkeys(labels.originals()[~labels.missing]))
    return read_classes(X, y, 0, classes, sample_weight)
