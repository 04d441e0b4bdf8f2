"""A model in its "for all" form, as a paper prints it."""

from collections.abc import Callable, Iterator
from typing import Any

import pyomo.environ as pyo
from pyomo.common.gc_manager import PauseGC

from monoopt.inspection.contents import check_concrete, families, sense_of, special_families
from monoopt.inspection.patterns import Patterns
from monoopt.solvers.components import evaluating
from monoopt.solvers.formulation import formulation_of
from monoopt.solvers.implicit import ImplicitOrder
from monoopt.solvers.pairwise import is_pending

MOST_PATTERNS = 4  # of one family


class Maths(str):
    """LaTeX source that a notebook renders."""

    def _repr_latex_(self) -> str:
        return f"$${self}$$"


@evaluating()
def latex(model: Any) -> str:
    r"""Write a model in LaTeX as a paper would, with one line "for all" members of each family.

    The lines are found from the model as it stands, so they show every edit. Numbers that differ
    from member to member are written as symbols, such as c_i.

    Parameters
    ----------
    model : ConcreteModel or Block
        Any Pyomo model, linear or not.

    Returns
    -------
    str
        An ``aligned`` environment of the package amsmath. A notebook renders it.

    Examples
    --------
    >>> model = pyo.ConcreteModel()
    >>> model.DAYS = pyo.RangeSet(5)
    >>> model.x = pyo.Var(model.DAYS, bounds=(0, 1))
    >>> model.cost = pyo.Objective(expr=sum(day * model.x[day] for day in model.DAYS))
    >>> print(latex(model))
    \begin{aligned}
    \text{minimise} \quad & \sum_{i \in \text{DAYS}} c_{i}\,x_{i} \\
    \text{subject to} \quad & 0 \le x_{i} \le 1 && \forall\, i \in \text{DAYS}
    \end{aligned}
    """
    check_concrete(model)
    notation = Patterns({component.local_name for component in model.component_objects()})
    with PauseGC():  # the collector would walk every hole again and again
        sections = [
            (sense_of(members[0]), _lines(notation, members, lambda m: notation.expression(m.expr)))
            for _, members in families(model, pyo.Objective)
        ]
        sections.append(("subject to", list(_constraints(notation, model))))
        sections.append(("where", list(_definitions(notation))))
    lines = [
        rf"{notation.words(heading)} \quad & {line}" if place == 0 else f"& {line}"
        for heading, section in sections
        for place, line in enumerate(section)
    ]
    return Maths("\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}")


def _constraints(notation: Patterns, model: Any) -> Iterator[str]:
    for family, members in families(model, pyo.Constraint):
        if isinstance(family, ImplicitOrder):
            yield from _factory_lines(notation, family) or _implicit_order(notation, family)
        elif is_pending(family):
            index = notation.words(family.index_set().local_name)
            yield rf"{_place(notation, family.parent_block())}{family.formula} \in {index}"
        else:
            yield from _lines(notation, members, notation.constraint)
    for family, _ in special_families(model):
        yield notation.words(f"{family.name} ({family.ctype.__name__})")
    for _, members in families(model, pyo.Var):
        limited = [v for v in members if v.fixed or v.is_integer() or v.bounds != (None, None)]
        if limited:
            yield from _lines(notation, limited, notation.domain)


def _definitions(notation: Patterns) -> Iterator[str]:
    """The named expressions that the other lines use, and those that these use in turn."""

    def definition(member: Any) -> str:
        return f"{notation.name(member)} = {notation.expression(member.expr)}"

    defined: set[int] = set()
    while waiting := [key for key in notation.expressions if key not in defined]:
        defined.add(waiting[0])
        family = notation.expressions[waiting[0]]
        if formula := getattr(family, "formula", ""):
            index = ",".join("iklmn"[: family.dim()])
            yield f"{notation.symbol(family)}_{{{index}}} = {formula}"
        else:
            yield from _lines(notation, list(family.values()), definition)


def _lines(notation: Patterns, members: list[Any], write: Callable[[Any], str]) -> list[str]:
    if given := _factory_lines(notation, members[0].parent_component()):
        return given
    patterns = notation.family(members, write)
    lines = [f"{formula} && {where}" if where else formula for formula, where in patterns]
    return lines if len(lines) <= MOST_PATTERNS else [*lines[:MOST_PATTERNS], notation.dots]


def _factory_lines(notation: Patterns, family: Any) -> list[str]:
    """The factory's own formula for a component, if it gave one and that still holds."""
    block = family.parent_block()
    formulation = formulation_of(block)
    formula = formulation.formulas.get(family.local_name) if formulation else None
    if formulation is None or formula is None or formulation.as_built.has_changed(family):
        return []
    return [_place(notation, block) + line for line in formula.splitlines()]


def _place(notation: Patterns, block: Any) -> str:
    """What goes before a formula that uses the short names within a block."""
    return "" if block.parent_block() is None else notation.words(f"in {block.name}: ")


def _implicit_order(notation: Patterns, order: ImplicitOrder) -> Iterator[str]:
    ordered = {id(v.parent_component()): v.parent_component() for v in order.variables}
    for family in ordered.values():
        x = notation.symbol(family)
        if family.dim() == 1:
            yield rf"{x}_{{i}} \ge {x}_{{j}} && \forall\, i \succeq j"
        else:
            yield rf"{x}_{{i,k}} \ge {x}_{{j,k}} && \forall\, i \succeq j,\ k"
            yield rf"{x}_{{i,k}} \ge {x}_{{i,k+1}} && \forall\, i,\ k"
