"""The search for rules of high edge (5.3.2): the sum of the values of the points they cover."""

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt._utils.compiled import inner, kernel

NEGLIGIBLE = 1e-12  # the values add up to about 1, so this much could be rounding
MOVES = 12


@kernel
def grow(codes: Ints, starts: Ints, values: Floats, cuts: Ints) -> None:
    """Algorithm 5.4: add conditions by their quality (5.19), and leave the best rule in ``cuts``.

    It stops when no condition removes negative weight, or too little positive weight is left.
    """
    features, count = len(cuts), 0
    covered, removed = np.empty(len(values), np.uint32), np.empty(len(values), np.uint32)
    for point in range(len(values)):
        covered[count] = point
        count += values[point] != 0
    histogram, total = np.zeros((starts[-1], 2)), np.zeros(2)  # of positive and negative weight
    _tally(codes, starts, values, covered[:count], 1.0, histogram, total)
    current, best_edge = np.zeros(features, np.int32), total[0] - total[1]
    while total[0] > best_edge + NEGLIGIBLE:
        chosen, chosen_cut, quality = -1, 0, 0.0
        for feature in range(features):
            positive = negative = 0.0
            for cut in range(current[feature] + 1, starts[feature + 1] - starts[feature]):
                positive += histogram[starts[feature] + cut - 1, 0]
                negative += histogram[starts[feature] + cut - 1, 1]
                price = max(positive, NEGLIGIBLE)  # so that the "more infinite" quality wins
                if negative > quality * price + NEGLIGIBLE:
                    chosen, chosen_cut, quality = feature, cut, negative / price
                elif total[1] < quality * price:  # no higher cut can do better
                    break
        if chosen < 0:
            return
        current[chosen], before, count = chosen_cut, count, 0
        for place in range(before):  # without a branch, which would mispredict
            point = covered[count] = removed[place - count] = covered[place]
            count += codes[chosen, point] >= chosen_cut
        _tally(codes, starts, values, removed[: before - count], -1.0, histogram, total)
        if total[0] - total[1] > best_edge + NEGLIGIBLE:
            best_edge = total[0] - total[1]
            for feature in range(features):
                cuts[feature] = current[feature]


@inner
def _tally(
    codes: Ints,
    starts: Ints,
    values: Floats,
    points: Array,
    sign: float,
    histogram: Floats,
    total: Floats,
) -> None:
    for point in points:
        side, size = np.uint32(values[point] < 0), sign * abs(values[point])
        total[side] += size
        for feature in range(len(codes)):
            histogram[np.uint32(starts[feature] + codes[feature, point]), side] += size


@kernel
def improve(codes: Ints, starts: Ints, values: Floats, cuts: Ints) -> None:
    """Move one cut at a time while the edge rises, and then drop the idle ones."""
    features, moves = len(cuts), MOVES + len(cuts)
    failed = np.empty(len(values), np.int32)  # the one feature that a point fails; see below
    none, several = np.int32(-1), np.int32(-2)
    histogram = np.empty(starts[-1])
    while True:
        for point in range(len(values)):
            failed[point] = none
        for feature in range(features):
            column, cut = codes[feature], cuts[feature]
            for point in range(len(values) if cut else 0):
                mark = np.int32(feature) if failed[point] == none else several
                failed[point] = mark if column[point] < cut else failed[point]
        # Each feature's histogram holds the points that pass the conditions on all the others.
        for code in range(len(histogram)):
            histogram[code] = 0.0
        edge = 0.0
        for point in range(len(values)):
            if failed[point] == none:
                edge += values[point]
                for feature in range(features):
                    histogram[np.uint32(starts[feature] + codes[feature, point])] += values[point]
            elif failed[point] != several:
                histogram[starts[failed[point]] + codes[failed[point], point]] += values[point]
        chosen, chosen_cut, best_edge, idle = -1, 0, edge, -1
        for feature in range(features):
            total = 0.0
            for new_cut in range(starts[feature + 1] - starts[feature] - 1, -1, -1):
                total += histogram[starts[feature] + new_cut]
                if total > best_edge + NEGLIGIBLE and moves > 0:
                    chosen, chosen_cut, best_edge = feature, new_cut, total
            if cuts[feature] > 0 and total >= edge - NEGLIGIBLE:
                idle = feature
        if chosen >= 0:
            cuts[chosen], moves = chosen_cut, moves - 1
        elif idle >= 0:
            cuts[idle] = 0
        else:
            return
