"""Checking values against a model's own expressions, where `checking` has no arrays to go by."""

from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.core.expr import identify_variables, replace_expressions
from pyomo.core.expr.numeric_expr import SumExpression

from monoopt._utils.arrays import Floats, Mask
from monoopt.solvers.checking import ROUNDING
from monoopt.solvers.components import Components, active_members

FEASIBILITY = 1e-6  # what a solver may lose of a continuous term, relative to that term
NEAR_ZERO = 1e-7  # what it may lose of a value near zero


def first_violated(components: Components, x: Floats, whole: Mask) -> Any:
    """Load the values, and return a variable, constraint or objective that they fail, if any.

    The values marked ``whole`` were rounded, and so have no error. A variable that occurs nowhere
    may lack a value, and then gets one in ``x``.
    """
    for variable, value in zip(components.variables, x.tolist(), strict=True):
        if not variable.fixed:
            variable.set_value(None if np.isnan(value) else value, skip_validation=True)
    exact = {id(components.variables[column]) for column in np.flatnonzero(whole)}
    for constraint in components.constraints:
        lower, body, upper = constraint.to_bounded_expression(evaluate_bounds=True)
        if not _holds(lower, body, upper, exact):
            return constraint
    if not _holds(None, components.objective.expr, None, exact):
        return components.objective
    for column, variable in enumerate(components.variables):
        lower, upper = variable.bounds
        if variable.value is None:
            x[column] = np.clip(0, -np.inf if lower is None else lower, upper)
        elif _holds(lower, variable, upper, exact):
            x[column] = variable.value
        else:
            return variable
    ordered_sets = active_members(components.model, pyo.SOSConstraint)
    return next(filter(_has_too_many_nonzeros, ordered_sets), None)


def _holds(lower: float | None, body: Any, upper: float | None, exact: set[int]) -> bool:
    """Whether the body misses its bounds by no more than the errors of its values can explain."""
    terms = body.args if isinstance(body, SumExpression) else [body]
    values = [_value(term) for term in terms]
    level = sum(values)
    if not np.isfinite(level):
        return False
    miss = max(0 if lower is None else lower - level, 0 if upper is None else level - upper)
    slack = ROUNDING * sum(map(abs, values))
    if miss <= slack:
        return True
    for term, value in zip(terms, values, strict=True):
        if inexact := [v for v in identify_variables(term, False) if id(v) not in exact]:
            slack += FEASIBILITY * abs(value) + NEAR_ZERO * _scale(term, inexact)
    return bool(miss <= slack)


def _scale(term: Any, variables: list[Any]) -> float:
    """How far a term moves, up to 1, when its variables move by about 1."""
    steps = np.random.default_rng(0).uniform(1, 2, len(variables))  # unequal, or x - y would stay
    moved = {id(v): v.value + step for v, step in zip(variables, steps.tolist(), strict=True)}
    return float(np.fmin(abs(_value(replace_expressions(term, moved)) - _value(term)), 1))


def _value(term: Any) -> float:
    """NaN where a variable has no value, or a function is not defined."""
    try:
        value = pyo.value(term, exception=False)
    except ArithmeticError:
        return np.nan
    return np.nan if value is None or isinstance(value, complex) else float(value)


def _has_too_many_nonzeros(ordered_set: Any) -> bool:
    """In a special ordered set of level n, only n adjacent variables may differ from zero."""
    by_weight = sorted(ordered_set.get_items(), key=lambda item: item[1])
    places = np.flatnonzero([abs(variable.value or 0) > FEASIBILITY for variable, _ in by_weight])
    return len(places) > 0 and bool(np.ptp(places) >= ordered_set.level)
