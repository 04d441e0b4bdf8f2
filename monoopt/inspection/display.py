"""A model's algebra, short enough to read."""

import html
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import pyomo.environ as pyo
from pyomo.core.base.block import BlockData

from monoopt._utils.parameters import whole_number
from monoopt.errors import InputError
from monoopt.inspection.notation import Latex, Text
from monoopt.solvers.compiler import Components, active_members, compile_model, special_kinds
from monoopt.solvers.formulation import formulation_of, formulations
from monoopt.solvers.implicit import ImplicitOrder
from monoopt.solvers.names import name_of

Section = tuple[str, list[tuple[str, str]]]  # a heading, and the name and formula of each line


def show(model: Any, rows: int = 5) -> None:
    """Print a model's problem class, sizes and reduction, and the start of each of its families.

    Rows are called by their index labels. In a notebook the algebra is rendered as maths.

    Parameters
    ----------
    model : ConcreteModel or Block
        Any Pyomo model, linear or not.
    rows : int, default 5
        How many constraints or variables of each family to print.
    """
    description = describe(model, rows)
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if getattr(shell, "kernel", None) is None:
        print(description)
    else:
        sys.modules["IPython.display"].display(description)


def describe(model: Any, rows: int = 5) -> "Description":
    """What `show` shows, as an object: ``str`` gives the text, and ``latex`` the maths.

    >>> from monoopt.models import monotone_approximation
    >>> print(describe(monotone_approximation([0, 1], [2, 1])))
    Monotone approximation (3.11)
    LP, variables: 2, constraints: 1
    rows: 2, of which 2 are distinct
    increasing columns: 0
    classes 1..2: 1, 2
    reduction: none
    <BLANKLINE>
    minimise
        loss: -d[0,2] + d[1,2] + 1
    monotone (1 constraint)
        monotone[1,0,2]: d[1,2] >= d[0,2]
    d (2 variables)
        0 <= d[0,2] <= 1
        0 <= d[1,2] <= 1
    """
    check_concrete(model)
    return Description(model, whole_number("rows", rows, least=0))


def check_concrete(model: Any) -> None:
    if not isinstance(model, BlockData) or not model.parent_component().is_constructed():
        raise InputError(f"Expected a concrete Pyomo model, not {type(model).__name__}.")


def families(model: Any, kind: Any) -> Iterator[tuple[Any, list[Any]]]:
    """Each component of one kind that has active members, with those members."""
    for family in model.component_objects(kind, active=True):
        if members := [member for member in family.values() if member.active]:
            yield family, members


def special_families(model: Any) -> Iterator[tuple[Any, list[Any]]]:
    """Disjunctions, ordered sets and whatever else constrains a model but is no algebra."""
    for kind in special_kinds(model):
        yield from families(model, kind)


def sense_of(objective: Any) -> str:
    return "minimise" if objective.sense == pyo.minimize else "maximise"


class Description:
    """A model's ``header`` of plain facts, and its algebra."""

    def __init__(self, model: Any, rows: int) -> None:
        self._model = model
        self._rows = rows
        self.header = "\n".join(_header(model))

    def __repr__(self) -> str:
        lines = [self.header, ""]
        for heading, formulas in self._sections(Text()):
            lines.append(heading)
            lines += [f"    {name}: {text}" if name else f"    {text}" for name, text in formulas]
        return "\n".join(lines)

    @property
    def latex(self) -> str:
        notation, lines = Latex(), []
        for heading, formulas in self._sections(notation):
            for place, (_, text) in enumerate(formulas or [("", "")]):
                lines.append(f"{'' if place else notation.words(heading)} \\quad & {text}")
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex}$$"

    def _repr_html_(self) -> str:
        # The classes keep a notebook from reading the user's dollar signs as maths.
        header = f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(self.header)}</pre>'
        return f"{header}<div>{html.escape(self._repr_latex_())}</div>"

    def _sections(self, notation: Text) -> Iterator[Section]:
        for objective in active_members(self._model, pyo.Objective):
            yield sense_of(objective), [(objective.name, notation.expression(objective.expr))]

        def section(family: Any, members: list[Any], noun: str, line: Callable) -> Section:
            lines = [line(member) for member in members[: self._rows]]
            if len(members) > self._rows:
                lines.append(("", notation.dots))
            return f"{family.name} ({len(members):,} {noun}{'s' * (len(members) > 1)})", lines

        def constraint(member: Any) -> tuple[str, str]:
            return name_of(member), notation.constraint(member)

        for family, members in families(self._model, pyo.Constraint):
            if isinstance(family, ImplicitOrder):
                yield f"{family.name} (an implicit order, whose constraints are not listed)", []
            else:
                yield section(family, members, "constraint", constraint)
        for family, members in special_families(self._model):
            yield section(family, members, family.ctype.__name__, lambda m: ("", notation.name(m)))
        for family, members in families(self._model, pyo.Var):
            yield section(family, members, "variable", lambda m: ("", notation.domain(m)))


def _header(model: Any) -> Iterator[str]:
    variables = active_members(model, pyo.Var)
    declared = active_members(model, pyo.Constraint)
    constraints = [row for row in declared if not isinstance(row, ImplicitOrder)]
    kind = _problem_class(model, constraints)
    if any(variable.is_integer() for variable in variables):
        kind = f"mixed-integer {kind}"
    own = formulation_of(model)
    yield own.title if own else "Pyomo model"
    yield f"{kind}, variables: {len(variables):,}, constraints: {len(constraints):,}"
    for block, formulation in formulations(model):
        if block is not model:
            yield f"block {block.name}: {formulation.title}"
        for line in [*formulation.notes, *_edits(block, formulation)]:
            yield line if block is model else f"    {line}"


def _edits(block: Any, formulation: Any) -> list[str]:
    with suppress(InputError):  # a model without exactly one objective is not finished yet
        if formulation.as_built.is_edited(block, Components(block.model())):
            refused = "edited after the reduction: solve will refuse it"
            return [refused if formulation.reduced else "edited since it was built"]
    return []


def _problem_class(model: Any, constraints: list[Any]) -> str:
    if any(row.expr.polynomial_degree() not in (0, 1) for row in constraints):
        return "NLP"
    degrees = {goal.polynomial_degree() for goal in active_members(model, pyo.Objective)}
    if degrees <= {0, 1, 2}:
        return "QP" if 2 in degrees else "LP"
    try:
        compile_model(Components(model))
    except InputError:
        return "NLP"
    return "convex NLP"
