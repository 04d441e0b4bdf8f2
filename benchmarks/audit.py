"""The audit and DRSA against a blocked NumPy comparison of all pairs."""

import numpy as np
from common import LARGE, header, increasing, into_classes, row, timed, uniform

import monoopt as mo

BLOCK = 1 << 20  # pairs compared at once, so that the masks stay in the cache


def dominated_blocks(X):
    """Slices of the rows, each with its mask of "this row is at or below that one"."""
    columns = np.ascontiguousarray(X.T, dtype=np.float32 if fits_float32(X) else None)
    step = max(BLOCK // len(X), 1)
    for start in range(0, len(X), step):
        rows = slice(start, start + step)
        below = columns[0, rows, None] <= columns[0]
        for column in columns[1:]:
            below &= column[rows, None] <= column
        yield rows, below


def fits_float32(X):
    return bool((X.astype(np.float32) == X).all())


def numpy_conflicts(X, y):
    """The least that an audit needs: the number of violating pairs, and the rows in them."""
    y, pairs, inconsistent = y.astype(np.int8), 0, np.zeros(len(y), dtype=bool)
    for rows, below in dominated_blocks(X):
        below &= y[rows, None] > y
        pairs += np.count_nonzero(below)
        inconsistent[rows] |= below.any(axis=1)
        inconsistent |= below.any(axis=0)
    return pairs, inconsistent


def numpy_decisions(X, y):
    """The generalized decisions (4.12)."""
    y, top = y.astype(np.uint8), np.uint8(y.max())
    lower, upper = y.copy(), y.copy()
    for rows, below in dominated_blocks(X):
        lower[rows] = top - (below * (top - y)).max(axis=1)
        np.maximum(upper, (below * y[rows, None]).max(axis=0), out=upper)
    return lower, upper


def full_report(X, y):
    report = mo.audit(X, y)
    return report.summary(), report.to_frame()


def against_numpy():
    header(
        "Table", "Rows", "audit, s", "NumPy, s", "Ratio", "with summary and frame, s", "Ratio",
        "drsa, s", "NumPy, s", "Ratio",
    )  # fmt: skip
    X, target = uniform(100_000, 4)
    tables = {name: increasing(name) for name in ["auto_mpg", *LARGE]}
    for name, table in (tables | {"uniform x 4": (X, into_classes(target))}).items():
        compare(name, *table)


def compare(name, X, y):
    audit_time, report = timed(lambda: mo.audit(X, y))
    full_time, _ = timed(lambda: full_report(X, y))
    pairs_time, (pairs, inconsistent) = timed(lambda: numpy_conflicts(X, y))
    drsa_time, decisions = timed(lambda: mo.roughsets.drsa(X, y).decisions)
    bounds_time, bounds = timed(lambda: numpy_decisions(X, y))
    assert report.violating_pairs == pairs
    assert np.array_equal(report.inconsistent, inconsistent)
    assert np.array_equal(decisions, bounds)
    row(
        name, f"{len(y):,}", audit_time, pairs_time, pairs_time / audit_time, full_time,
        pairs_time / full_time, drsa_time, bounds_time, bounds_time / drsa_time,
    )  # fmt: skip


if __name__ == "__main__":
    X, target = uniform(30_000, 4)
    full_report(X, into_classes(target))  # compile first
    against_numpy()
