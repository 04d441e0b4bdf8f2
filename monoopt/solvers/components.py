"""The variables, constraints and objective of a Pyomo model, listed and numbered."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.modeling import unique_component_name
from pyomo.core.base.component import ActiveComponent

from monoopt._utils.arrays import Floats, Mask
from monoopt.errors import InputError
from monoopt.solvers.implicit import ImplicitOrder
from monoopt.solvers.pairwise import is_pending, listed_one_by_one

_UNDERSTOOD = (pyo.Block, pyo.Constraint, pyo.Objective, pyo.Suffix)

# All that decides a variable's range. The public properties derive from these, far more slowly.
VARIABLE_SETTINGS = attrgetter("_lb", "_ub", "_domain", "_fixed")


class Components:
    """A model's variables, active constraints and objective, each with its number.

    Implicit orders are kept apart, in ``implicit``, until `expand` lists their constraints. In
    ``entries``, a pending `PairwiseConstraint` stands for all its members; ``constraints`` has the
    same one by one, at the cost of making them.
    """

    def __init__(self, model: Any) -> None:
        if not isinstance(model, pyo.Block) or not model.is_constructed():
            raise InputError(f"Expected a concrete Pyomo model, not {type(model).__name__}.")
        families = _families_by_kind(model)
        objectives = _members(families[pyo.Objective])
        if len(objectives) != 1:
            raise InputError(f"The model must have one active objective, not {len(objectives)}.")
        self.model, self.objective = model, objectives[0]
        self.sign = 1 if self.objective.sense == pyo.minimize else -1
        self.blocks = [model, *_members(families[pyo.Block])]
        self.special_kinds = _special_kinds(families)
        self.variables = _members(families[pyo.Var])
        entries = _entries(families[pyo.Constraint])
        self.entries = [row for row in entries if type(row) is not ImplicitOrder]
        self.implicit = [row for row in entries if type(row) is ImplicitOrder]
        self.included: list[tuple[Any, Any]] = []  # blocks, each with the order that it stands for
        self.column = {id(variable): place for place, variable in enumerate(self.variables)}

    @cached_property
    def constraints(self) -> list[Any]:
        return listed_one_by_one(self.entries)

    @cached_property
    def ranges(self) -> Floats:
        """A row for each variable: its lower and upper bound, and 1 if it is an integer."""
        return _ranges(self.variables)

    def expand(self) -> None:
        """List the constraints of the implicit orders, after the model's own."""
        for order in self.implicit:
            self.include(order.explicit(), in_place_of=order)
        self.implicit = []

    def include(self, block: Any, in_place_of: Any = None) -> None:
        """List a block that is apart from the model, so that the model itself stays as it is."""
        self.included.append((block, in_place_of))
        self.entries += constraint_entries(block)
        for outdated in ("constraints", "ranges"):
            vars(self).pop(outdated, None)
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
            return list(map(self.column.__getitem__, map(id, variables)))
        except KeyError:
            raise InputError(
                "The model uses a variable of another model or an inactive block."
            ) from None


@contextmanager
def evaluating() -> Iterator[None]:
    """What Pyomo raises for a Param without a value, or a division by zero, is bad input."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, ArithmeticError) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise InputError(f"The model cannot be evaluated: {cause}.") from error


def active_members(model: Any, kind: Any) -> list[Any]:
    """The active parts of one kind; three times as fast as ``component_data_objects``."""
    return _members(model.component_objects(kind, active=True))


def constraint_entries(model: Any) -> list[Any]:
    """The active constraints, with each pending pairwise family in the place of its members."""
    return _entries(model.component_objects(pyo.Constraint, active=True))


def special_kinds(model: Any) -> list[Any]:
    """The kinds of active component that constrain a model but are no algebra, such as SOS."""
    return _special_kinds(_families_by_kind(model))


def _families_by_kind(model: Any) -> dict[Any, list[Any]]:
    families = defaultdict(list)
    for family in model.component_objects(active=True):
        families[family.ctype].append(family)
    return families


def _members(families: Iterable[Any]) -> list[Any]:
    """Each active member once, though a Reference may list it again."""
    members = []
    for family in families:
        if family.ctype is pyo.Var:  # always active, and slow to say so
            members += family.values()
        else:
            members += [part for part in family.values() if part.active]
    return list(dict(zip(map(id, members), members, strict=True)).values())


def _entries(families: Iterable[Any]) -> list[Any]:
    found: dict[int, Any] = {}
    for family in families:
        entries = [family] if is_pending(family) else _members([family])
        found.update(zip(map(id, entries), entries, strict=True))
    return list(found.values())


def _special_kinds(families: dict[Any, list[Any]]) -> list[Any]:
    active = [kind for kind in families if issubclass(kind, ActiveComponent)]
    return [kind for kind in active if kind not in _UNDERSTOOD and _members(families[kind])]


@evaluating()
def _ranges(variables: list[Any]) -> Floats:
    """Pyomo works out bounds slowly, so a run of variables with the same settings is read once."""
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
    return *numeric_bounds(variable, lower, upper), variable.is_integer()


def _fixed_bounds(variable: Any) -> tuple[float, float]:
    """Equal bounds, or crossed ones if the variable is fixed outside its own."""
    value, (lower, upper) = variable.value, variable.bounds
    if value is None:
        raise InputError(f"{variable.name} is fixed, but has no value.")
    within = (lower is None or lower - 1e-9 <= value) and (upper is None or value <= upper + 1e-9)
    return (value, value) if within else (np.inf, -np.inf)


def numeric_bounds(member: Any, lower: float | None, upper: float | None) -> tuple[float, float]:
    """The bounds of a variable or a constraint, with infinity for None."""
    lower, upper = -np.inf if lower is None else lower, np.inf if upper is None else upper
    if math.isnan(lower) or math.isnan(upper):
        raise InputError(f"A bound of {member.name} is NaN.")
    return lower, upper
