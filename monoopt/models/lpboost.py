"""The LPBoost dual: hard margin (5.18) and soft margin (5.10)."""

from functools import partial
from typing import Any

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike
from pyomo.core.expr import LinearExpression

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import between, check_share
from monoopt.data.targets import read_numbers, read_weights
from monoopt.data.vectors import as_array
from monoopt.errors import InputError
from monoopt.models import kit
from monoopt.models.kit.rows import Model
from monoopt.solvers import Solution


@shared_parameters
@kit.without_garbage_collection
def lpboost_dual(
    votes: ArrayLike,
    y: ArrayLike,
    *,
    alpha: float = 0.5,
    kappa: float = 0.02,
    C: float | None = None,
    sample_weight: ArrayLike | None = None,
) -> pyo.ConcreteModel:
    """The weighting of the rows under which the best rule has the least edge.

    Without ``C`` this is the hard margin (5.18), and with it the soft margin (5.10).

    Parameters
    ----------
    votes : array of rows x rules
        The vote of each rule on each row: -1, 0 or 1.
    y : array-like
        The class of each row: -1 or 1.
    alpha : float, default 0.5
        The cost of a false positive, under the hard margin.
    kappa : float, default 0.02
        The share of the weight that is spread evenly over the rows, under the hard margin.
    C : float, optional
        The most that a row may weigh.
    sample_weight

    Returns
    -------
    ConcreteModel
        The solution has ``weights``: those of the rules, from the duals of ``model.edge``. They
        sum to 1.

    Examples
    --------
    >>> from monoopt import solve
    >>> solve(lpboost_dual([[1, 0], [0, -1]], [1, -1])).weights.tolist()
    [0.5, 0.5]
    """
    table, signs = _read_votes(votes, y)
    copies = read_weights(sample_weight, len(signs))
    if C is None:
        kappa = check_share("kappa", kappa)
        w = np.where(signs > 0, 1 - between("alpha", alpha, 0, 1), alpha)
        least, most = kappa * copies / copies.sum() / w, np.where(copies > 0, np.inf, 0)
    else:
        if between("C", C, 0, np.inf) * copies.sum() < 1 - 1e-12:
            raise InputError(f"C must be at least 1 / rows = {1 / copies.sum():g}, not {C!r}.")
        w, least, most = np.ones(len(signs)), np.zeros(len(signs)), C * copies

    model = Model("lpboost_dual")
    model.ROWS = pyo.RangeSet(0, len(signs) - 1)

    model.q = pyo.Var(
        model.ROWS, bounds=dict(enumerate(zip(least.tolist(), most.tolist(), strict=True)))
    )
    model.beta = pyo.Var()
    model.loss = pyo.Objective(expr=model.beta)
    model.normalised = pyo.Constraint(expr=sum(float(w[i]) * model.q[i] for i in model.ROWS) == 1)
    model.edge = pyo.Constraint(pyo.NonNegativeIntegers)
    for agreement in signs * table.T:
        add_rule(model, agreement.nonzero()[0], agreement[agreement != 0])

    return kit.Formulation(
        title="LPBoost dual, " + ("hard margin (5.18)" if C is None else "soft margin (5.10)"),
        answers={"weights": partial(_rule_weights, model.edge)},
        formulas={"edge": r"\sum_{i} q_{i}\, y_{i}\, \Phi_{j}(x_{i}) \le \beta && \forall\, j"},
    ).attach(model)


def add_rule(model: Any, rows: Ints, agreement: Floats) -> Any:
    """Add and return the bound on a rule's edge, given y_i x its vote on the rows it covers."""
    q = model.q
    terms = [a * q[i] for i, a in zip(rows.tolist(), agreement.tolist(), strict=True)]
    model.edge[len(model.edge)] = LinearExpression([*terms, -1 * model.beta]) <= 0
    return model.edge[len(model.edge) - 1]


def _rule_weights(edge: Any, solution: Solution) -> Floats:
    duals = solution.dual(edge)  # a rule that was deactivated has none, and no weight
    return np.maximum([-duals.get(rule, 0.0) for rule in edge], 0.0)


def _read_votes(votes: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    table = as_array(votes, "votes")
    if table.ndim != 2 or table.size == 0:
        raise InputError(f"votes must be a table of rows x rules, but has shape {table.shape}.")
    if not np.isin(table, (-1, 0, 1)).all():
        raise InputError("Every vote must be -1, 0 or 1.")
    signs = read_numbers(y, "y", len(table))
    if not np.isin(signs, (-1, 1)).all():
        raise InputError("Every y must be -1 or 1.")
    return table.astype(float), signs
