"""A model as an LP file that glpsol, cbc and HiGHS all read."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import pyomo.environ as pyo
from pyomo.common.gc_manager import PauseGC
from pyomo.core.base.label import ShortNameLabeler
from pyomo.repn.plugins.lp_writer import LPWriter

from monoopt._utils.atomic import replacing
from monoopt.errors import InputError
from monoopt.solvers.compiler import Components, compile_model
from monoopt.solvers.formulation import check_reductions, formulations, integer_columns
from monoopt.solvers.program import Outcome, Program
from monoopt.solvers.steps import optimum_with_tangents

LONGEST_NAME = 90  # CBC's limit, less what Pyomo adds to the name of a row

_RESERVED = re.compile(
    r"[\d(].*|e\d*|st|subject|end|free|inf(inity)?|(min|max)(imi[sz]e|imum)?|bounds?"
    r"|gen(erals?)?|bin(ary|aries)?|integers?|semis?|sos",
    re.IGNORECASE,
)


def write(model: Any, path: str | os.PathLike[str], *, quadratic: bool = False) -> None:
    """Write a model as an LP file, with the model's own names for variables and constraints.

    glpsol, cbc and HiGHS each read it back to the optimum that `solve` finds. To that end an
    edited model is written with its variables declared integer, and squares and logarithms are
    replaced by their tangents around the optimum, which takes a solve. With ``quadratic``, squares
    are written as they are; of the three, only HiGHS reads that.
    """
    if Path(path).suffix.lower() != ".lp":
        raise InputError(f"Models are written in LP format, so the name must end in .lp: {path}")
    with PauseGC():
        model = _writable(Components(model), quadratic)
        names = ShortNameLabeler(LONGEST_NAME, "_", labeler=_name)
        with replacing(path) as scratch, scratch.open("w", encoding="ascii") as file:
            LPWriter().write(model, file, labeler=names)


def _writable(listed: Components, quadratic: bool) -> Any:
    """The model itself if the format can hold it, else an equivalent copy."""
    check_reductions(listed)
    program = compile_model(listed)
    if quadratic and program.convex is not None and program.convex.is_log.any():
        raise InputError("An LP file cannot hold logarithms; leave out quadratic=True.")
    curved = program.convex is not None and not quadratic
    edited = any(f.as_built.is_edited(block, listed) for block, f in formulations(listed.model))
    if not curved and not edited and re.fullmatch(r"\w+", listed.model.name, re.ASCII):
        return listed.model
    copy = listed.copy(integer_columns(listed) & edited)
    copy.model.name = "monoopt"  # it goes into a comment, which other text could close
    if curved:
        optimum = optimum_with_tangents(program.with_integers(integer_columns(listed)))
        _linearise(copy, program, optimum)
    return copy.model


def _name(component: Any) -> str:
    """``monotone[3,1,2]`` as ``monotone(3_1_2)``, safe from the format's keywords and operators."""
    name = re.sub(r"[^A-Za-z0-9()]", "_", component.name.replace("[", "(").replace("]", ")"))
    return f"x_{name}" if _RESERVED.fullmatch(name) else name


def _linearise(copy: Components, program: Program, optimum: Outcome) -> None:
    """Put a variable in the place of each curve, held up by the tangents near the optimum."""
    curves, x, tangents = program.convex, optimum.x, optimum.tangents
    assert curves is not None
    assert tangents is not None
    term, at = tangents.term, tangents.at
    passed = at < curves.arguments(x)[term]
    rank = np.arange(len(at)) - term.searchsorted(term)
    near = abs(rank - np.bincount(term, passed)[term] + 0.5) < 2  # two on either side
    term, at = term[near], at[near]
    slope = curves.slope(term, at)
    intercept = curves.height(term, at) + slope * (curves.constant[term] - at)

    def linear(row: Any) -> Any:
        return sum(float(a) * copy.variables[j] for j, a in zip(row.indices, row.data, strict=True))

    cuts = pyo.Block(concrete=True)
    copy.model.add_component("tangent_cuts", cuts)
    forms = [linear(curves.matrix[[row]]) for row in range(len(curves.weight))]
    cuts.term = pyo.Var(range(len(forms)))
    cuts.tangent = pyo.Constraint(
        range(len(term)),
        rule=lambda _, n: cuts.term[term[n]] - float(slope[n]) * forms[term[n]] >= intercept[n],
    )
    costs = sum(float(program.cost[j]) * copy.variables[j] for j in program.cost.nonzero()[0])
    copy.objective.expr = copy.sign * (program.offset + costs + sum(cuts.term.values()))
