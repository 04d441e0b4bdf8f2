"""The Ordinal Learning Model (1.3.4)."""

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.exact import TOLERANCE
from monoopt.algorithms.frontiers import lowest_points
from monoopt.baselines.distances import column_ranges, coordinates, nearest_by_class
from monoopt.baselines.stored import JointOrder
from monoopt.data import Cells, ClassSample, Directions, take_rows
from monoopt.estimators.base import OrdinalClassifier


@shared_parameters
class OLMClassifier(OrdinalClassifier):
    """The Ordinal Learning Model (1.21): the highest class of the stored rows below a row.

    Equal rows get their mean class, and a row is stored unless it dominates one whose class is as
    high. A new row that dominates no stored row gets the class of the nearest, with the training
    range of each column as its unit. That step makes the classifier **not monotone**.

    Parameters
    ----------
    directions, classes, unknown

    Examples
    --------
    >>> OLMClassifier().fit([(0, 9), (9, 0)], [1, 2]).predict([(4, 0), (4, 8)]).tolist()
    [2, 1]
    """

    _always_monotone = False

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        unknown: str = "auto",
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.unknown = unknown

    def _fit(self, sample: ClassSample, target: str) -> None:
        means = sample.per_point(sample.weights * sample.labels) / sample.per_point(sample.weights)
        labels = (means * (1 + TOLERANCE) + 0.5).astype(np.int64)
        kept = lowest_points(sample.order, labels)
        self._base, self._labels = take_rows(sample.cells, sample.first_row[kept]), labels[kept]
        self._ranges = column_ranges(sample.cells)

    def _predict(self, cells: list[Cells]) -> Ints:
        both = JointOrder(self.schema_, self._base, cells)
        from_one = both.per_point(self._labels + 1)
        labels = both.order.max_below(from_one, from_one > 0)[both.asked] - 1
        if len(alone := (labels < 0).nonzero()[0]):
            rows, base = (
                coordinates(self.schema_, self._ranges, table)
                for table in (take_rows(cells, alone), self._base)
            )
            labels[alone] = nearest_by_class(
                self.schema_, rows, base, self._labels, len(self._classes), euclidean=True
            ).argmin(axis=1)
        return labels
