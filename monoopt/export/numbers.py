"""Amounts with few digits. Bounds are never rounded here, so that a rule does what it says."""

import math

DIGITS = 3
MOST_DECIMALS = 6  # past these, and from `LARGE` on, a number gets an exponent
LARGE = 1e15


def short(number: float, scale: float | None = None, sign: bool = False) -> str:
    """A number with the decimals that give ``scale``, by default itself, three digits.

    >>> short(0.47712), short(12345.6), short(0.0312, scale=2.5, sign=True)
    ('0.477', '12,346', '+0.03')
    """
    alone = scale is None  # numbers that share a scale keep their zeros, so that they line up
    scale = abs(number if scale is None else scale)
    plus = "+" if sign else ""
    if number == 0:
        return "0"
    if not 10**-MOST_DECIMALS <= scale < LARGE:
        return f"{number:{plus}.{DIGITS}g}"
    decimals = max(0, DIGITS - 1 - math.floor(math.log10(scale)))
    text = f"{number:{plus},.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals and alone else text


def factor(logarithm: float) -> str:
    """The factor with this logarithm, with enough digits to tell it from 1.

    >>> factor(0.5), factor(-0.0031), factor(0)
    ('1.65', '0.9969', '1')
    """
    number = math.exp(min(logarithm, 700))
    if 0 < abs(number - 1) < 0.1:
        return f"{number:.{1 - math.floor(math.log10(abs(number - 1)))}f}"
    return short(number)
