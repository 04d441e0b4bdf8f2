"""Rows of totals and averages, which a spreadsheet keeps among its data."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from monoopt._utils.arrays import Floats, Mask
from monoopt.errors import InputError
from monoopt.files.notation import fold
from monoopt.files.sheet import Sheet

FIRST_SUSPECTS = 20  # a column that sums to little has many by chance
LAST_ROWS = 5  # an average is looked for among these

_TOTAL = re.compile(r"(.+ |sub-?)?totals?:?|(sum|summe|gesamt|totale|suma|razem):?")
_AVERAGE = re.compile(r"(average|avg|mean|mittelwert|moyenne|promedio|średnia):?")


def check_no_totals(sheet: Sheet, columns: Iterable[pd.Series]) -> None:
    """Refuse a row that is called a total or an average, and is that of the rows above it."""
    last = len(sheet.lines) - 1
    suspects = np.arange(last + 1) >= 2
    summed, averaged = np.zeros((2, last + 1), dtype=bool)
    for column in columns:
        if column.dtype.kind in "iuf":
            values = column.to_numpy(dtype=float, na_value=np.nan)
            known = np.isfinite(values)
            is_sum, is_mean = _summarises(np.where(known, values, 0), known)
            suspects &= is_sum | is_mean | ~known
            summed |= is_sum
            averaged |= is_mean
    suspects[last] |= summed[last] and last >= 2  # its other cells may be counts or rates
    averaged[:-LAST_ROWS] = False
    rows = (suspects & (summed | averaged)).nonzero()[0]
    for row in [*rows[:FIRST_SUSPECTS], *rows[FIRST_SUSPECTS:][-LAST_ROWS:]]:
        words = [word for word in map(fold, sheet.row(row)) if word]
        named = [word for word in words if summed[row] and _TOTAL.fullmatch(word)]
        # Further along a row, "average" is more likely a grade.
        named += [word for word in words[:1] if averaged[row] and _AVERAGE.fullmatch(word)]
        if named:
            raise InputError(
                f"{str(sheet.where(row)).capitalize()} ({named[0]!r}) sums up the rows above it. "
                "Delete every row of totals or averages."
            )


def _summarises(values: Floats, known: Mask) -> tuple[Mask, Mask]:
    """Whether each value is the sum of those before it, and whether it is their rounded mean."""
    with np.errstate(all="ignore"):
        before = values.cumsum() - values
        mean = before / (known.cumsum() - known)
        is_sum = known & (abs(values - before) < 1e-3 * abs(values))
        return is_sum, known & (abs(values - mean) <= 0.05 + 1e-2 * abs(values))
