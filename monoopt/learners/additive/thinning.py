"""A few points that stand in for many, so that a step's cost does not grow with the table."""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.compiled import kernel


class Thinned(NamedTuple):
    """Over any large set of points, ``values`` add up to about what the original values do."""

    points: Ints
    values: Floats
    step: float  # the smallest size of a value


def thinned(values: Floats, budget: int) -> Thinned:
    """At most about ``budget`` points, taken at even steps of the running sum of their values.

    This is sampling in proportion to size, with no randomness. A large value stays as it is.
    """
    step = max(float(abs(values).sum()) / budget, 1e-300)
    points, kept = np.empty(len(values), dtype=np.int64), np.empty(len(values))
    count = _thin(values, step, points, kept)
    return Thinned(points[:count], kept[:count], step)


@kernel
def _thin(values: Floats, step: float, points: Ints, kept: Floats) -> int:
    """Returns a count. On exit, so many ``points`` are chosen, and ``kept`` has their values."""
    count, positive, negative = 0, step / 2, step / 2  # apart, or neighbours would cancel
    for point in range(len(values)):
        value = values[point]
        size = min(abs(value), step)
        positive += size * (value > 0)
        negative += size * (value < 0)
        points[count], kept[count] = point, np.copysign(max(abs(value), step), value)
        count += (positive >= step) | (negative >= step)
        positive -= step * (positive >= step)
        negative -= step * (negative >= step)
    return count
