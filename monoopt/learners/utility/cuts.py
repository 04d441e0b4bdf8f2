"""The search for the cuts and the capacity of a Sugeno integral.

A *criterion* ranks the points, and has a cut for each threshold. The criteria on which a point
reaches a threshold form a set, which is written as a number with a bit for each.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints, Mask
from monoopt.algorithms.upper_sets import MINCUT, best_upper_sets
from monoopt.order import Blocks, Dominance

FIRST_STEPS = (0.3, 0.6, 1, 1, 1)  # short at first, or the first criterion would explain everything
RIDGE = 2  # rows
MOST_ROUNDS = 10
HINT = 1e-9  # of a row: enough to settle a tie, and nothing else


class Votes(NamedTuple):
    """An additive model, in which a criterion adds its weight wherever it reaches its cut.

    ``cuts`` and ``weights`` are criteria x thresholds.
    """

    cuts: Ints
    weights: Floats
    intercepts: Floats
    merits: Floats  # how much each criterion explains

    def of_best(self, count: int) -> tuple[Ints, "Votes"]:
        """The places of so many of the best criteria, and their votes."""
        kept = np.sort(np.argsort(-self.merits.round(9), stable=True)[:count])
        return kept, Votes(self.cuts[kept], self.weights[kept], self.intercepts, self.merits[kept])


class Search:
    """``ranks`` is criteria x points. ``below`` and ``above`` are weights, thresholds x points."""

    def __init__(self, ranks: Array, below: Floats, above: Floats) -> None:
        self.ranks, self.widths = ranks, ranks.max(axis=1).astype(np.int64) + 1
        self.gains, self.weights = above - below, above + below
        self.k = np.arange(len(above))[:, None]

    def votes(self) -> Votes:
        """A logistic model with one step in each criterion, fitted a criterion at a time."""
        shape = len(self.ranks), len(self.k)
        cuts, weights, merits = np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape[0])
        intercepts, scores = np.zeros(len(self.k)), np.zeros_like(self.gains)
        for step in FIRST_STEPS:
            for j, ranks in enumerate(self.ranks):
                own = weights[j, :, None] * (ranks >= cuts[j, :, None])
                expected = np.tanh(scores)
                curvature = self.weights * (1 - expected**2).clip(min=0.02)
                residuals = self.gains - self.weights * expected + curvature * own
                mass, pull = self._from_each_cut(j, curvature), self._from_each_cut(j, residuals)
                mean, share = pull[:, :1] / mass[:, :1], mass / mass[:, :1]
                pull = (pull - mean * mass).clip(min=0)
                heights = pull / (mass * (1 - share) + RIDGE)

                cuts[j] = _best_rising(pull * heights)
                chosen = self.k[:, 0], cuts[j]
                weights[j], merits[j] = step * heights[chosen], (pull * heights)[chosen].sum()
                shift = mean[:, 0] - weights[j] * share[chosen]
                intercepts += shift
                scores += weights[j, :, None] * (ranks >= cuts[j, :, None]) - own + shift[:, None]
        return Votes(cuts, weights, intercepts, merits)

    def best(self, votes: Votes) -> tuple[Ints, Mask]:
        """Cuts, and the best capacity for them: whether each set reaches each threshold.

        Where the rows leave a set open, the votes decide.
        """
        sets = np.arange(1 << len(self.ranks))
        members = sets[:, None] >> np.arange(len(self.ranks)) & 1
        hints = HINT * np.tanh(members @ votes.weights + votes.intercepts).T
        starts = votes.cuts, self._in_context(votes.cuts)
        _, cuts, capacity = max((self._alternate(cuts, hints) for cuts in starts), key=_gain)
        return cuts, capacity

    def sets(self, cuts: Ints) -> Ints:
        """The set of each threshold and point."""
        sets = np.zeros(self.gains.shape, dtype=np.int64)
        for j in range(len(cuts)):
            sets |= self._bit(j, cuts[j])
        return sets

    def _alternate(self, cuts: Ints, hints: Floats) -> tuple[float, Ints, Mask]:
        """The best capacity for the cuts, and each criterion's best cuts for that, in turn."""
        cuts, sets, gain = cuts.copy(), self.sets(cuts), -np.inf
        for rounds_left in reversed(range(MOST_ROUNDS)):
            gains = self._sums(sets, hints.shape[1], self.gains)
            capacity = _best_capacity(gains + hints)
            gain, before = round(float(gains[capacity].sum()), 6), gain
            if gain <= before or not rounds_left:
                break
            for j in range(len(cuts)):
                sets &= ~(1 << j)
                decides = capacity[self.k, sets | 1 << j] & ~capacity[self.k, sets]
                cuts[j] = _best_rising(self._from_each_cut(j, self.gains * decides), cuts[j])
                sets |= self._bit(j, cuts[j])
        return gain, cuts, capacity

    def _in_context(self, cuts: Ints) -> Ints:
        """Cuts that each best split the points on which all the other criteria agree."""
        cuts, sets = cuts.copy(), self.sets(cuts)
        for _ in range(MOST_ROUNDS):
            before = cuts.copy()
            for j, width in enumerate(self.widths):
                sets &= ~(1 << j)
                context = (np.bincount(sets.ravel()) > 0).cumsum() - 1  # the sets that occur
                cell, count = context[sets] * width + self.ranks[j], (context[-1] + 1) * width
                mass, pull = (
                    _tails(self._sums(cell, count, values).reshape(len(self.k), -1, width))
                    for values in (self.weights, self.gains)
                )
                share = mass / mass[..., :1].clip(min=HINT)
                pull -= share * pull[..., :1]
                merits = pull * abs(pull) / (mass * (1 - share) + RIDGE)
                cuts[j] = _best_rising(merits.sum(axis=1), cuts[j])
                sets |= self._bit(j, cuts[j])
            if (cuts == before).all():
                break
        return cuts

    def _bit(self, j: int, cuts: Ints) -> Ints:
        return (self.ranks[j] >= cuts[:, None]) << j

    def _sums(self, groups: Ints, count: int, values: Floats) -> Floats:
        """The sum of thresholds x points within so many groups, as thresholds x groups."""
        cells = (self.k * count + groups).ravel()
        sums = np.bincount(cells, values.ravel(), len(self.k) * count)
        return np.asarray(sums, dtype=float).reshape(-1, count)

    def _from_each_cut(self, j: int, values: Floats) -> Floats:
        """The sum over the points that reach each cut of a criterion, as thresholds x cuts."""
        return _tails(self._sums(self.ranks[j], self.widths[j], values))


def _gain(found: tuple[float, Ints, Mask]) -> float:
    return found[0]


def _tails(sums: Floats) -> Floats:
    """Along the last axis, the sum from each place on, and then 0 for a cut that none reaches."""
    tails = np.zeros((*sums.shape[:-1], sums.shape[-1] + 1))
    np.cumsum(sums[..., ::-1], axis=-1, out=tails[..., -2::-1])
    return tails


def _best_rising(merits: Floats, near: Ints | None = None) -> Ints:
    """The cuts of most merit that rise with the threshold; of equals, the nearest."""
    totals = merits.round(6)  # so that rounding decides no tie
    if near is not None:
        totals -= HINT * abs(np.arange(merits.shape[1]) - near[:, None])
    for k in range(1, len(totals)):
        totals[k] += np.maximum.accumulate(totals[k - 1])
    cuts, cut = np.empty(len(totals), dtype=np.int64), merits.shape[1]
    for k in reversed(range(len(totals))):
        cuts[k] = cut = totals[k, : cut + 1].argmax()
    return cuts


def _best_capacity(gains: Floats) -> Mask:
    """The monotone approximation on thresholds x sets, by a minimum cut."""
    order, point = _lattice(*gains.shape)
    at_points = np.empty(order.size)
    at_points[point] = gains.ravel()
    best = best_upper_sets(order, Blocks.single(order.size), at_points, MINCUT, both=False)
    return best.smallest[point].reshape(gains.shape)


@lru_cache(maxsize=1)
def _lattice(thresholds: int, sets: int) -> tuple[Dominance, Ints]:
    """What holds of a set and a threshold holds of each larger set and each lower threshold."""
    k, members = np.divmod(np.arange(thresholds * sets), sets)
    bits = [members >> j & 1 for j in range(sets.bit_length() - 1)]
    return Dominance.of_rows([*bits, thresholds - 1 - k])
