"""Fractional weights and costs as whole numbers, so that ties are ties.

0.1 + 0.2 is not 0.3 in floating point, but 1 + 2 is 3. Scaling all weights, or all costs, by one
factor leaves the optima where they are.
"""

from fractions import Fraction

import numpy as np

from monoopt._utils.arrays import Floats

TOLERANCE = 1e-12  # relative; numbers closer than this count as equal
MANTISSA_BITS = 40  # the same tolerance, in binary
LARGEST_MULTIPLE = 1e10
OFF_A_MULTIPLE = 1e-7  # in units; to 12 digits, most pairs of numbers share some tiny unit
FAR_APART = 1e7  # largest over smallest; past this, rounding a sum blurs its smallest terms


def whole_multiples(values: Floats) -> Floats:
    """The values as multiples of their common unit; if they have none, rounded to 12 digits.

    >>> whole_multiples(np.array([0.1, 0.1 + 0.2, 1 / 3])).tolist()
    [3.0, 9.0, 10.0]
    """
    sizes = abs(values)
    largest = sizes.max(initial=0)
    if largest < 2**53 and (values == np.rint(values)).all():
        return values
    unit = sizes[sizes > 0].min()
    while largest / LARGEST_MULTIPLE < unit:
        multiples = sizes / unit
        fractional = multiples[abs(multiples - np.rint(multiples)) > TOLERANCE * multiples]
        if len(fractional) == 0:
            return np.rint(values / unit)
        ratio = Fraction(fractional[0]).limit_denominator(10**6)
        if abs(ratio - fractional[0]) > TOLERANCE * fractional[0]:
            break
        unit /= ratio.denominator
    # Spare bits keep sums of a few values, and their small multiples, exact.
    mantissa, exponent = np.frexp(near_one(values))
    return np.ldexp(np.rint(np.ldexp(mantissa, MANTISSA_BITS)), exponent - MANTISSA_BITS)


def common_unit(values: Floats) -> float | None:
    """The greatest number of which all the values are whole multiples, if there is one.

    >>> common_unit(np.array([0.5, 0, -1.25])), common_unit(np.array([1, np.pi]))
    (0.25, None)
    """
    multiples = whole_multiples(values)
    if not values.any() or (multiples != np.rint(multiples)).any():
        return None
    divisor = np.gcd.reduce(multiples.astype(np.int64))
    multiples = multiples / divisor
    unit = float(abs(values).max() / abs(multiples).max())
    return unit if abs(values / unit - multiples).max() <= OFF_A_MULTIPLE else None


def far_apart(values: Floats) -> bool:
    """Whether the values, zeros aside, span so many orders of magnitude that sums need care."""
    sizes = abs(values)
    return bool(((sizes > 0) & (sizes < sizes.max(initial=0) / FAR_APART)).any())


def near_one(values: Floats) -> Floats:
    """The values times a power of two, which is exact, so that products of them cannot overflow."""
    return np.ldexp(values, -np.frexp(abs(values).max())[1])
