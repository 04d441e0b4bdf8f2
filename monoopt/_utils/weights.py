"""Weights of rows, as the counts and shares that reports give."""

import numpy as np

from monoopt._utils.arrays import Array, Floats, Mask


def as_counts(weights: Floats) -> Array:
    """The weights as integers, if they are whole and any sum of them fits."""
    whole = weights.sum() < 2**62 and (weights == np.rint(weights)).all()
    return weights.astype(np.int64) if whole else weights


def share(weights: Floats, rows: Mask) -> float:
    """The share of all the weight that these rows have."""
    return float((weights * rows).sum() / weights.sum())
