"""The rows of a sample, summed by point and label."""

from collections.abc import Callable

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints, ranges
from monoopt.data.samples import Sample
from monoopt.order import Blocks
from monoopt.order.layout import lexical_ranks

Savings = Callable[[Ints, Ints], Array]


class Tally:
    """The weight of each label at each point, as sparse cells sorted by point."""

    def __init__(self, sample: Sample, labels: Ints, weights: Floats) -> None:
        cell = lexical_ranks(sample.point, labels)
        self.weights = np.asarray(np.bincount(cell, weights), dtype=float)
        self.points, self.labels = np.empty((2, len(self.weights)), dtype=np.int64)
        self.points[cell], self.labels[cell] = sample.point, labels
        self._counts = np.bincount(self.points)
        self._starts = self._counts.cumsum() - self._counts

    def gain(self, savings: Savings, points: Ints, thresholds: Ints) -> Floats:
        """What the rows of each point save by reaching its threshold."""
        if len(self.weights) == len(self._counts):
            return self.weights[points] * savings(self.labels[points], thresholds)
        counts = self._counts[points]
        cells = Blocks.of_sizes(ranges(self._starts[points], counts), counts)
        saved = savings(self.labels[cells.points], cells.spread(thresholds))
        return cells.sums(self.weights[cells.points] * saved)
