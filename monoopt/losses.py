"""What it costs to move a row from its class to another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt._utils.exact import whole_multiples
from monoopt._utils.parameters import between
from monoopt.errors import InputError, did_you_mean


@dataclass(frozen=True)
class LinearLoss:
    """The loss (2.8); see `linear_loss`."""

    alpha: float


Loss: TypeAlias = str | LinearLoss | ArrayLike

_BY_DISTANCE: dict[str, Callable[[Ints], Any]] = {
    "absolute": np.abs,
    "squared": np.square,
    "zero_one": lambda step: step != 0,
}


def linear_loss(alpha: float) -> LinearLoss:
    """The linear loss (2.8): each class up costs ``alpha``, each class down ``1 - alpha``.

    Parameters
    ----------
    alpha : float
        A number between 0 and 1. The higher it is, the lower the labels.

    Returns
    -------
    LinearLoss
        A value for the ``loss`` of `relabel` and of the factories.

    Examples
    --------
    >>> loss_matrix(linear_loss(0.25), 2).tolist()
    [[0.0, 0.25], [0.75, 0.0]]
    """
    return LinearLoss(between("alpha", alpha, 0, 1))


class ClassLoss(NamedTuple):
    """A loss on known classes: ``matrix[true, new]``, and the same as exact steps.

    ``savings[y, k - 1]`` is what a row of class y saves by rising from k - 1 to k, in whole units.
    These are the coefficients of (3.11), negated and scaled.
    """

    matrix: Floats
    savings: Floats

    def saved(self, labels: Ints, thresholds: Ints) -> Floats:
        return self.savings[labels, thresholds - 1]


def read_loss(loss: Any, classes: Array) -> ClassLoss:
    """Any accepted form of loss, for these classes from lowest to highest."""
    matrix = loss_matrix(_in_class_order(loss, classes), len(classes))
    if isinstance(loss, LinearLoss):  # differences of its matrix would be off by rounding
        codes = np.arange(len(classes))
        return ClassLoss(matrix, linear_savings(loss.alpha)(codes[:, None], codes[1:]))
    return ClassLoss(matrix, whole_multiples(-np.diff(matrix, axis=1)))


def _in_class_order(loss: Any, classes: Array) -> Any:
    """A DataFrame whose rows and columns are named by the classes is read by those names."""
    if not hasattr(loss, "iloc") or [set(axis) for axis in loss.axes] != [set(classes)] * 2:
        return loss
    place = {label: code for code, label in enumerate(classes)}
    rows, columns = (np.argsort([place[label] for label in axis]) for axis in loss.axes)
    return loss.iloc[rows, columns]


def loss_matrix(loss: Any, n_classes: int) -> Floats:
    """Any accepted form of loss as the matrix ``loss[true, new]``."""
    step = np.arange(n_classes) - np.arange(n_classes)[:, None]
    if isinstance(loss, LinearLoss):
        return np.where(step >= 0, loss.alpha * step, (loss.alpha - 1) * step)
    if isinstance(loss, str):
        if loss not in _BY_DISTANCE:
            raise InputError(f"There is no loss {loss!r}. {did_you_mean(loss, _BY_DISTANCE)}")
        return np.asarray(_BY_DISTANCE[loss](step), dtype=float)
    try:
        matrix = np.array(loss, dtype=float)
    except (TypeError, ValueError):
        raise InputError(
            "loss must be a name, linear_loss(alpha) or a square matrix of numbers."
        ) from None
    if matrix.shape != step.shape:
        raise InputError(
            f"The loss matrix has shape {matrix.shape}, but there are {n_classes} classes. "
            "If y lacks some of the classes, list them all in classes=."
        )
    if not np.isfinite(matrix).all():
        raise InputError("The loss matrix holds a missing or infinite entry.")
    if (matrix < 0).any():
        raise InputError("The loss matrix holds a negative entry.")
    return matrix


def linear_savings(alpha: float) -> Callable[[Ints, Ints], Floats]:
    """`ClassLoss.saved` under the linear loss, for any number of classes."""
    up, down = whole_multiples(np.array([alpha, 1 - alpha]))
    return lambda labels, thresholds: np.where(labels >= thresholds, down, -up)


def is_v_shaped(savings: Floats) -> bool:
    """Whether the loss never falls as the new class moves away from the true one.

    The reduction of Theorem 3.5 is valid only then.
    """
    classes = np.arange(len(savings))
    toward_true_class = classes[:, None] >= classes[1:]
    return bool((np.where(toward_true_class, savings, -savings) >= 0).all())


def is_convex(savings: Floats) -> bool:
    """Whether the loss is convex in the new class, so that thresholds can be cut one by one."""
    return bool((savings[:, 1:] <= savings[:, :-1]).all())
