"""The growth of rules of high edge (5.3.2): the sum of the values of the points they cover."""

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt._utils.compiled import inner, kernel

NEGLIGIBLE = 1e-12  # the values add up to about 1, so this much could be rounding


@kernel
def grow(codes: Ints, starts: Ints, values: Floats, least_codes: Ints) -> None:
    """Algorithm 5.4: add conditions by their quality (5.19).

    It stops when no condition removes negative weight, or too little positive weight is left. On
    entry ``least_codes`` are 0; on exit they are the rule of the highest edge on the way.
    """
    features, count = len(least_codes), 0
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
                least_codes[feature] = current[feature]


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
    """Add the points to the histogram and the total, or with a ``sign`` of -1 take them out."""
    for point in points:
        side, size = np.uint32(values[point] < 0), sign * abs(values[point])
        total[side] += size
        for feature in range(len(codes)):
            histogram[np.uint32(starts[feature] + codes[feature, point]), side] += size
