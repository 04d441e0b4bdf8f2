"""Whether some of the columns keep the quality of approximation (4.9), and if not, why."""

from itertools import compress
from time import monotonic

import numpy as np

from monoopt._utils.arrays import Mask
from monoopt._utils.parameters import between
from monoopt.algorithms.conflicts import witnesses
from monoopt.data import ClassSample, Ranks, dominance_of
from monoopt.errors import InputError, Parameter, TimeLimitError
from monoopt.reduction import bounds_of

PAIRS_READ = 2_000  # of the pairs that a set of columns fails to tell apart
SEPARATORS_KEPT = 50  # and the shortest of those
MOST_DIVES = 256  # greedy searches between two solves of the covering model


class Discernibility:
    """Dropping columns only adds conflicts, so the quality stays if consistent rows stay so."""

    def __init__(self, sample: ClassSample, time_limit: float | None = None) -> None:
        self._deadline = None
        if time_limit is not None:
            self._deadline = monotonic() + between("time_limit", time_limit, 0, np.inf)
        if sample.graph is not None:
            raise InputError("A reduct is a set of columns, and a graph has none.")
        self.names = sample.schema.names
        lower, upper = bounds_of(sample, sample.labels)
        self._consistent = (lower == upper)[sample.point] & (sample.weights > 0)
        self._sample, self._ranks = sample, sample.ranks()

    def seconds_left(self) -> float | None:
        """What remains of the time limit, if there is one; raises `TimeLimitError` past it."""
        left = None if self._deadline is None else self._deadline - monotonic()
        if left is not None and left <= 0:
            raise TimeLimitError(
                "The time limit passed before the reducts were found. Raise ",
                Parameter("time_limit"),
                ", or use fewer rows or columns.",
            )
        return left

    def separators(self, kept: Mask) -> Mask:
        """Some pairs that must not conflict but do on the ``kept`` columns; none if there are none.

        Each is given as the mask of the columns that tell it apart, the shortest first.
        """
        self.seconds_left()
        labels = self._sample.labels
        constant = Ranks(np.zeros_like(labels), None)
        order, point = dominance_of(list(compress(self._ranks, kept)) or [constant])
        above, below = witnesses(order, point, labels, self._sample.weights)
        too_high = (self._consistent & (labels[above] < labels)).nonzero()[0]
        too_low = (self._consistent & (labels[below] > labels)).nonzero()[0]
        pairs = np.hstack([[too_high, above[too_high]], [below[too_low], too_low]])
        higher_class, lower_class = pairs[:, :: pairs.shape[1] // PAIRS_READ + 1]
        apart = np.column_stack(
            [~ranks.at_or_above(lower_class, higher_class) for ranks in self._ranks]
        )
        return _distinct_masks(apart)


class CoverSearch:
    """Greedy searches for small reducts. Their failures are the pairs that a proof needs."""

    def __init__(self, table: Discernibility) -> None:
        self.table, self._random = table, np.random.default_rng(0)
        self._dives = 1  # doubles with each solve, as the problem proves harder
        self.best = np.ones(len(table.names), dtype=bool)
        self.known = np.empty((0, len(table.names)), dtype=bool)

    def improve(self, optimum: Mask) -> int:
        """Search around an optimum of the ``known`` pairs, and return the size of the ``best``."""
        for dive in range(self._dives):
            if self.best.sum() <= optimum.sum():
                break
            self._dive(optimum & (self._random.random(len(optimum)) < (0.5 if dive else 1)))
        self._dives = min(2 * self._dives, MOST_DIVES)
        return int(self.best.sum())

    def _dive(self, kept: Mask) -> None:
        while True:
            while len(alike := self.known[~self.known[:, kept].any(axis=1)]):
                kept[np.argmax(alike.sum(axis=0) + self._random.random(len(kept)))] = True
            separators = self.table.separators(kept)
            if len(separators) == 0:
                break
            for new in separators[:SEPARATORS_KEPT][::-1]:  # each replaces those that it implies
                self.known = np.vstack([self.known[~self.known[:, new].all(axis=1)], new])
        if kept.sum() < self.best.sum():
            self.best = kept


def _distinct_masks(masks: Mask) -> Mask:
    """Each row of a table of masks once, those with the fewest columns first."""
    packed = np.packbits(masks, axis=1)
    _, first = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)
    return masks[first[masks[first].sum(axis=1).argsort(stable=True)]]
