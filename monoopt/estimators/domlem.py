"""DOMLEM and VC-DomLEM as a scikit-learn estimator."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from monoopt.arrays import Floats, Mask
from monoopt.data import Directions
from monoopt.errors import InputError
from monoopt.estimators.voting import VotingRuleClassifier
from monoopt.roughsets.dominance import epsilon_regions, membership_regions
from monoopt.rules import Encoding, RuleSet
from monoopt.rules.corners import Grid, Votes
from monoopt.rules.domlem import Consistency, check_size, cover


class DomLEMClassifier(VotingRuleClassifier):
    """Rules that cover the lower approximation of every union of classes (Algorithm 1.1).

    By default the rules are certain: none covers a training row outside its union. For VC-DomLEM
    give ``level``, the least confidence of a rule, or ``epsilon``, the greatest share of the rows
    outside its union that it may cover; the approximations are then those of `roughsets.vc_drsa`,
    and a rule stays within the dominance cones of their rows.

    A rule weighs its confidence times the share of its union that it covers, and the class is the
    one with the highest vote (5.21). Where no rule speaks, the uncovered training rows decide.

    >>> print(DomLEMClassifier().fit({"rooms": [1, 2, 3, 4]}, [0, 1, 0, 1]).rules_)
    if rooms >= 4 then y is at least 1  [weight 0.5, support 1, confidence 100%]
    if rooms <= 1 then y is at most 0  [weight 0.5, support 1, confidence 100%]
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        level: float | None = None,
        epsilon: float | None = None,
        verbose: bool = False,
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.level = level
        self.epsilon = epsilon
        self.verbose = verbose

    def _learn(self, encoding: Encoding) -> RuleSet:
        if self.level is not None and self.epsilon is not None:
            raise InputError("Give level= or epsilon=, not both.")
        sample, grid = encoding.sample, Grid(encoding)
        check_size(grid)
        if self.level is not None:
            regions = membership_regions(sample, self.level, members_only=True)
        else:
            regions = epsilon_regions(sample, 0 if self.epsilon is None else self.epsilon)

        def per_point(rows: Mask) -> Floats:
            return sample.per_point(sample.weights * rows)[grid.points]

        ensembles = []
        with self._progress(None, "rule") as progress:
            for k in range(1, len(sample.classes)):
                high, low = per_point(sample.labels >= k), per_point(sample.labels < k)
                surely_high, surely_low = regions.lower(">=", k), regions.lower("<=", k - 1)
                votes = self._votes(grid, True, per_point(surely_high), low, progress.update)
                votes += self._votes(grid, False, per_point(surely_low), high, progress.update)
                ensembles.append([*votes, *_default_vote(grid, votes, high - low)])
        return grid.rule_set(ensembles, midway=False)

    def _votes(
        self, grid: Grid, upward: bool, wanted: Floats, outside: Floats, tick: Callable[[], object]
    ) -> Votes:
        allowance = float(self.epsilon or 0) * float(outside.sum())
        barred = np.where(grid.in_cones(wanted > 0, upward), 0, np.inf)
        limit = Consistency(outside + barred, allowance, 1 - float(self.level or 1))
        votes, inside = [], grid.weights - outside
        for corner in cover(grid, upward, wanted, limit, tick):
            covered = grid.covers(corner).nonzero()[0]
            hits = inside[covered].sum()
            votes.append((corner, hits / grid.weights[covered].sum() * (hits / inside.sum())))
        return votes


def _default_vote(grid: Grid, votes: Votes, balance: Floats) -> Votes:
    """A vote for the majority of the uncovered rows, or of all, too light to outvote a rule."""
    uncovered = np.ones(len(balance), dtype=bool)
    for corner, _ in votes:
        uncovered &= ~grid.covers(corner)
    upward = (balance[uncovered].sum() or balance.sum()) >= 0
    lightest = min((weight for _, weight in votes), default=1.0)
    return [(grid.everything(bool(upward)), lightest / 1000)]
