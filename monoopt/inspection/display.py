"""A model's algebra, short enough to read."""

import html
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import pyomo.environ as pyo

from monoopt._utils.parameters import whole_number
from monoopt.errors import InputError
from monoopt.inspection.contents import check_concrete, families, sense_of, sizes, special_families
from monoopt.inspection.notation import Latex, Text
from monoopt.solvers.compiler import compile_model
from monoopt.solvers.components import Components, active_members, constraint_entries, evaluating
from monoopt.solvers.formulation import formulation_of, formulations
from monoopt.solvers.implicit import ImplicitOrder
from monoopt.solvers.names import name_at, name_of
from monoopt.solvers.pairwise import PairwiseConstraint, is_pending

Line = tuple[str, str]  # a name, which may be empty, and a formula
Section = tuple[str, list[Line]]  # under a heading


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


@evaluating()
def describe(model: Any, rows: int = 5) -> "Description":
    """What `show` shows, as an object: ``str`` gives the text, and ``latex`` the maths.

    Parameters
    ----------
    model, rows
        As for `show`.

    Returns
    -------
    Description
        The model's facts and its algebra.

    Examples
    --------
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


class Description:
    """A model's ``header`` of plain facts, and its algebra."""

    def __init__(self, model: Any, rows: int) -> None:
        self._model = model
        self._rows = rows
        self.header = "\n".join(_header(model))

    @evaluating()
    def __repr__(self) -> str:
        lines = [self.header, ""]
        for heading, formulas in self._sections(Text()):
            lines.append(heading)
            lines += [f"    {name}: {text}" if name else f"    {text}" for name, text in formulas]
        return "\n".join(lines)

    @property
    @evaluating()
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

        def section(family: Any, size: int, noun: str, lines: Iterator[Line]) -> Section:
            more = [("", notation.dots)] if size > self._rows else []
            heading = f"{family.name} ({size:,} {noun}{'s' * (size > 1)})"
            return heading, [*islice(lines, self._rows), *more]

        for family, members in families(self._model, pyo.Constraint):
            if isinstance(family, ImplicitOrder):
                yield f"{family.name} (an implicit order, whose constraints are not listed)", []
            elif is_pending(family):
                yield section(family, len(family.lesser), "constraint", _pairs(notation, family))
            else:
                lines = ((name_of(member), notation.constraint(member)) for member in members)
                yield section(family, len(members), "constraint", lines)
        for family, members in special_families(self._model):
            lines = (("", notation.name(member)) for member in members)
            yield section(family, len(members), family.ctype.__name__, lines)
        for family, members in families(self._model, pyo.Var):
            lines = (("", notation.domain(member)) for member in members)
            yield section(family, len(members), "variable", lines)


def _pairs(notation: Text, family: Any) -> Iterator[Line]:
    """The members of a pending family, without making them."""
    for index, low, high in zip(family.index_set(), family.lesser, family.greater, strict=True):
        lesser, greater = (notation.name(family.variables[place]) for place in (low, high))
        yield name_at(family, index), f"{greater} {notation.at_least} {lesser}"


def _header(model: Any) -> Iterator[str]:
    kind = _problem_class(model)
    if any(variable.is_integer() for variable in active_members(model, pyo.Var)):
        kind = f"mixed-integer {kind}"
    own = formulation_of(model)
    yield own.title if own else "Pyomo model"
    yield ", ".join([kind, *(f"{noun}: {size:,}" for noun, size in sizes(model).items())])
    for block, formulation in formulations(model.block_data_objects(active=True)):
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


def _problem_class(model: Any) -> str:
    unlisted = ImplicitOrder | PairwiseConstraint  # and linear
    constraints = [row for row in constraint_entries(model) if not isinstance(row, unlisted)]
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
