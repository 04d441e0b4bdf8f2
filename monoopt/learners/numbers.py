"""Short numbers, so that a cut reads "income >= 40000" and not "income >= 40173.5"."""

from typing import Any

import numpy as np

from monoopt._utils.arrays import Floats


def rounded_apart(numbers: Floats, slack: float) -> Floats:
    """Distinct ascending numbers, each rounded by at most ``slack`` times the gap to the nearest.

    >>> rounded_apart(np.array([0.1234, 0.1567, 4321.0]), 0.25).tolist()
    [0.12, 0.16, 4000.0]
    """
    with np.errstate(all="ignore"):
        gaps = np.diff(numbers, prepend=-np.inf, append=np.inf)
        digits = -np.floor(np.log10(2 * slack * np.minimum(gaps[:-1], gaps[1:])))
        up, down = 10 ** digits.clip(min=0), 10 ** (-digits).clip(min=0)  # both are exact
        rounded = np.rint(numbers * up / down) * down / up
    return np.where(np.isfinite(rounded), rounded, numbers) + 0.0  # never -0


def bounds_between(low: Any, high: Any) -> tuple[Any, Any]:
    """The shortest bounds for "at most" and "at least" that part two neighbouring values.

    >>> bounds_between(0.1234, 0.2789), bounds_between(5000, 5800), bounds_between(1, 2)
    ((0.2, 0.2), (5400, 5400), (1, 2))
    """
    if isinstance(low, bool) or not isinstance(low, int | float) or type(low) is not type(high):
        return low, high
    middle, slack = low / 2 + high / 2, high / 2 - low / 2
    whole = low % 1 == 0 and high % 1 == 0
    if whole and high - low == 1:  # no whole number lies between
        return low, high
    for digits in range(16):
        short = float(f"{middle:.{digits}e}")
        if short in (low, high) and slack < abs(short) / 100:  # so near that either would do
            return low, high
        if low < short < high and not (whole and short % 1):
            bound = int(short) if isinstance(low, int) else short
            return bound, bound
    return low, high
