"""DOMLEM (Algorithm 1.1): sequential covering of a set of points by consistent rules."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from monoopt.arrays import Floats, Ints, Mask
from monoopt.compiled import inner, kernel
from monoopt.errors import LimitError
from monoopt.exact import TOLERANCE
from monoopt.rules.corners import Corner, Grid

MAX_GRID = 2_000_000  # distinct rows x features; every rule takes a pass over them


class Consistency(NamedTuple):
    """A rule may cover a weight of ``allowance`` outside its union, plus a ``share`` of its own."""

    outside: Floats  # per point, the weight that is not in the union
    allowance: float = 0.0
    share: float = 0.0


def check_size(grid: Grid) -> None:
    """Refuse a table whose covering would take hours."""
    features, points = grid.codes[True].shape
    if features * points > MAX_GRID:
        raise LimitError(
            f"Covering {points:,} distinct rows x {features} columns by rules is past the limit of "
            f"{MAX_GRID:,} cells (an unordered or incomplete column counts twice). Fit a sample of "
            "the rows, or use MonotoneRuleClassifier or MOREClassifier."
        )


def cover(
    grid: Grid, upward: bool, wanted: Floats, limit: Consistency, tick: Callable[[], object]
) -> list[Corner]:
    """Rules within the ``limit`` that cover all the points with ``wanted`` weight, widest first.

    The dominance cone of each such point must itself be within the limit.
    """
    codes, left, corners = grid.codes[upward], wanted.copy(), []
    best_first = grid.rising_points[:, ::-1].copy() if upward else grid.rising_points
    scratch = np.empty_like(best_first)
    while left.any():
        corners.append(grid.everything(upward))
        _grow(codes, best_first, grid.weights, left, limit, scratch, corners[-1].cuts)
        tick()
    return _without_redundant(grid, corners, wanted > 0)


def _without_redundant(grid: Grid, corners: list[Corner], wanted: Mask) -> list[Corner]:
    """Drop, narrowest first, each rule whose wanted points the remaining rules all cover."""
    covering, sizes = np.zeros(len(wanted), dtype=np.int32), []
    for corner in corners:
        covered = grid.covers(corner) & wanted
        covering += covered
        sizes.append(np.count_nonzero(covered))
    needed = []
    for number in np.argsort(sizes, kind="stable"):
        covered = grid.covers(corners[number]) & wanted
        if (covered & (covering == 1)).any():
            needed.append(corners[number])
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
    cuts: Ints,
) -> None:
    """Write one rule into ``cuts``, and take the points that it covers out of ``left``.

    The best condition has the greatest share of ``left`` in what it covers, then the most of it.
    """
    features, count = codes.shape
    failures = np.zeros(count, np.int32)  # per point, the conditions that it fails
    added, length, lists = np.empty(features, np.int64), 0, best_first
    while not _is_consistent(failures, weights, limit):
        chosen, chosen_cut, best_share, best_hits = -1, 0, 0.0, 0.0
        for feature in range(features):
            column, listed = codes[feature], lists[feature]
            hits = total = 0.0
            for place in range(count - 1):
                point = listed[place]
                hits += left[point]
                total += weights[point]
                if hits < best_share * total * (1 - TOLERANCE) or hits == 0:
                    continue
                better = hits > best_share * total * (1 + TOLERANCE) or hits > best_hits
                if better and column[listed[place + 1]] < column[point]:
                    chosen, chosen_cut = feature, column[point]
                    best_share, best_hits = hits / total, hits * (1 + TOLERANCE)
        if chosen < 0:  # the rule is a cone, which only rounding puts past the limit
            break
        if cuts[chosen] == 0:
            added[length], length = chosen, length + 1
        _move(codes[chosen], cuts[chosen], chosen_cut, failures)
        cuts[chosen], before = chosen_cut, count
        for feature in range(features):
            count = 0
            for place in range(before):
                point = scratch[feature, count] = lists[feature, place]
                count += failures[point] == 0
        lists = scratch
    for feature in added[:length]:
        _move(codes[feature], cuts[feature], 0, failures)
        if _is_consistent(failures, weights, limit):
            cuts[feature] = 0
        else:
            _move(codes[feature], 0, cuts[feature], failures)
    for point in range(len(left)):
        left[point] *= failures[point] > 0


@inner
def _move(column: Ints, old_cut: int, new_cut: int, failures: Ints) -> None:
    for point in range(len(column)):
        failures[point] += np.int32(column[point] < new_cut) - np.int32(column[point] < old_cut)


@inner
def _is_consistent(failures: Ints, weights: Floats, limit: Consistency) -> bool:
    outside = total = 0.0
    for point in range(len(failures)):
        if failures[point] == 0:
            outside += limit.outside[point]
            total += weights[point]
            if limit.share == 0 and outside > limit.allowance * (1 + TOLERANCE):
                break
    return outside <= (limit.allowance + limit.share * total) * (1 + TOLERANCE)
