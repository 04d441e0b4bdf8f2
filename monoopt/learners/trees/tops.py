"""The top of an ordinary tree, made monotone: cuts are lined up, and leaves carved or pooled."""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.learners.trees.carving import carved
from monoopt.learners.trees.growing import TreeTable, shares_at_least
from monoopt.learners.trees.lining_up import lined_up
from monoopt.learners.trees.ordinary import Size, Splits
from monoopt.learners.trees.repair import EMPTY_LEAF_ROWS, isotonic_leaves

PRIOR_ROWS = 1  # with which a node's estimate leans towards its parent's
NEGLIGIBLE = 0.05  # a squared error, in rows, that is not worth a change even to clean labels
UNDER_A_ROW = 0.3  # a squared error below what a single misplaced row adds
MOST_ROUNDS = 12  # of carving
HARMLESS = 0.05  # the share of a tree's error up to which pooling is left as it is
CLEAR_GAP = 0.1  # between two leaves' P(y >= k), for a conflict to be carved


class Fit(NamedTuple):
    """A tree with P(y >= k) at each leaf. No row at all can reach an ``empty`` node."""

    splits: Splits
    at_least: Floats
    empty: Mask

    @property
    def leaves(self) -> Ints:
        leaves = self.splits.leaves()
        return leaves[~self.empty[leaves]]

    def error(self, ranks: Ints, class_weights: Floats) -> float:
        """The squared error of P(y >= k) at some points, summed over the rows and the k."""
        leaves = self.splits.first_child < 0
        totals, predicted = self.splits.totals(ranks, class_weights)[leaves], self.at_least[leaves]
        below = totals.cumsum(axis=1)[:, :-1]
        reached = totals[:, ::-1].cumsum(axis=1)[:, -2::-1]
        return float((below * predicted**2 + reached * (1 - predicted) ** 2).sum())


class Growth:
    """An ordinary tree of some rows, whose top can be made monotone at any size."""

    def __init__(self, table: TreeTable, class_weights: Floats, largest: Size) -> None:
        present = class_weights.any(axis=1)
        self.table, self.largest, self.highest = table, largest, table.root().high
        self.ranks, self.class_weights = table.ranks[present], class_weights[present]
        self.weights = self.class_weights.sum(axis=1)
        self.targets = np.ascontiguousarray(shares_at_least(self.class_weights))
        self.splits = Splits.grown(self.ranks, self.class_weights, largest)

    def ordinary(self, n_leaves: int) -> Fit:
        """The tree of the first so many leaves, which is not monotone."""
        top = self.splits.top(n_leaves)
        at_least = _leaning(top, top.totals(self.ranks, self.class_weights))
        return Fit(top, at_least, np.zeros(len(at_least), dtype=bool))

    def monotone(self, n_leaves: int) -> Fit:
        """A monotone tree from the first so many leaves. Carving may add some, up to the most."""
        top = self.splits.top(n_leaves)
        means = shares_at_least(top.totals(self.ranks, self.class_weights))
        error = self._error(Fit(top, means, np.zeros(len(means), dtype=bool)))
        noise = error / self.weights.sum() / means.shape[1]
        tolerance = UNDER_A_ROW + 2 * noise
        splits = lined_up(top, means, self.ranks, self.weights, self.targets, tolerance)
        splits = self._without_slivers(splits)
        fits: list[Fit] = []
        for _ in range(MOST_ROUNDS):
            fit, conflicts = self._pooled(splits, harmless=NEGLIGIBLE + HARMLESS * error)
            if fits and len(fit.leaves) > self.largest.leaves:
                break
            fits.append(fit)
            if len(conflicts):
                boxes = splits.boxes(self.highest)
                splits = carved(splits, boxes, conflicts, self.ranks, self.weights)
            if splits is fit.splits:
                break
        # A leaf must gain more than it would by fitting noise.
        return min(fits, key=lambda fit: self._error(fit) + (NEGLIGIBLE + noise) * len(fit.leaves))

    def _error(self, fit: Fit) -> float:
        return fit.error(self.ranks, self.class_weights)

    def _without_slivers(self, splits: Splits) -> Splits:
        """A cut that has come to leave too few rows on one side sends all to the other."""
        rows = splits.totals(self.ranks, self.class_weights).sum(axis=1)
        parents, cuts = splits.parents, splits.cuts.copy()
        lower, upper = rows[splits.first_child[parents]], rows[splits.first_child[parents] + 1]
        sliver = np.minimum(lower, upper) < self.largest.rows / 2
        cuts[parents[sliver]] = np.where(lower < upper, -1, self.highest.max())[sliver]
        return splits._replace(cuts=cuts)

    def _pooled(self, splits: Splits, harmless: float) -> tuple[Fit, Ints]:
        """The isotonic regression of the leaves, and the pairs in conflict, most harmful first.

        None are listed if pooling adds only a ``harmless`` error.
        """
        totals = splits.totals(self.ranks, self.class_weights)
        lows, highs = splits.boxes(self.highest)
        fit = Fit(splits, _leaning(splits, totals), empty=np.asarray((lows > highs).any(axis=1)))
        leaves = fit.leaves
        boxes, own = (lows[leaves], highs[leaves]), fit.at_least[leaves]
        rows = np.maximum(totals[leaves].sum(axis=1), EMPTY_LEAF_ROWS)
        fit.at_least[leaves] = isotonic_leaves(self.table, boxes, rows, own)
        harm = rows * ((fit.at_least[leaves] - own) ** 2).sum(axis=1)
        if harm.sum() <= harmless:
            return fit, np.zeros((0, 2), dtype=np.int64)
        pairs = np.argwhere(self.table.reaches_below(*boxes, *boxes))
        pairs = pairs[(own[pairs[:, 0]] - own[pairs[:, 1]] > CLEAR_GAP).any(axis=1)]
        return fit, leaves[pairs[(-harm[pairs].sum(axis=1)).round(9).argsort(kind="stable")]]


def _leaning(splits: Splits, totals: Floats) -> Floats:
    """Each node's P(y >= k), which leans towards its parent's."""
    reached = totals[:, ::-1].cumsum(axis=1)[:, ::-1]
    estimates = reached / reached[0, 0]
    for node in splits.parents.tolist():
        children = slice(splits.first_child[node], splits.first_child[node] + 2)
        leaning = reached[children] + PRIOR_ROWS * estimates[node]
        estimates[children] = leaning / leaning[:, :1]
    return estimates[:, 1:]
