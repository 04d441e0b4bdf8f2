"""A model as an LP or MPS file that glpsol, cbc and HiGHS all read."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from pyomo.common.gc_manager import PauseGC
from scipy.sparse import block_array, csr_array, diags_array

from monoopt._utils.arrays import Floats
from monoopt._utils.atomic import replacing
from monoopt.errors import InputError, Parameter
from monoopt.inspection.lp_format import lp_lines
from monoopt.inspection.tolerances import (
    check_sizes,
    check_squares,
    has_optimum,
    misread,
    with_ordinary_rows,
)
from monoopt.solvers.compiler import UnsupportedModel, compile_model
from monoopt.solvers.components import Components
from monoopt.solvers.formulation import (
    check_reductions,
    formulations,
    integer_columns,
    keep_scaled_variables_whole,
)
from monoopt.solvers.mps import mps_lines
from monoopt.solvers.pairwise import PairwiseConstraint
from monoopt.solvers.program import Outcome, Program, Rows
from monoopt.solvers.steps import optimum_with_tangents

LONGEST_NAME = 80  # CBC takes 100 characters, and a name may still get a prefix and a suffix
TANGENTS_TO_TRY = 2, 6, np.inf  # on either side of the optimum; the fewest that hold it are kept

_MISREAD = re.compile(  # as a number, or as a keyword of the LP format
    r"([\d(]|inf|nan|e\d).*|e|st|subject|such|end|free|(min|max)(imi[sz]e|imum)?|bounds?"
    r"|gen(erals?)?|bin(ary|aries)?|int(egers?)?|semis?|sos",
    re.IGNORECASE,
)


def write(model: Any, path: str | os.PathLike[str], *, quadratic: bool = False) -> None:
    """Write a model as an LP or MPS file, which glpsol, cbc and HiGHS read to the same optimum.

    An edited model is written with its variables declared integer, and an implicit order with all
    its constraints. Squares and logarithms are replaced by their tangents around the optimum, which
    takes a solve. MPS has no agreed way to state a maximum, so there the objective is negated.

    Parameters
    ----------
    model : ConcreteModel
        A Pyomo model with linear constraints.
    path : str or path
        The file to write. Its name ends in .lp or .mps.
    quadratic : bool, default False
        Whether to write squares as they are, in an LP file. Only HiGHS reads that.

    Raises
    ------
    LimitError
        If the model's numbers are so small or so large that a solver would misread them.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (".lp", ".mps"):
        raise InputError(f"A model is written to a file whose name ends in .lp or .mps: {path}")
    if quadratic and suffix == ".mps":
        raise InputError(Parameter("quadratic", True), " needs a file whose name ends in .lp.")

    with PauseGC():
        components = Components(model)
        program = _program(components)
        columns = [variable.name for variable in components.variables]
        rows = [name for entry in components.entries for name in _constraint_names(entry)]
    _check_bounds(columns, program.lower, program.upper)
    _check_bounds(rows, program.rows.lower, program.rows.upper)
    check_sizes(program)
    if program.convex is not None and quadratic:
        check_squares(program.convex)

    with replacing(path) as scratch:
        if program.convex is None or quadratic:
            _save(scratch, program, columns, rows, components.sign)
            return
        optimum = optimum_with_tangents(program.with_integers(integer_columns(components)))
        sign = components.sign if suffix == ".lp" else 1
        for either_side in TANGENTS_TO_TRY:
            linear = _with_tangents(program, optimum, either_side)
            _save(scratch, linear, columns, rows, components.sign)
            if has_optimum(scratch, program.convex, sign * optimum.objective):
                return
        raise misread("targets or weights that are too small, or too far from zero")


def _save(path: Path, program: Program, columns: list[str], rows: list[str], sign: int) -> None:
    """Write a program. Its columns and rows beyond the named ones are those of tangents."""
    terms = [f"term({n})" for n in range(len(program.cost) - len(columns))]
    tangents = [f"tangent({n})" for n in range(len(program.rows.lower) - len(rows))]
    program, columns, rows = (
        with_ordinary_rows(program),
        _safe(columns + terms),
        _safe(rows + tangents),
    )
    with path.open("w", encoding="ascii") as file:
        if path.suffix.lower() == ".lp":
            file.writelines(lp_lines(program, columns, rows, sign))
            return
        if sign < 0:
            file.write("* The model maximises, so this objective is its negative.\n")
        file.writelines(mps_lines(program, columns, rows))


def _program(components: Components) -> Program:
    """The whole model as arrays. Variables that are whole without being told stay continuous."""
    check_reductions(components)
    may_be_fractional = any(
        not found.whole_vertices or found.as_built.is_edited(block, components)
        for block, found in formulations(components.blocks)
    )
    components.expand()
    keep_scaled_variables_whole(components)
    try:
        program = compile_model(components)
    except UnsupportedModel as error:
        raise InputError(f"{error.reason} No LP or MPS file can hold this model.") from None
    integer = integer_columns(components) if may_be_fractional else program.integer
    return program.with_integers(integer)


def _constraint_names(entry: Any) -> list[str]:
    if type(entry) is not PairwiseConstraint:
        return [entry.name]
    family = entry.name
    return [f"{family}[{','.join(map(str, index))}]" for index in entry.index_set()]


def _check_bounds(names: list[str], lower: Floats, upper: Floats) -> None:
    crossed = (lower > upper) | (lower == np.inf) | (upper == -np.inf)
    if crossed.any():
        raise InputError(
            f"The bounds of {names[crossed.argmax()]} leave it no value, and solvers cannot read "
            "such a file."
        )


def _safe(names: Iterable[str]) -> list[str]:
    """Distinct names that every reader takes: ``monotone[3,1,2]`` becomes ``monotone(3_1_2)``."""
    taken = dict.fromkeys(["objective", "constant"], 0)  # with how often each was asked for again
    safe = []
    for name in names:
        name = name.replace("[", "(").replace("]", ")")
        stem = re.sub(r"[^A-Za-z0-9()]", "_", name)[:LONGEST_NAME]
        name = stem = f"x_{stem}" if _MISREAD.fullmatch(stem) else stem
        while name in taken:
            taken[stem] += 1
            name = f"{stem}_{taken[stem]}"
        taken[name] = 0
        safe.append(name)
    return safe


def _with_tangents(program: Program, optimum: Outcome, either_side: float) -> Program:
    """Put a new variable in the place of each convex term, held up by tangents near the optimum."""
    convex = program.convex
    assert convex is not None
    assert optimum.tangents is not None
    term, at = optimum.tangents
    rank = np.arange(len(at)) - term.searchsorted(term)
    n_below = np.bincount(term, at < convex.arguments(optimum.x)[term])[term]
    near = (n_below - either_side <= rank) & (rank < n_below + either_side)
    term, at = term[near], at[near]

    # The row of a tangent is: the term's variable - slope x (matrix @ x) >= intercept.
    slope = convex.slope(term, at)
    intercept = convex.height(term, at) + slope * (convex.constant[term] - at)
    own_variable = csr_array((np.ones(len(term)), (np.arange(len(term)), term)))
    along_slope = diags_array(-slope) @ convex.matrix[term]
    matrix = block_array([[program.rows.matrix, None], [along_slope, own_variable]], format="csr")
    unbounded = np.full(len(convex.weight), np.inf)
    return Program(
        cost=np.append(program.cost, np.ones(len(unbounded))),
        offset=program.offset,
        convex=None,
        rows=Rows(
            matrix,
            np.append(program.rows.lower, intercept),
            np.append(program.rows.upper, np.full(len(term), np.inf)),
        ),
        lower=np.append(program.lower, -unbounded),
        upper=np.append(program.upper, unbounded),
        integer=np.append(program.integer, np.zeros(len(unbounded), dtype=bool)),
    )
