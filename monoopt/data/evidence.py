"""How many rows are enough to learn from, and which groups of rows have too few."""

import numpy as np

from monoopt._utils.arrays import Floats, Ints, Mask

MOST_ROWS = 1e9
HANDFUL, HANDFUL_SHARE = 10, 1 / 30  # nothing rests on fewer rows than the lesser of these
MANY_ROWS, LARGE_SHARE = 100, 0.05  # a category with either is never doubtful
PRIOR_ROWS = 10


def weight_of_a_row(weights: Floats) -> float:
    """Weights count rows, unless they average under 1 or are so large that priors would vanish."""
    total = weights.sum()
    return float(total / total.clip(len(weights), MOST_ROWS))


def a_handful(weights: Floats) -> float:
    """The fewest rows on which a part of a model may rest."""
    return float(min(HANDFUL, HANDFUL_SHARE * weights.sum() / weight_of_a_row(weights)))


def class_means(
    codes: Ints, size: int, labels: Ints, weights: Floats, least_rows: float
) -> tuple[Floats, Mask]:
    """`category_means` of classes, in which any group with under ``least_rows`` is doubtful."""
    rows = weights / weight_of_a_row(weights[weights > 0])
    centred = labels - np.average(labels, weights=rows)
    means, doubtful = category_means(codes, size, centred, rows, least_rows)
    return means, doubtful | (np.bincount(codes, rows, size) < least_rows * (1 - 1e-9))


def category_means(
    codes: Ints, size: int, centred: Floats, weights: Floats, least_weight: float
) -> tuple[Floats, Mask]:
    """The mean of a ``centred`` target for each code, and whether that mean is doubtful.

    It is if the category is small and its mean is more noise than signal, by a one-way analysis of
    variance. Ranked by their means, such categories would give their rows' targets away.
    """
    rows = np.bincount(codes, weights, size)
    sums = np.bincount(codes, weights * centred, size)
    means = np.divide(sums, rows, out=np.zeros(size), where=rows > 0)
    total, groups = rows.sum(), np.count_nonzero(rows)
    squares, between = weights @ centred**2, sums @ means
    noise = (squares - between + PRIOR_ROWS * squares / total) / (total - groups + PRIOR_ROWS)
    signal = (between - (groups - 1) * noise) / total
    doubtful = (rows < min(MANY_ROWS, LARGE_SHARE * total)) & (rows * signal <= noise)
    rare = rows < least_weight
    if rows[rare].sum() < least_weight:  # a rule could single them out
        doubtful |= rare
    return means, doubtful
