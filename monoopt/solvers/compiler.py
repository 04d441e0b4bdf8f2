"""From a Pyomo model to a `Program`."""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.core.expr import numeric_expr
from pyomo.core.expr.relational_expr import InequalityExpression
from pyomo.repn import generate_standard_repn
from scipy.sparse import csr_array

from monoopt._utils.arrays import Floats, Ints
from monoopt.errors import InputError, first_few
from monoopt.solvers.components import Components, evaluating, numeric_bounds
from monoopt.solvers.pairwise import PairwiseConstraint
from monoopt.solvers.program import ConvexTerms, Program, Rows


class UnsupportedModel(InputError):
    """A model that is sound, but no `Program`."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason} Name a solver that can take it, such as ipopt or scip.")
        self.reason = reason


@evaluating()
def compile_model(components: Components) -> Program:
    """The model as a minimisation over all its variables; a fixed one has equal bounds."""
    _check_kinds(components.special_kinds)
    lower, upper, integer = components.ranges.T
    try:
        cost, offset, convex = _Objective(components, keep_squares=True).compile()
    except UnsupportedModel:  # x**2 + y**2 - x*y is convex only as a whole
        cost, offset, convex = _Objective(components, keep_squares=False).compile()
    rows = compile_rows(components, components.entries)
    return Program(cost, offset, convex, rows, lower.copy(), upper.copy(), integer == 1)


def _check_kinds(special_kinds: list[Any]) -> None:
    """Some interfaces pass over a kind that they do not know, and no check would notice."""
    if unchecked := [kind.__name__ for kind in special_kinds if kind is not pyo.SOSConstraint]:
        raise InputError(
            f"The model holds {first_few(unchecked)}. Turn that into constraints first, by a Pyomo "
            "transformation such as core.logical_to_linear or gdp.bigm."
        )
    if special_kinds:
        raise UnsupportedModel("The model holds an SOSConstraint.")


def compile_rows(components: Components, constraints: list[Any]) -> Rows:
    forms, column = _Forms(components), components.column.get
    lowers, uppers = array("d"), array("d")
    for constraint in constraints:
        if type(constraint) is PairwiseConstraint:
            columns = np.array(components.columns(constraint.variables), dtype=int)
            forms.append_differences(columns[constraint.lesser], columns[constraint.greater])
            lowers += array("d", [-np.inf]) * len(constraint.lesser)
            uppers += array("d", [0]) * len(constraint.lesser)
            continue
        relation = constraint.expr
        if relation.__class__ is InequalityExpression:
            # Nearly every row compares two variables, and needs no walk of its expression.
            low, high = relation.args
            pair = column(id(low)), column(id(high))
            if None not in pair and low is not high:
                forms.append(pair, (1.0, -1.0), 0.0)
                lowers.append(-np.inf)
                uppers.append(0.0)
                continue
        lower, body, upper = constraint.to_bounded_expression(evaluate_bounds=True)
        if not forms.append_linear(body):
            raise UnsupportedModel(f"The constraint {constraint.name} is not linear.")
        lower, upper = numeric_bounds(constraint, lower, upper)
        lowers.append(lower)
        uppers.append(upper)
    constants = np.array(forms.constants, dtype=float)
    return Rows(forms.matrix(), np.array(lowers) - constants, np.array(uppers) - constants)


def _check_finite(coefficients: Floats, constant: float) -> None:
    if not (np.isfinite(coefficients).all() and np.isfinite(constant)):
        raise InputError("The model holds a coefficient that is NaN or infinite.")


def _ratio(first: Any, second: Any) -> float | None:
    """The number w if two linear expressions, such as w * (x - 3) and x - 3, differ only by it."""
    if not (first.is_expression_type() and second.is_expression_type()):
        return None
    forms = [generate_standard_repn(factor, quadratic=False) for factor in (first, second)]
    variables = [list(map(id, form.linear_vars)) for form in forms]
    if not all(form.is_linear() for form in forms) or variables[0] != variables[1]:
        return None
    above, below = (np.array([*form.linear_coefs, form.constant], dtype=float) for form in forms)
    ratio = above[0] / below[0] if below[0] else 0.0
    return float(ratio) if np.allclose(above, ratio * below, rtol=1e-15, atol=0) else None


class _Forms:
    """Linear forms, gathered into a sparse matrix."""

    def __init__(self, components: Components) -> None:
        self.components = components
        # These grow like lists, but pass to and from NumPy as bytes.
        self.starts, self.columns = array("i", [0]), array("i")
        self.values, self.constants = array("d"), array("d")

    def append(self, columns: Iterable[Any], values: Iterable[float], constant: float) -> None:
        self.columns.extend(columns)
        self.values.extend(values)
        self.constants.append(constant)
        self.starts.append(len(self.columns))

    def append_differences(self, first: Ints, second: Ints) -> None:
        """Append x[first[n]] - x[second[n]] for each n."""
        start = len(self.columns)
        self.columns.frombytes(np.array([first, second], np.intc).tobytes(order="F"))
        self.values += array("d", [1, -1]) * len(first)
        self.constants += array("d", [0]) * len(first)
        ends = np.arange(start + 2, len(self.columns) + 1, 2, dtype=np.intc)
        self.starts.frombytes(ends.tobytes())

    def append_linear(self, expression: Any) -> bool:
        """Append an expression if it is linear, and say whether it was."""
        form = generate_standard_repn(expression, quadratic=False)
        if form.is_linear():
            self.append(self.components.columns(form.linear_vars), form.linear_coefs, form.constant)
        return bool(form.is_linear())

    def matrix(self) -> csr_array:
        values = np.array(self.values, dtype=float)
        _check_finite(values, np.asarray(self.constants).sum())
        indices = np.array(self.columns, dtype=np.int32), np.array(self.starts, dtype=np.int32)
        return csr_array((values, *indices), (len(self.constants), len(self.components.variables)))


class _Objective:
    """Sorts the terms of an objective. It can keep squares, which lose digits if multiplied out."""

    def __init__(self, components: Components, keep_squares: bool) -> None:
        self.components = components
        self.keep_squares = keep_squares
        self.arguments = _Forms(components)
        self.weights: list[float] = []
        self.is_log: list[bool] = []
        self.polynomial: list[Any] = []

    def add(self, term: Any, factor: float) -> None:
        kind = type(term)
        args: Any = getattr(term, "args", ())
        if factor == 0:
            return
        if kind is numeric_expr.SumExpression or (args and term.is_named_expression_type()):
            for part in args:
                self.add(part, factor)
        elif kind is numeric_expr.NegationExpression:
            self.add(args[0], -factor)
        elif kind is numeric_expr.DivisionExpression and pyo.is_fixed(args[1]):
            self.add(args[0], factor / pyo.value(args[1]))
        elif kind is numeric_expr.ProductExpression and any(map(pyo.is_fixed, args)):
            scale, part = args if pyo.is_fixed(args[0]) else args[::-1]
            self.add(part, factor * pyo.value(scale))
        elif kind is numeric_expr.ProductExpression and (ratio := _ratio(*args)):
            self.add(args[1] ** 2, factor * ratio)
        elif not self._add_convex_term(term, factor):
            self.polynomial.append(factor * term)

    def _add_convex_term(self, term: Any, factor: float) -> bool:
        kind = type(term)
        is_log = kind is numeric_expr.UnaryFunctionExpression and term.getname() == "log"
        is_power = kind is numeric_expr.PowExpression and pyo.is_fixed(term.args[1])
        is_square = is_power and pyo.value(term.args[1]) == 2
        convex = (is_log and factor < 0) or (is_square and factor > 0 and self.keep_squares)
        if not convex or pyo.is_fixed(term) or not self.arguments.append_linear(term.args[0]):
            return False
        self.weights.append(abs(factor))
        self.is_log.append(is_log)
        return True

    def compile(self) -> tuple[Any, float, ConvexTerms | None]:
        """The linear costs, the constant and the convex terms."""
        self.add(self.components.objective.expr, self.components.sign)
        rest = generate_standard_repn(pyo.quicksum(self.polynomial))
        if rest.nonlinear_expr is not None:
            raise UnsupportedModel(
                "The objective must be convex: linear terms, squares of linear terms and negated "
                "logarithms of linear terms."
            )
        if rest.quadratic_vars:
            self._add_as_squares(rest.quadratic_vars, rest.quadratic_coefs)
        cost = np.zeros(len(self.components.variables))
        cost[self.components.columns(rest.linear_vars)] = rest.linear_coefs
        _check_finite(cost, rest.constant)
        if not self.weights:
            return cost, float(rest.constant), None
        constants = np.array(self.arguments.constants, dtype=float)
        weights = np.array(self.weights, dtype=float)
        _check_finite(weights, 0)
        convex = ConvexTerms(self.arguments.matrix(), constants, weights, np.array(self.is_log))
        return cost, float(rest.constant), convex

    def _add_as_squares(self, pairs: Any, coefficients: Any) -> None:
        """A convex quadratic form is a sum of squares along its eigenvectors."""
        columns, place = np.unique(
            [self.components.columns(pair) for pair in pairs], return_inverse=True
        )
        form = np.zeros((len(columns), len(columns)))
        np.add.at(form, tuple(place.reshape(-1, 2).T), coefficients)
        weights, directions = np.linalg.eigh((form + form.T) / 2)
        noise = 1e-12 * abs(weights).max()
        if weights.min() < -noise:
            raise UnsupportedModel("The quadratic objective is not convex.")
        for weight, direction in zip(weights, directions.T, strict=True):
            if weight > noise:
                self.arguments.append(columns[direction != 0], direction[direction != 0], 0)
                self.weights.append(weight)
                self.is_log.append(False)
