"""DOMLEM and VC-DomLEM: rules that cover the lower approximation of every union of classes."""

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt.data import ClassSample
from monoopt.learners.table import Box, Tick
from monoopt.learners.thesis.covering import Consistency, Covering, check_work, cover
from monoopt.learners.thesis.grid import Grid, Votes
from monoopt.roughsets.dominance import epsilon_regions, membership_regions
from monoopt.rules import RuleSet


def learn(
    sample: ClassSample, name: str, level: float | None, epsilon: float | None, tick: Tick
) -> RuleSet:
    """Certain rules, or those of a least confidence ``level``, or of a greatest ``epsilon``."""
    grid = Grid(sample)
    if level is not None:
        regions = membership_regions(sample, level, members_only=True)
    else:
        regions = epsilon_regions(sample, 0 if epsilon is None else epsilon)

    def inside(threshold: int, upward: bool) -> Floats:
        """Per point, the weight in the union at or above a threshold, or else below it."""
        return grid.per_point(sample.weights * ((sample.labels >= threshold) == upward))

    def covering(threshold: int, upward: bool) -> Covering:
        lower = regions.lower(">=", threshold) if upward else regions.lower("<=", threshold - 1)
        wanted, outside = grid.per_point(sample.weights * lower), inside(threshold, not upward)
        barred = np.where(grid.in_cones(wanted > 0, upward), 0, np.inf)
        allowance = float(epsilon or 0) * float(outside.sum())
        limit = Consistency(outside + barred, allowance, 1 - float(level or 1))
        return Covering(upward, wanted, limit)

    thresholds, ensembles = range(1, len(sample.classes)), []
    check_work(grid, (covering(k, upward) for k in thresholds for upward in (True, False)))
    for k in thresholds:
        unions = {upward: inside(k, upward) for upward in (True, False)}
        votes = [
            (box, _weight(grid, box, union))
            for upward, union in unions.items()
            for box in cover(grid, covering(k, upward), tick)
        ]
        ensembles.append([*votes, _default_vote(grid, votes, unions[True] - unions[False])])
    return grid.rule_set(name, ensembles, midway=False)


def _weight(grid: Grid, box: Box, inside: Floats) -> float:
    """A rule's confidence times the share that it covers of its union, the weight ``inside``."""
    covered = grid.covers(box).nonzero()[0]
    hits = inside[covered].sum()
    return float(hits / grid.weights[covered].sum() * (hits / inside.sum()))


def _default_vote(grid: Grid, votes: Votes, balance: Floats) -> tuple[Box, float]:
    """A vote for the majority of the uncovered rows, or of all, too light to outvote a rule."""
    uncovered = np.ones(len(balance), dtype=bool)
    for box, _ in votes:
        uncovered &= ~grid.covers(box)
    upward = (balance[uncovered].sum() or balance.sum()) >= 0
    lightest = min((weight for _, weight in votes), default=1.0)
    return grid.everything(bool(upward)), lightest / 1000
