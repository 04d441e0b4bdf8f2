"""A model's algebra, short enough to read."""

import html
import sys
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from monoopt._utils.parameters import whole_number
from monoopt.inspection.notation import Latex, Text
from monoopt.solvers.compiler import Components, compile_model
from monoopt.solvers.formulation import Formulation, formulation_of


def show(model: Any, rows: int = 5) -> None:
    """Print a model's problem class, sizes and reduction, and ``rows`` of each constraint family.

    In a notebook the algebra is rendered as maths.
    """
    description = describe(model, rows)
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if getattr(shell, "kernel", None) is None:
        print(description)
    else:
        print(description.header)  # the user's column names and labels never reach LaTeX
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
    return Description(Components(model), whole_number("rows", rows, least=0))


class Description:
    """A model's ``header`` of plain facts, and its algebra."""

    def __init__(self, listed: Components, rows: int) -> None:
        self._listed, self._program, self._rows = listed, compile_model(listed), rows
        formulation = formulation_of(listed.model) or Formulation()
        sizes = f"variables: {len(listed.variables):,}, constraints: {len(listed.constraints):,}"
        lines = [formulation.title, f"{self._problem_class()}, {sizes}", *formulation.notes]
        if formulation_of(listed.model) and formulation.as_built.is_edited(listed.model, listed):
            lines.append(
                "edited after the reduction: solve will refuse it"
                if formulation.reduced
                else "edited since it was built"
            )
        self.header = "\n".join(lines)

    def __repr__(self) -> str:
        lines = [self.header, ""]
        for heading, formulas in self._sections(Text(self._listed, self._program)):
            lines.append(heading)
            lines += [f"    {name}: {text}" if name else f"    {text}" for name, text in formulas]
        return "\n".join(lines)

    @property
    def latex(self) -> str:
        notation, lines = Latex(self._listed, self._program), []
        for heading, formulas in self._sections(notation):
            for place, (_, text) in enumerate(formulas or [("", "")]):
                lines.append(f"{'' if place else notation.words(heading)} \\quad & {text}")
        return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"

    def _repr_latex_(self) -> str:
        return f"$${self.latex}$$"

    def _problem_class(self) -> str:
        curves = self._program.convex
        kind = "LP" if curves is None else "convex NLP" if curves.is_log.any() else "QP"
        return f"mixed-integer {kind}" if self._program.integer.any() else kind

    def _sections(self, notation: Text) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        """Headings, each with its (name, formula) lines."""
        listed, program = self._listed, self._program

        def constraint(row: int) -> tuple[str, str]:
            return listed.constraints[row].name, notation.row(row)

        def bounds(column: int) -> tuple[str, str]:
            name = notation.name(listed.variables[column])
            return "", notation.between(program.lower[column], name, program.upper[column])

        sense = "minimise" if listed.sign > 0 else "maximise"
        yield sense, [(listed.objective.name, notation.objective())]
        kinds = (
            ("constraint", listed.constraints, constraint),
            ("variable", listed.variables, bounds),
        )
        for noun, parts, line in kinds:
            families = [id(part.parent_component()) for part in parts]
            for _, run in groupby(range(len(parts)), families.__getitem__):
                members = list(run)
                family, count = parts[members[0]].parent_component().name, len(members)
                lines = [line(member) for member in members[: self._rows]]
                more = [("", notation.dots)] if count > self._rows else []
                yield f"{family} ({count:,} {noun}{'s' * (count > 1)})", lines + more

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"
