"""What a model holds, found without making the constraints that are still pending."""

from collections.abc import Iterator
from typing import Any

import pyomo.environ as pyo
from pyomo.core.base.block import BlockData

from monoopt.errors import InputError
from monoopt.solvers.components import active_members, constraint_entries, special_kinds
from monoopt.solvers.implicit import ImplicitOrder
from monoopt.solvers.pairwise import count_constraints, is_pending


def check_concrete(model: Any) -> None:
    if not isinstance(model, BlockData) or not model.parent_component().is_constructed():
        raise InputError(f"Expected a concrete Pyomo model, not {type(model).__name__}.")


def families(model: Any, kind: Any) -> Iterator[tuple[Any, list[Any]]]:
    """Each component of one kind that has active members, with those that have been made."""
    for family in model.component_objects(kind, active=True):
        if is_pending(family):
            if len(family.index_set()):
                yield family, []
        elif members := [member for member in family.values() if member.active]:
            yield family, members


def special_families(model: Any) -> Iterator[tuple[Any, list[Any]]]:
    """Disjunctions, ordered sets and whatever else constrains a model but is no algebra."""
    for kind in special_kinds(model):
        yield from families(model, kind)


def sense_of(objective: Any) -> str:
    return "minimise" if objective.sense == pyo.minimize else "maximise"


def sizes(model: Any) -> dict[str, int]:
    """How many variables and constraints a model has. An implicit order counts as none."""
    entries = [row for row in constraint_entries(model) if not isinstance(row, ImplicitOrder)]
    variables = active_members(model, pyo.Var)
    return {"variables": len(variables), "constraints": count_constraints(entries)}
