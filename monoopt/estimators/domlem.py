"""DOMLEM and VC-DomLEM as a scikit-learn estimator."""

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Floats, Mask
from monoopt.data import Directions
from monoopt.errors import InputError
from monoopt.estimators.voting import VotingRuleClassifier
from monoopt.learners.corners import Corner, Grid, Votes
from monoopt.learners.domlem import Consistency, Covering, check_work, cover
from monoopt.learners.encoding import Encoding
from monoopt.roughsets.dominance import epsilon_regions, membership_regions
from monoopt.rules import RuleSet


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
        if self.level is not None:
            regions = membership_regions(sample, self.level, members_only=True)
        else:
            regions = epsilon_regions(sample, 0 if self.epsilon is None else self.epsilon)

        def per_point(rows: Mask) -> Floats:
            return sample.per_point(sample.weights * rows)[grid.points]

        def unions(k: int) -> tuple[Floats, Floats]:
            return per_point(sample.labels >= k), per_point(sample.labels < k)

        def sides(k: int) -> list[Covering]:
            high, low = unions(k)
            return [
                self._covering(grid, True, per_point(regions.lower(">=", k)), low),
                self._covering(grid, False, per_point(regions.lower("<=", k - 1)), high),
            ]

        thresholds, ensembles = range(1, len(sample.classes)), []
        check_work(grid, (side for k in thresholds for side in sides(k)))
        with self._progress(None, "rule") as progress:
            for k in thresholds:
                high, low = unions(k)
                votes = [
                    (corner, _weight(grid, corner, grid.weights - outside))
                    for side, outside in zip(sides(k), (low, high), strict=True)
                    for corner in cover(grid, side, progress.update)
                ]
                ensembles.append([*votes, *_default_vote(grid, votes, high - low)])
        return grid.rule_set(ensembles, midway=False)

    def _covering(self, grid: Grid, upward: bool, wanted: Floats, outside: Floats) -> Covering:
        allowance = float(self.epsilon or 0) * float(outside.sum())
        barred = np.where(grid.in_cones(wanted > 0, upward), 0, np.inf)
        limit = Consistency(outside + barred, allowance, 1 - float(self.level or 1))
        return Covering(upward, wanted, limit)


def _weight(grid: Grid, corner: Corner, inside: Floats) -> float:
    """A rule's confidence times the share that it covers of its union, the weight ``inside``."""
    covered = grid.covers(corner).nonzero()[0]
    hits = inside[covered].sum()
    return float(hits / grid.weights[covered].sum() * (hits / inside.sum()))


def _default_vote(grid: Grid, votes: Votes, balance: Floats) -> Votes:
    """A vote for the majority of the uncovered rows, or of all, too light to outvote a rule."""
    uncovered = np.ones(len(balance), dtype=bool)
    for corner, _ in votes:
        uncovered &= ~grid.covers(corner)
    upward = (balance[uncovered].sum() or balance.sum()) >= 0
    lightest = min((weight for _, weight in votes), default=1.0)
    return [(grid.everything(bool(upward)), lightest / 1000)]
