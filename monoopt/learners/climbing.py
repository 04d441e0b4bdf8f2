"""Local search for short rules that cover much residual.

A rule is an array with a cut per feature: it covers the points whose bins all reach their cuts, so
a cut of 0 is no condition.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt._utils.compiled import inner, kernel

MOST_CONDITIONS = 6
MOST_MOVES = 12
FAILED = 1 << 24  # a point's failures add up as FAILED + feature, so a lone one names its feature
STRIDE = 264  # 256 bins, and a margin that keeps histograms from sharing cache sets


class _Search(NamedTuple):
    by_feature: Array  # bins, features x points
    by_point: Array
    values: Floats
    failures: Ints
    listed: Ints  # the points that are covered, and those that fail one condition
    histograms: Floats


@register_jitable
def cost_of(conditions: Any) -> Any:
    """Half for the rule and half per condition, so one conjunction is cheaper than two rules."""
    return (conditions + 1) / 2


def best_rules(
    bins: Array, widths: Ints, points: Ints, values: Floats, starts: int
) -> tuple[Array, Floats]:
    """Rules with a high sum of values per unit of cost, and those scores, as sides x starts.

    Side 0 is upward. Side 1 is downward: it negates the values and counts bins from the top.
    """
    rules, scores = np.zeros((2, starts, len(widths)), np.uint8), np.zeros((2, starts))
    upward = bins.take(points, axis=1)
    downward = (widths - 1).astype(np.uint8)[:, None] - upward
    scratch: tuple[Array, Array, Array] = (
        np.empty(len(points), np.int32),
        np.empty((2, len(points)), np.uint32),
        np.empty((len(widths), STRIDE)),
    )
    for side, (turned, signed) in enumerate([(upward, values), (downward, -values)]):
        _climb(turned, turned.T.copy(), signed, *scratch, widths, rules[side], scores[side])
    return rules, scores


@kernel
def _climb(
    by_feature: Array,
    by_point: Array,
    values: Floats,
    failures: Ints,
    listed: Ints,
    histograms: Floats,
    widths: Ints,
    rules: Array,
    scores: Floats,
) -> None:
    """From each of the best single conditions, make the best move until none helps."""
    search = _Search(by_feature, by_point, values, failures, listed, histograms)
    _tally(search, widths, rules[0])
    for start in range(len(rules)):
        _move(histograms, widths, rules[start], scores, start)
        for feature in range(len(widths)):
            if rules[start, feature]:  # the next start must take another feature
                histograms[feature, widths[feature] - 1] = -np.inf
    visited, count = np.empty(len(rules) * MOST_MOVES, np.int64), 0
    for start in range(len(rules)):
        for _ in range(MOST_MOVES):
            visited[count] = 0
            for cut in rules[start]:
                visited[count] = visited[count] * 1_000_003 + cut
            for earlier in range(count):
                if visited[earlier] == visited[count]:  # it would end where that climb did
                    scores[start] = 0.0
            if scores[start] == 0:
                break
            count += 1
            _tally(search, widths, rules[start])
            if not _move(histograms, widths, rules[start], scores, start):
                break


@inner
def _move(histograms: Floats, widths: Ints, rule: Array, scores: Floats, start: int) -> bool:
    """Add, shift or remove the one condition that raises the score most, if any does."""
    length = 0
    for feature in range(len(rule)):
        length += rule[feature] > 0
    best, moved, moved_to = scores[start] * (1 + 1e-9), -1, 0
    for feature in range(len(rule)):
        others, total = length - (rule[feature] > 0), 0.0
        if others == MOST_CONDITIONS:
            continue
        to_beat = best * cost_of(others + 1)
        for cut in range(widths[feature] - 1, 0, -1):
            total += histograms[feature, cut]
            if total > to_beat:
                to_beat, moved, moved_to = total, feature, cut
        best = to_beat / cost_of(others + 1)
        total += histograms[feature, 0]
        if 0 < others < length and total > best * cost_of(others):
            best, moved, moved_to = total / cost_of(others), feature, 0
    if moved >= 0:
        rule[moved], scores[start] = moved_to, best
    return moved >= 0


@inner
def _tally(search: _Search, widths: Ints, rule: Array) -> None:
    """Per feature, the values by bin of the points that pass the conditions on all the others."""
    by_feature, by_point, values, failures, listed, histograms = search
    for place in range(len(failures)):
        failures[place] = 0
    for feature in range(len(rule)):
        for bin_ in range(widths[feature]):
            histograms[feature, bin_] = 0.0
        cut, mark = rule[feature], np.int32(FAILED + feature)
        if cut:
            for place in range(len(failures)):
                failures[place] += mark if by_feature[feature, place] < cut else np.int32(0)
    covered = near = np.uint64(0)
    for place in range(len(failures)):  # without a branch, which would mispredict
        listed[0, covered] = listed[1, near] = place
        covered += np.uint64(failures[place] == 0)
        near += np.uint64((failures[place] > 0) & (failures[place] < 2 * FAILED))
    for entry in range(covered):
        point = listed[0, entry]
        value = values[point]
        for feature in range(len(rule)):
            histograms[feature, by_point[point, feature]] += value
    for entry in range(near):
        point = listed[1, entry]
        failed = np.uint32(failures[point] - FAILED)
        histograms[failed, by_point[point, failed]] += values[point]
