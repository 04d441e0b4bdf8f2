"""The answer that another tool left in a model's variables, as a `Solution`."""

from typing import Any

import numpy as np
import pyomo.environ as pyo

from monoopt._utils.arrays import Floats
from monoopt.errors import InputError
from monoopt.solvers.checking import APPROXIMATE, proved_bound
from monoopt.solvers.compiler import UnsupportedModel, compile_model
from monoopt.solvers.components import Components
from monoopt.solvers.formulation import check_reductions, integer_columns
from monoopt.solvers.integer import WHOLE
from monoopt.solvers.names import name_of
from monoopt.solvers.nonlinear import objective_value, slacks
from monoopt.solvers.program import Outcome
from monoopt.solvers.scaling import Scaled
from monoopt.solvers.solution import Solution
from monoopt.solvers.violations import first_violated


def read_solution(model: Any) -> Solution:
    """The answers of a model that you solved yourself, as with Pyomo's ``SolverFactory``.

    The values are checked against the constraints. Only duals can show that they are optimal, so
    the gap is infinite unless the model has a Suffix named ``dual`` that the solver filled.

    Parameters
    ----------
    model : Pyomo model
        A model whose variables hold the answer.

    Returns
    -------
    Solution
        As from `solve`, with the ``solver`` "unknown".

    Examples
    --------
    >>> from monoopt.models import monotone_approximation
    >>> model = monotone_approximation([0, 1, 2], [2, 1, 1])
    >>> _ = pyo.SolverFactory("highs").solve(model)
    >>> read_solution(model).labels.tolist()
    [1, 1, 1]
    """
    components = Components(model)
    check_reductions(components)
    components.expand()
    try:
        program = compile_model(components)
    except UnsupportedModel:
        program = None
    x = np.array([variable.value for variable in components.variables], dtype=float)
    integer = integer_columns(components)
    fractional = bool((abs(x - np.rint(x))[integer] > WHOLE).any())
    whole = np.zeros_like(integer) if fractional else integer
    x[whole] = np.rint(x[whole])
    if (broken := first_violated(components, x, whole)) is not None:
        raise InputError(_why_no_answer(components, broken))

    outcome = Outcome(x, objective_value(components), -np.inf, _duals(components))
    if program is None:
        outcome = outcome._replace(slacks=slacks(components))
    elif outcome.duals is not None:
        outcome = proved_bound(Scaled(program.relaxed()), outcome, APPROXIMATE)
    return Solution(components, outcome, "unknown", program, relaxed=fractional)


def _duals(components: Components) -> Floats | None:
    """The duals in the model's Suffix, as those of a minimisation. One that is absent is NaN."""
    suffix = components.model.component("dual")
    if not isinstance(suffix, pyo.Suffix) or not len(suffix):
        return None
    duals = [suffix.get(constraint) for constraint in components.constraints]
    return components.sign * np.array(duals, dtype=float)


def _why_no_answer(components: Components, broken: Any) -> str:
    unset = [variable for variable in components.variables if variable.value is None]
    is_algebra = broken.ctype is not pyo.SOSConstraint
    if unset and is_algebra and pyo.value(broken, exception=False) is None:
        return f"{name_of(unset[0])} has no value. Solve the model first, and load its solution."
    return f"The model's values are no solution: they do not satisfy {name_of(broken)}."
