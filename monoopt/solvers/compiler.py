"""From a Pyomo model to a `Program`."""

import math
from collections.abc import Iterable
from itertools import pairwise
from operator import attrgetter
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.modeling import unique_component_name
from pyomo.core.base.component import ActiveComponent
from pyomo.core.expr import numeric_expr
from pyomo.core.expr.relational_expr import InequalityExpression
from pyomo.repn import generate_standard_repn
from scipy.sparse import csr_array

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.errors import InputError, first_few
from monoopt.solvers.implicit import ImplicitOrder
from monoopt.solvers.pairwise import PairwiseConstraint, listed_one_by_one
from monoopt.solvers.program import ConvexTerms, Program, Rows

_UNDERSTOOD = (pyo.Block, pyo.Constraint, pyo.Objective, pyo.Suffix)

# All that decides a variable's range. The public properties derive from these, far more slowly.
VARIABLE_SETTINGS = attrgetter("_lb", "_ub", "_domain", "_fixed")


class UnsupportedModel(InputError):
    """A model that is sound, but no `Program`."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason} Name a solver that can take it, such as ipopt or scip.")


class Components:
    """A model's variables, active constraints and objective, each with its number.

    Implicit orders are kept apart, in ``implicit``, until `expand` lists their constraints. In
    ``entries``, a pending `PairwiseConstraint` stands for all its members; ``constraints`` has the
    same one by one, at the cost of making them.
    """

    def __init__(self, model: Any) -> None:
        if not isinstance(model, pyo.Block) or not model.is_constructed():
            raise InputError(f"Expected a concrete Pyomo model, not {type(model).__name__}.")
        objectives = active_members(model, pyo.Objective)
        if len(objectives) != 1:
            raise InputError(f"The model must have one active objective, not {len(objectives)}.")
        self.model, self.objective = model, objectives[0]
        self.sign = 1 if self.objective.sense == pyo.minimize else -1
        self.variables = active_members(model, pyo.Var)
        entries = constraint_entries(model)
        self.entries = [row for row in entries if type(row) is not ImplicitOrder]
        self._holds_families = True  # as far as is known
        self.implicit = [row for row in entries if type(row) is ImplicitOrder]
        self.included: list[tuple[Any, Any]] = []  # blocks, each with the order that it stands for
        self.column = {id(variable): place for place, variable in enumerate(self.variables)}

    @property
    def constraints(self) -> list[Any]:
        if self._holds_families:
            self.entries = listed_one_by_one(self.entries)
            self._holds_families = False
        return self.entries

    def expand(self) -> None:
        """List the constraints of the implicit orders, after the model's own."""
        for order in self.implicit:
            self.include(order.explicit(), in_place_of=order)
        self.implicit = []

    def include(self, block: Any, in_place_of: Any = None) -> None:
        """List a block that is apart from the model, so that the model itself stays as it is."""
        self.included.append((block, in_place_of))
        self.entries += constraint_entries(block)
        self._holds_families = True
        for variable in active_members(block, pyo.Var):
            self.column[id(variable)] = len(self.variables)
            self.variables.append(variable)

    def declared_constraints(self) -> list[Any]:
        """The active constraints as they stand in the model, with unlisted ones as one entry."""
        added = {id(row) for block, _ in self.included for row in constraint_entries(block)}
        entries = listed_one_by_one(self.entries, keep_pending=True)
        expanded = [order for _, order in self.included if order is not None]
        return [row for row in entries if id(row) not in added] + self.implicit + expanded

    def copy(self, integer: Mask) -> "Components":
        """A clone of all that is listed, in which these further variables are declared integer."""
        clones: dict[Any, Any] = {}
        model = self.model.clone(clones)
        for block, order in self.included:
            model.add_component(unique_component_name(model, "explicit"), block.clone(clones))
            if order is not None:
                clones[id(order)].deactivate()
        copy = Components(model)
        for column in integer.nonzero()[0]:
            variable = copy.variables[column]
            variable.bounds, variable.domain = variable.bounds, pyo.Integers
        return copy

    def columns(self, variables: Iterable[Any]) -> list[int]:
        try:
            return [self.column[id(variable)] for variable in variables]
        except KeyError:
            raise InputError(
                "The model uses a variable of another model or an inactive block."
            ) from None


def active_members(model: Any, kind: Any) -> list[Any]:
    """The active parts of one kind; three times as fast as ``component_data_objects``."""
    families = model.component_objects(kind, active=True)
    found = {id(part): part for family in families for part in family.values() if part.active}
    return list(found.values())


def constraint_entries(model: Any) -> list[Any]:
    """The active constraints, with each pending pairwise family in the place of its members."""
    found = {}
    for family in model.component_objects(pyo.Constraint, active=True):
        if type(family) is PairwiseConstraint and family.pending:
            found[id(family)] = family
        else:
            found.update({id(member): member for member in family.values() if member.active})
    return list(found.values())


def special_kinds(model: Any) -> list[Any]:
    """The kinds of active component that constrain a model but are no algebra, such as SOS."""
    kinds = model.collect_ctypes().difference(_UNDERSTOOD)
    special = [kind for kind in kinds if issubclass(kind, ActiveComponent)]
    return sorted((kind for kind in special if active_members(model, kind)), key=str)


def compile_model(components: Components) -> Program:
    """The model as a minimisation over all its variables; a fixed one has equal bounds."""
    if foreign := special_kinds(components.model):
        raise UnsupportedModel(f"The model holds {first_few(k.__name__ for k in foreign)}.")
    lower, upper, integer = variable_ranges(components.variables).T
    objective = _Objective(components)
    objective.add(components.objective.expr, components.sign)
    cost, offset, convex = objective.finish()
    rows = compile_rows(components, components.entries)
    return Program(cost, offset, convex, rows, lower.copy(), upper.copy(), integer == 1)


def variable_ranges(variables: list[Any]) -> Floats:
    """A row for each variable: its lower and upper bound, and 1 if it is an integer.

    Pyomo works out bounds slowly, so a run of variables with the very same settings is read once.
    """
    settings = list(map(VARIABLE_SETTINGS, variables))
    starts = [
        place
        for place, (before, own) in enumerate(pairwise([(None,) * 4, *settings]))
        if own[0] is not before[0] or own[1] is not before[1] or own[2] is not before[2]
        or own[3] or before[3]
    ]  # fmt: skip
    ranges = np.array([_range(variables[start]) for start in starts], dtype=float)
    return ranges.reshape(-1, 3).repeat(np.diff([*starts, len(variables)]), axis=0)


def _range(variable: Any) -> tuple[Any, Any, bool]:
    if not (variable.is_continuous() or variable.is_integer()):
        raise InputError(f"The domain of {variable.name} is no range of reals or of integers.")
    lower, upper = _fixed_bounds(variable) if variable.fixed else variable.bounds
    return *_limits(variable, lower, upper), variable.is_integer()


def _fixed_bounds(variable: Any) -> tuple[float, float]:
    """Equal bounds, or crossed ones if the variable is fixed outside its own."""
    value, (lower, upper) = variable.value, variable.bounds
    if value is None:
        raise InputError(f"{variable.name} is fixed, but has no value.")
    within = (lower is None or lower - 1e-9 <= value) and (upper is None or value <= upper + 1e-9)
    return (value, value) if within else (np.inf, -np.inf)


def compile_rows(components: Components, constraints: list[Any]) -> Rows:
    forms, column = _Forms(components), components.column.get
    lowers: list[float] = []
    uppers: list[float] = []
    for constraint in constraints:
        if type(constraint) is PairwiseConstraint:
            columns = np.array(components.columns(constraint.variables), dtype=int)
            forms.append_differences(columns[constraint.lesser], columns[constraint.greater])
            lowers += [-np.inf] * len(constraint.lesser)
            uppers += [0.0] * len(constraint.lesser)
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
        lower, upper = _limits(constraint, lower, upper)
        lowers.append(lower)
        uppers.append(upper)
    constants = np.array(forms.constants, dtype=float)
    return Rows(forms.matrix(), np.array(lowers) - constants, np.array(uppers) - constants)


def _limits(member: Any, lower: float | None, upper: float | None) -> tuple[float, float]:
    """The bounds of a variable or a constraint, with infinity for None."""
    lower, upper = -np.inf if lower is None else lower, np.inf if upper is None else upper
    if math.isnan(lower) or math.isnan(upper):
        raise InputError(f"A bound of {member.name} is NaN.")
    return lower, upper


def _check_finite(coefficients: Floats, constant: float) -> None:
    if not (np.isfinite(coefficients).all() and np.isfinite(constant)):
        raise InputError("The model holds a coefficient that is NaN or infinite.")


class _Forms:
    """Linear forms, gathered into a sparse matrix."""

    def __init__(self, components: Components) -> None:
        self.components = components
        self.starts = [0]
        self.columns: list[int] = []
        self.values: list[float] = []
        self.constants: list[float] = []

    def append(self, columns: Iterable[Any], values: Iterable[float], constant: float) -> None:
        self.columns.extend(columns)
        self.values.extend(values)
        self.constants.append(constant)
        self.starts.append(len(self.columns))

    def append_differences(self, first: Ints, second: Ints) -> None:
        """Append x[first[n]] - x[second[n]] for each n."""
        start = len(self.columns)
        self.columns += np.column_stack([first, second]).ravel().tolist()
        self.values += [1.0, -1.0] * len(first)
        self.constants += [0.0] * len(first)
        self.starts += range(start + 2, len(self.columns) + 1, 2)

    def append_linear(self, expression: Any) -> bool:
        """Append an expression if it is linear, and say whether it was."""
        form = generate_standard_repn(expression, quadratic=False)
        if form.is_linear():
            self.append(self.components.columns(form.linear_vars), form.linear_coefs, form.constant)
        return bool(form.is_linear())

    def matrix(self) -> csr_array:
        values = np.array(self.values, dtype=float)
        _check_finite(values, sum(self.constants))
        indices = np.array(self.columns, dtype=np.int32), np.array(self.starts, dtype=np.int32)
        return csr_array((values, *indices), (len(self.constants), len(self.components.variables)))


class _Objective:
    """Sorts the terms of an objective. Squares are not multiplied out, which would cost digits."""

    def __init__(self, components: Components) -> None:
        self.components = components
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
        elif not self._add_convex_term(term, factor):
            self.polynomial.append(factor * term)

    def _add_convex_term(self, term: Any, factor: float) -> bool:
        kind = type(term)
        is_log = kind is numeric_expr.UnaryFunctionExpression and term.getname() == "log"
        is_power = kind is numeric_expr.PowExpression and pyo.is_fixed(term.args[1])
        is_square = is_power and pyo.value(term.args[1]) == 2
        convex = (is_log and factor < 0) or (is_square and factor > 0)
        if not convex or pyo.is_fixed(term) or not self.arguments.append_linear(term.args[0]):
            return False
        self.weights.append(abs(factor))
        self.is_log.append(is_log)
        return True

    def finish(self) -> tuple[Any, float, ConvexTerms | None]:
        """The linear costs, the constant and the convex terms."""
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
        constants, weights = (
            np.array(self.arguments.constants, float),
            np.array(self.weights, float),
        )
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
