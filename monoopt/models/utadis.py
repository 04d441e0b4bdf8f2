"""UTADIS (section 1.3.2): an additive utility of piecewise-linear marginals, and thresholds."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, Literal, TypeAlias

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike

from monoopt import limits
from monoopt._utils.arrays import Array, Floats
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import at_least_zero, whole_number
from monoopt.data import Axis, Cells, ClassSample, Column, Directions, as_floats
from monoopt.data.evidence import a_handful, class_means, weight_of_a_row
from monoopt.errors import plain
from monoopt.models.scores import Scoring, read_criteria, scoring_model
from monoopt.rules import Condition, Ramp, Rule

MOST_CATEGORIES = 50  # of a column that get utilities of their own; the rarer ones share one

Breakpoints: TypeAlias = int | Literal["all"]
Piece: TypeAlias = Ramp | Rule


@shared_parameters
def utadis(
    X: Any,
    y: Any,
    *,
    breakpoints: Breakpoints = 3,
    penalty: float = 0.0,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> pyo.ConcreteModel:
    """The additive utility f(x) = f_1(x_1) + ... + f_m(x_m) that best parts the classes (1.3.2).

    Parameters
    ----------
    X, y, breakpoints
    penalty : float, default 0
        The price of each unit by which a marginal utility rises or falls.
    directions, classes, sample_weight

    Returns
    -------
    ConcreteModel
        ``model.w[t]`` is the rise of a marginal utility over the piece ``model.term[t]``,
        ``model.score[i]`` the utility of row i, and ``model.theta[k]`` the threshold of class k.
        The solution has ``labels``, ``scores``, ``weights`` and ``thresholds``.

    Examples
    --------
    >>> model = utadis({"rooms": [1, 2, 4]}, [1, 1, 2])
    >>> model.term
    {0: 'rooms from 1 to 2', 1: 'rooms from 2 to 4'}
    >>> print(model.score[2].expr)
    w[0] + w[1]
    """
    sample = read_criteria(X, y, directions, classes, sample_weight)
    pieces = pieces_of(sample, breakpoints, penalty)
    scoring = Scoring.of(sample, len(pieces), partial(terms_of, pieces), penalty)
    names = [_name(piece, sample.schema.columns) for piece in pieces]
    return scoring_model(scoring, "utadis", "UTADIS (section 1.3.2)", names)


def pieces_of(sample: ClassSample, breakpoints: Breakpoints, penalty: float) -> tuple[Piece, ...]:
    """The pieces, of height 1, whose sums with non-negative weights are the allowed utilities.

    What may go either way is listed both ways: a stretch of a free column, a category, an empty
    cell and a special code. With a penalty, no piece rests on a mere handful of rows.
    """
    if not (isinstance(breakpoints, str) and breakpoints == "all"):
        breakpoints = whole_number("breakpoints", breakpoints, least=0)
    weights = sample.weights[sample.weights > 0]
    least_rows = a_handful(weights) if at_least_zero("penalty", penalty) else 0
    least_weight = least_rows * weight_of_a_row(weights)
    pieces: list[Piece] = []
    for j, (column, (axis, codes)) in enumerate(
        zip(sample.schema.columns, sample.coded, strict=True)
    ):
        if not column.grouped:
            pieces += _ramps(j, column.direction, _trimmed(axis, least_weight), breakpoints)
        if not column.grouped and not axis.state_weights.any():
            continue
        totals = np.append(axis.weights, axis.state_weights)
        if least_rows:
            _, doubtful = class_means(codes, len(totals), sample.labels, sample.weights, least_rows)
            totals[doubtful] = 0
        for condition in _states(j, column, axis, totals):
            pieces += [Rule((condition,), upward, None, 1.0, 0.0, 1.0) for upward in (True, False)]
        limits.check_pieces(len(pieces))
    return tuple(pieces)


def terms_of(pieces: Sequence[Piece], cells: list[Cells]) -> Floats:
    """What each piece adds to each row, as rows x pieces."""
    terms = np.empty((len(pieces), len(cells[0].values)))
    for line, piece in zip(terms, pieces, strict=True):
        line[:] = piece.added(cells)
    return np.ascontiguousarray(terms.T)


def _trimmed(axis: Axis, least_weight: float) -> Axis:
    """The finite values that have at least so much weight from them to either end."""
    to_an_end = np.minimum(axis.weights.cumsum(), axis.weights[::-1].cumsum()[::-1])
    kept = np.isfinite(as_floats(axis.values)) & (axis.weights > 0)
    kept &= to_an_end >= least_weight * (1 - 1e-9)
    return axis._replace(values=axis.values[kept], weights=axis.weights[kept])


def _ramps(j: int, direction: int, axis: Axis, breakpoints: Breakpoints) -> list[Ramp]:
    """A ramp between each two knots. An empty cell or a code gets what the median gets."""
    if len(axis.values) < 2:
        return []
    knots, ramps = _knots(axis, breakpoints), []
    limits.check_pieces(len(knots) - 1)
    median = Cells.filled(axis.at_quantile(np.array([0.5])))
    for low, high in pairwise(map(plain, knots)):
        share = float(Ramp(j, low, high, 1.0, 0.0).shares(median)[0])
        ramps += [Ramp(j, low, high, 1.0, share)] * (direction >= 0)
        ramps += [Ramp(j, high, low, 1.0, 1 - share)] * (direction <= 0)
    return ramps


def _knots(axis: Axis, breakpoints: Breakpoints) -> Array:
    """The two ends, and breakpoints at even steps of the weight that lies between them."""
    knots = axis.values
    if breakpoints != "all" and len(knots) > breakpoints + 2:
        inner = axis._replace(values=knots[1:-1], weights=axis.weights[1:-1])
        steps = np.arange(1, breakpoints + 1) / (breakpoints + 1)
        knots = np.concatenate([knots[:1], inner.at_quantile(steps), knots[-1:]])
    # A ramp works on halves, in floating point, where its ends must differ.
    return knots[np.unique(as_floats(knots) / 2, return_index=True)[1]]


def _states(j: int, column: Column, axis: Axis, weights: Floats) -> list[Condition]:
    """A test for each kind of cell outside the order, if its code has any of these weights."""
    conditions, (of_values, of_states) = [], np.split(weights, [len(axis.values)])
    if column.grouped:
        common = np.argsort(-of_values, stable=True)[:MOST_CATEGORIES]
        common = common[of_values[common] > 0]
        others = axis.weights.sum() - axis.weights[common].sum()
        if len(common) and others < axis.weights[common[-1]]:
            common = common[1:]  # too few to anchor the rest: they share the commonest's utility
        conditions += [
            Condition(j, "in", (code,)) for code in axis.values[np.sort(common)].tolist()
        ]
    for state in of_states.nonzero()[0].tolist():
        conditions.append(Condition(j, "in", (), state == 0, (state - 1,) * (state > 0)))
    return conditions


def _name(piece: Piece, columns: Sequence[Column]) -> str:
    from monoopt.export.text import condition_text, name_of, spelled

    if isinstance(piece, Ramp):
        column = columns[piece.column]
        ends = f"from {spelled(piece.start, column)} to {spelled(piece.end, column)}"
        return f"{name_of(column)} {ends}"
    (test,) = piece.conditions
    return f"{'gain' if piece.upward else 'loss'} if {condition_text(test, columns[test.column])}"
