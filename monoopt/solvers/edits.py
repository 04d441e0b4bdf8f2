"""Whether a factory's model still poses the problem that it was built for."""

from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter, is_
from typing import Any

import pyomo.environ as pyo
from pyomo.core.expr.numeric_expr import SumExpression
from pyomo.core.expr.numvalue import native_types

from monoopt.solvers.components import (
    VARIABLE_SETTINGS,
    Components,
    active_members,
    constraint_entries,
)
from monoopt.solvers.pairwise import PairwiseConstraint, listed_one_by_one

_EXPRESSION = attrgetter("_expr")  # of a constraint; None for an implicit order


class AsBuilt:
    """The variables, constraints and objectives of a model, as its factory left them."""

    def __init__(self, model: Any) -> None:
        self.variables = active_members(model, pyo.Var)
        entries = constraint_entries(model)
        self._pairwise = [row for row in entries if type(row) is PairwiseConstraint]
        self._others = [row for row in entries if type(row) is not PairwiseConstraint]
        self.objectives = active_members(model, pyo.Objective)
        self.contents = self._contents()

    @property
    def constraints(self) -> list[Any]:
        """The constraints, with each pairwise family that is still pending as one entry."""
        return self._others + listed_one_by_one(self._pairwise, keep_pending=True)

    def is_edited(self, block: Any, whole: Components) -> bool:
        """Whether ``block``, within the model that is solved, poses another problem by now.

        The rest of that model may hold anything that has no bearing on the block.
        """
        own = set(map(id, self.constraints))
        constraints = whole.declared_constraints()
        others = [row for row in constraints if id(row) not in own]
        if len(constraints) - len(others) != len(own):
            return True
        if any(_mentions(part, block) for row in others for part in _parts(row)):
            return True
        return (
            not self._keeps_objective(block, whole.objective)
            or not _same(self.contents, self._contents())
            or any(family.is_rewritten() for family in self._pairwise)
            or bool(whole.special_kinds)  # their bearing on a block is not looked into
        )

    def has_changed(self, family: Any) -> bool:
        """Whether a family of constraints, or an objective, differs from what was built."""
        built = set(map(id, self.contents))
        members = list(family.values())
        if family.ctype is pyo.Objective:
            return any(id(goal.expr) not in built for goal in members)
        own = [row for row in self.constraints if row.parent_component() in (family, None)]
        return len(own) != len(members) or not all(
            row.active and id(_EXPRESSION(row)) in built for row in members
        )

    def _contents(self) -> list[Any]:
        return [
            *chain.from_iterable(map(VARIABLE_SETTINGS, self.variables)),
            *map(_EXPRESSION, self._others),
            *chain.from_iterable((goal.expr, int(goal.sense)) for goal in self.objectives),
        ]

    def _keeps_objective(self, block: Any, objective: Any) -> bool:
        """Whether the objective is the block's own, alone or plus terms that ignore the block."""
        if len(self.objectives) != 1:
            return False
        own = self.objectives[0]
        terms = [term for term in _terms(objective, own) if _mentions(term, block)]
        return len(terms) == 1 and terms[0] is own and objective.sense == own.sense


def _same(before: list[Any], after: list[Any]) -> bool:
    """Expressions must be the same objects; numbers, which pickling copies, need only be equal."""
    return all(map(is_, before, after)) or all(
        old is new or (type(old) in native_types and type(new) in native_types and old == new)
        for old, new in zip(before, after, strict=True)
    )


def _terms(expression: Any, kept_whole: Any) -> Iterator[Any]:
    """The terms of a sum, and of the sums and named expressions within it."""
    named = type(expression) not in native_types and expression.is_named_expression_type()
    if expression is not kept_whole and (named or type(expression) is SumExpression):
        for term in expression.args:
            yield from _terms(term, kept_whole)
    else:
        yield expression


def _parts(constraint: Any) -> list[Any]:
    """The expression of a constraint, or for a pending family one of its block's variables."""
    if type(constraint) is PairwiseConstraint:
        return list(constraint.variables[:1])
    return [_EXPRESSION(constraint)]


def _mentions(expression: Any, block: Any) -> bool:
    """Whether a variable or a named expression of the block occurs in an expression.

    The latter counts too, since a reduction may have left only a constant in it.
    """
    waiting = [expression]
    while waiting:
        node = waiting.pop()
        if type(node) in native_types:
            continue
        is_member = node.is_variable_type() or node.is_named_expression_type()
        if is_member and any(parent is block for parent in _blocks_around(node)):
            return True
        if node.is_expression_type():
            waiting.extend(node.args)
    return False


def _blocks_around(component: Any) -> Iterable[Any]:
    """The block that holds a component, the block that holds that one, and so on."""
    while (component := component.parent_block()) is not None:
        yield component
