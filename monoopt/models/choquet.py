"""The Choquet integral (section 1.3.2) under a 2-additive capacity, and thresholds."""

from itertools import combinations
from math import isqrt
from typing import Any

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike

from monoopt import limits
from monoopt._utils.arrays import Floats
from monoopt._utils.docstrings import shared_parameters
from monoopt.data import Cells, ClassSample, Directions
from monoopt.data.scale import Scale, common_scales, on_scales
from monoopt.models.scores import Scoring, read_criteria, scoring_model


@shared_parameters
def choquet(
    X: Any,
    y: Any,
    *,
    penalty: float = 0.0,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> pyo.ConcreteModel:
    """The Choquet integral under a 2-additive capacity that best parts the classes (1.3.2).

    With the columns on their quantiles q, every such integral is a sum, with non-negative weights,
    of each q_j, and of min(q_j, q_l) and max(q_j, q_l) for each pair of columns.

    Parameters
    ----------
    X, y
    penalty : float, default 0
        The price of each unit of weight.
    directions, classes, sample_weight

    Returns
    -------
    ConcreteModel
        ``model.w[t]`` is the weight of ``model.term[t]``, ``model.score[i]`` the integral of row
        i, and ``model.theta[k]`` the threshold of class k. The solution has ``labels``, ``scores``,
        ``weights`` and ``thresholds``.

    Examples
    --------
    >>> choquet({"maths": [1, 9, 6], "art": [9, 1, 6]}, [1, 1, 2]).term
    {0: 'maths', 1: 'art', 2: 'min(maths, art)', 3: 'max(maths, art)'}
    """
    sample = read_criteria(X, y, directions, classes, sample_weight)
    scoring, _ = choquet_scoring(sample, penalty)
    columns = list(map(str, sample.schema.names))
    pairs = [", ".join(pair) for pair in combinations(columns, 2)]
    names = [*columns, *(f"min({pair})" for pair in pairs), *(f"max({pair})" for pair in pairs)]
    return scoring_model(scoring, "choquet", "2-additive Choquet integral (section 1.3.2)", names)


def choquet_scoring(sample: ClassSample, penalty: float) -> tuple[Scoring, tuple[Scale, ...]]:
    """The data of the program, and the scales on which its terms read the columns."""
    limits.check_paired(len(sample.cells))
    columns, scales = common_scales(sample)
    pairs = np.triu_indices(len(scales), 1)

    def terms(cells: list[Cells]) -> Floats:
        q = np.ascontiguousarray(on_scales(columns, scales, cells).T)
        first, second = (q.take(each, axis=1) for each in pairs)
        table = np.hstack([q, np.minimum(first, second), np.maximum(first, second)])
        varies = np.ptp(q, axis=0) > 0  # a constant column would only lend the others a bend
        table[:, ~np.concatenate([varies, *[varies[pairs[0]] & varies[pairs[1]]] * 2])] = 0
        return table

    return Scoring.of(sample, len(scales) ** 2, terms, penalty), scales


def as_matrix(weights: Floats) -> Floats:
    """The weights as columns x columns, with the minima above the diagonal and the maxima below."""
    count = isqrt(len(weights))
    first, second = np.triu_indices(count, 1)
    matrix = np.diag(weights[:count])
    matrix[first, second], matrix[second, first] = np.split(weights[count:], 2)
    return matrix
