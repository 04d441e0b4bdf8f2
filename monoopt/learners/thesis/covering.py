"""Sequential covering of a set of points by consistent rules, as in DOMLEM (Algorithm 1.1)."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints, Mask
from monoopt._utils.compiled import inner, kernel
from monoopt._utils.exact import TOLERANCE
from monoopt.errors import LimitError
from monoopt.learners.table import Box, Tick
from monoopt.learners.thesis.grid import Grid

MAX_WORK = 20_000_000_000  # rules x distinct rows x features: every rule takes a pass over them
PILOT = 2_400  # points that are covered to foresee the number of rules
# The best condition often sheds just one point, again and again. So after PATIENCE conditions, a
# rule that still covers more than FEW points takes the best of those that halve them.
PATIENCE, FEW = 2, 500


class Consistency(NamedTuple):
    """A rule may cover a weight of ``allowance`` outside its union, plus a ``share`` of its own."""

    outside: Floats  # per point, the weight that is not in the union; infinite if it is barred
    allowance: float = 0.0
    share: float = 0.0


class Covering(NamedTuple):
    """The points with ``wanted`` weight, the dominance cone of each within the ``limit``."""

    upward: bool
    wanted: Floats
    limit: Consistency


def check_work(grid: Grid, coverings: Iterable[Covering]) -> None:
    """Refuse, from trials on a few of the points, coverings that would take too long."""
    features, points = grid.codes[True].shape
    most = MAX_WORK / (features * points)
    if points * (len(grid.sample.classes) - 1) <= most:  # even a rule per point would do
        return
    for rules in accumulate(_expected_rules(grid, covering) for covering in coverings):
        if rules > most:
            raise LimitError(
                f"Covering {points:,} distinct rows x {features} columns would take more than "
                f"{most:,.0f} rules, which is past the limit of {MAX_WORK:,} for rules x rows x "
                "columns. Fit a sample of the rows, or use MonotoneRuleClassifier or "
                "MOREClassifier."
            )


def cover(grid: Grid, covering: Covering, tick: Tick) -> list[Box]:
    """Rules within the limit that cover all the wanted points, widest first."""
    boxes = []
    for box in _grown(grid, covering, slice(None)):
        boxes.append(box)
        tick()
    return _without_redundant(grid, boxes, covering.wanted > 0)


def _expected_rules(grid: Grid, covering: Covering) -> float:
    """The rules grow as a power of the points, which two samples of them tell."""
    shuffled = np.random.default_rng(0).permutation(grid.size)
    few, more = (len(list(_grown(grid, covering, shuffled[:size]))) for size in (PILOT // 4, PILOT))
    power = np.clip(np.log((more + 1) / (few + 1)) / np.log(4), 0, 1)
    expected = more * max(len(shuffled) / PILOT, 1) ** power
    return float(min(expected, np.count_nonzero(covering.wanted)))


def _grown(grid: Grid, covering: Covering, points: Ints | slice) -> Iterator[Box]:
    """Rule after rule, until the wanted ones of these ``points`` are covered."""
    upward, wanted, limit = covering
    codes, weights = np.ascontiguousarray(grid.codes[upward][:, points]), grid.weights[points]
    left, limit = wanted[points].copy(), limit._replace(outside=limit.outside[points])
    rising = grid.codes[True][:, points].argsort(axis=1, kind="stable")
    best_first: Array = np.ascontiguousarray(rising[:, :: -1 if upward else 1], dtype=np.uint32)
    scratch = np.empty_like(best_first)
    while left.any():
        least_codes = grid.no_conditions()
        _grow(codes, best_first, weights, left, limit, scratch, least_codes)
        yield grid.box(upward, least_codes)


def _without_redundant(grid: Grid, boxes: list[Box], wanted: Mask) -> list[Box]:
    """Drop, narrowest first, each rule whose wanted points the remaining rules all cover."""
    covering, sizes = np.zeros(len(wanted), dtype=np.int32), []
    for box in boxes:
        covered = grid.covers(box) & wanted
        covering += covered
        sizes.append(np.count_nonzero(covered))
    needed = []
    for number in np.argsort(sizes, kind="stable"):
        covered = grid.covers(boxes[number]) & wanted
        if (covered & (covering == 1)).any():
            needed.append(boxes[number])
        else:
            covering -= covered
    return needed[::-1]


@kernel
def _grow(
    codes: Ints,
    best_first: Ints,
    weights: Floats,
    left: Floats,
    limit: Consistency,
    scratch: Ints,
    least_codes: Ints,
) -> None:
    """Grow one rule until it is consistent, and then drop the conditions that it does not need.

    On entry ``least_codes`` are 0, and ``best_first`` has each feature's points from best to worst.
    On exit they are the rule, and the points that it covers are taken out of ``left``.
    """
    features, count = codes.shape
    added, length, steps, lists = np.empty(features, np.int64), 0, 0, best_first
    while not _is_consistent(lists[0, :count], weights, limit):
        chosen, cut = -1, 0
        if steps >= PATIENCE and count > FEW:
            chosen, cut = _best_condition(codes, lists, count // 2, weights, left)
        if chosen < 0:
            chosen, cut = _best_condition(codes, lists, count - 1, weights, left)
        if chosen < 0:  # the rule is a cone, which only rounding puts past the limit
            break
        if least_codes[chosen] == 0:
            added[length], length = chosen, length + 1
        least_codes[chosen], before, column = cut, count, codes[chosen]
        for feature in range(features):
            count = 0
            for place in range(before):  # without a branch, which would mispredict
                point = scratch[feature, count] = lists[feature, place]
                count += column[point] >= cut
        lists, steps = scratch, steps + 1
    failures = np.zeros(len(left), np.int32)  # per point, the conditions that it fails
    for feature in added[:length]:
        _add_failures(codes[feature], least_codes[feature], 1, failures)
    for feature in added[:length]:
        _add_failures(codes[feature], least_codes[feature], -1, failures)
        count = 0
        for point in range(len(left)):
            scratch[0, count] = point
            count += failures[point] == 0
        if _is_consistent(scratch[0, :count], weights, limit):
            least_codes[feature] = 0
        else:
            _add_failures(codes[feature], least_codes[feature], 1, failures)
    for point in range(len(left)):
        left[point] *= failures[point] > 0


@inner
def _best_condition(
    codes: Ints, lists: Ints, most: int, weights: Floats, left: Floats
) -> tuple[int, int]:
    """The feature and cut that keep the greatest share of ``left``, and then the most of it.

    ``lists`` has the covered points of each feature from best to worst; ``most`` of them may stay.
    """
    chosen, cut, best_share, best_hits = -1, 0, 0.0, 0.0
    for feature in range(len(codes)):
        column, listed = codes[feature], lists[feature]
        hits = total = 0.0
        for place in range(most):
            point = listed[place]
            hits += left[point]
            total += weights[point]
            if hits <= best_share * (1 - TOLERANCE) * total:
                continue
            better = hits > best_share * (1 + TOLERANCE) * total or hits > best_hits
            if better and column[listed[place + 1]] < column[point]:
                chosen, cut = feature, column[point]
                best_share, best_hits = hits / total, hits * (1 + TOLERANCE)
    return chosen, cut


@inner
def _add_failures(column: Ints, cut: int, amount: int, failures: Ints) -> None:
    """Add the amount to the ``failures`` of each point that lies below the cut."""
    for point in range(len(column)):
        failures[point] += amount * (column[point] < cut)


@inner
def _is_consistent(covered: Ints, weights: Floats, limit: Consistency) -> bool:
    """Whether the covered points weigh no more outside the union than the limit allows."""
    outside = total = 0.0
    for place in range(len(covered) - 1, -1, -1):  # the worst first, which are likeliest outside
        outside += limit.outside[covered[place]]
        total += weights[covered[place]]
        if outside == np.inf:
            return False
    return outside <= (limit.allowance + limit.share * total) * (1 + TOLERANCE)
