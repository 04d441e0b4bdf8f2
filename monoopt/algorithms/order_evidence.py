"""What the columns of a table say about the order of its classes."""

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt.algorithms.curves import free_curves, heights_of, rising_curves, rising_slopes
from monoopt.algorithms.trend import equal_groups, rising_means
from monoopt.data import ClassSample, take_rows

MOST_ROWS = 4096  # of a longer table, a seeded sample is read
FEWEST_ROWS = 10  # on each side of a threshold, for it to show anything
N_GROUPS = 6
LEAST_OPEN = 0.25  # the share of a threshold's variance that counts as noise in any case


class OrderEvidence:
    """Judges orders, each of which lists the classes from the lowest.

    Only the constrained columns have a say, and only in what the unconstrained ones leave open.
    """

    def __init__(self, sample: ClassSample) -> None:
        rows = np.arange(len(sample.labels))
        if len(rows) > MOST_ROWS:
            rows = np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False)
        schema, table = sample.fitted_schema, take_rows(sample.cells, rows)
        self.labels, self.weights = sample.labels[rows], sample.weights[rows]
        self.n_classes = len(sample.classes)
        self._free = np.vstack([np.ones(len(rows)), heights_of(free_curves(schema), table)])
        self._inverse = np.linalg.pinv(self._free @ self._free.T, rcond=1e-10, hermitian=True)
        self.features = self._left_open(heights_of(rising_curves(schema), table))

    def scores(self, order: Ints) -> Floats:
        """The monotone linear score that best predicts each row's place in the order."""
        return rising_slopes(self.features, self._places(order), self.weights) @ self.features

    def explained(self, order: Ints) -> float:
        """The share of the variance of those places that the score explains."""
        total = self.weights @ self._left_open(self._places(order)) ** 2
        return float(self.weights @ self.scores(order) ** 2 / total) if total > 1e-12 else 0.0

    def best_order(self) -> Ints:
        """The classes along the line on which their mean rows lie, turned the better way."""
        given = np.arange(self.n_classes)
        if len(self.features) == 0:
            return given
        sizes = np.maximum(np.bincount(self.labels, minlength=self.n_classes), 1)
        sums = np.array([np.bincount(self.labels, line, self.n_classes) for line in self.features])
        _, _, directions = np.linalg.svd(sums / np.sqrt(sizes), full_matrices=False)
        along = (directions[0] / np.sqrt(sizes)).argsort()
        return max([given, along, along[::-1]], key=self.explained)

    def misfit(self, order: Ints, scores: Floats) -> float:
        """The chi-square against "P(y >= k) rises with the score", at the worst threshold k."""
        places, group = self._places(order), equal_groups(scores, self.weights, N_GROUPS)
        sizes, worst = np.bincount(group), 0.0
        for threshold in range(1, self.n_classes):
            reached = places >= threshold
            if min(reached.sum(), (~reached).sum()) >= FEWEST_ROWS:
                residuals = self._left_open(reached.astype(float))
                variance = max(residuals.var(), LEAST_OPEN * reached.var())
                means: Floats = np.bincount(group, residuals) / sizes
                gaps = means - rising_means(means, sizes)
                worst = max(worst, sizes @ gaps**2 / variance)
        return worst

    def _places(self, order: Ints) -> Floats:
        return order.argsort()[self.labels].astype(float)

    def _left_open(self, lines: Floats) -> Floats:
        """Values per row, less their least-squares fit on the effects that may go either way."""
        return lines - lines @ self._free.T @ self._inverse @ self._free
