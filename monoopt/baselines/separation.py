"""Isotonic separation (1.3.8)."""

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt.algorithms.frontiers import highest_points, lowest_points
from monoopt.algorithms.labelling import optimal_labels
from monoopt.algorithms.upper_sets import MINCUT
from monoopt.baselines.distances import column_ranges, coordinates, nearest_by_class
from monoopt.data import Cells, ClassSample, Directions
from monoopt.errors import InputError
from monoopt.estimators.base import OrdinalClassifier
from monoopt.losses import Loss, read_loss


@shared_parameters
class IsotonicSeparationClassifier(OrdinalClassifier):
    """Isotonic separation (1.3.8): relabel, then give a row to the nearer side of each threshold.

    Distances (1.23) are measured with the training range of each column as its unit. The classifier
    is monotone.

    Parameters
    ----------
    directions, classes
    loss : str, matrix or linear_loss, default "absolute"
        As in `relabel`, whose least optimum is used.
    unknown

    Examples
    --------
    >>> IsotonicSeparationClassifier().fit([0, 10], [1, 2]).predict([4, 6]).tolist()
    [1, 2]
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        loss: Loss = "absolute",
        unknown: str = "auto",
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.unknown = unknown
        self.loss = loss

    def _fit(self, sample: ClassSample, target: str) -> None:
        loss = read_loss(self.loss, sample.classes.values)
        self._step_costs = np.array([loss.matrix.diagonal(-1), loss.matrix.diagonal(1)])
        if not self._step_costs.all():
            raise InputError(
                "Isotonic separation needs a positive loss for each neighbouring class."
            )
        labels = optimal_labels(sample, loss, MINCUT).lower
        self._ranges = column_ranges(sample.cells)
        table = coordinates(sample.schema, self._ranges, sample.cells)
        # Any other point of a class is farther away than one of these.
        frontiers = lowest_points(sample.order, labels), highest_points(sample.order, labels)
        self._lowest, self._highest = (
            (table[:, sample.first_row[kept]], labels[kept]) for kept in frontiers
        )

    def _predict(self, cells: list[Cells]) -> Ints:
        rows = coordinates(self.schema_, self._ranges, cells)
        above = self._distances(rows, self._highest, 1)
        below = self._distances(rows, self._lowest, -1)
        from_lower = np.minimum.accumulate(above, axis=1)[:, :-1]
        from_higher = np.minimum.accumulate(below[:, ::-1], axis=1)[:, -2::-1]
        down, up = self._step_costs
        return np.asarray((down * from_lower >= up * from_higher).sum(axis=1))

    def _distances(self, rows: Floats, frontier: tuple[Floats, Ints], sign: int) -> Floats:
        stored, labels = frontier
        return nearest_by_class(
            self.schema_, sign * rows, sign * stored, labels, len(self._classes), euclidean=False
        )
