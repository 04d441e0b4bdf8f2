"""HiGHS, through its own arrays.

Pyomo's interface to it is three times slower, and redirects the process's output, which hangs
under threads.
"""

import threading
from typing import Any

import highspy
import numpy as np
from scipy.sparse import csr_array, diags_array, tril

from monoopt._utils.waiting import wait_for
from monoopt.errors import InputError
from monoopt.solvers.backends.base import Backend
from monoopt.solvers.backends.pyomo_solver import PyomoSolver
from monoopt.solvers.checking import VERTEX
from monoopt.solvers.program import Outcome, Program, Rows, spread
from monoopt.solvers.request import Request, infeasible, unbounded

QUICK = 20_000  # nonzeros of a linear program that ends too soon for Ctrl-C to matter
LARGEST_QP = 1_000, 20_000  # variables and rows; past either, its active-set method stalls
WIDEST_QP = 1e6  # heaviest square over lightest; past this, it is off by more than the gap

_Status = highspy.HighsModelStatus
_CAREFUL = {
    "presolve": "off",
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "small_matrix_value": 1e-12,
}


def _integer_options(request: Request) -> dict[str, Any]:
    # A large coefficient multiplies what a whole number is off by.
    return {"mip_rel_gap": request.gap, "mip_abs_gap": 0.0, "mip_feasibility_tolerance": 1e-9}


class Highs(Backend):
    """It keeps the last linear program, and starts the next from that one's basis."""

    names = ("highs",)
    title = "HiGHS"
    install = "pip install highspy"
    rank = 1
    takes_squares = True

    _highs: Any = None
    _held: Program | None = None
    _options: dict[str, Any] | None = None

    def takes_convex(self, program: Program) -> bool:
        assert program.convex is not None
        small = len(program.cost) <= LARGEST_QP[0] and len(program.rows.lower) <= LARGEST_QP[1]
        even = spread(program.convex.weight) <= WIDEST_QP
        return small and even and super().takes_convex(program)

    def run(self, program: Program, request: Request) -> Outcome:
        is_linear = program.convex is None and not program.integer.any()
        held = self._held if is_linear else None
        self._held = None  # a run that is interrupted leaves nothing to reuse
        options = _options(program, request)
        if held is not None and options == self._options and program.rows.begins_with(held.rows):
            _update(self._highs, held, program)
        else:
            before = self._highs
            self._highs, self._options = _load(program, options), options
            if held is not None:
                _carry_basis(before, held, self._highs, program)

        highs = self._highs
        if (seconds := request.seconds_left()) is not None:
            highs.setOptionValue("time_limit", highs.getRunTime() + seconds)
        if is_linear and program.rows.matrix.nnz < QUICK and "threads" not in options:
            highs.run()
        else:  # a new thread also gets a new scheduler, which alone can honour "threads"
            _run_until_interrupted(highs)
        self._held = program if is_linear else None
        return _read(highs, program, request)


class HighsThroughPyomo(PyomoSolver):
    names = ("appsi_highs",)
    gives_duals = True
    takes_squares = takes_logarithms = False
    tolerance = VERTEX

    def default_options(self, request: Request) -> dict[str, Any]:
        return _integer_options(request) | (_CAREFUL if request.careful else {})


def _options(program: Program, request: Request) -> dict[str, Any]:
    options: dict[str, Any] = {"output_flag": request.verbose}
    if program.integer.any():
        options |= _integer_options(request)
    elif program.convex is not None:
        options["qp_iteration_limit"] = 1_000 + 20 * len(program.cost)  # the method can cycle
        # It adds this to the Hessian, which pulls a variable without a square towards zero.
        options["qp_regularization_value"] = 0.0 if request.careful else 1e-12
    if request.careful:
        options |= _CAREFUL
    return {**options, **request.options}


def _load(program: Program, options: dict[str, Any]) -> Any:
    highs = highspy.Highs()
    if program.convex is None and not program.integer.any() and program.rows.matrix.nnz < QUICK:
        options = {"presolve": "off", **options}  # it would take longer than the solve
    for name, value in options.items():
        if highs.setOptionValue(name, value) == highspy.HighsStatus.kError:
            raise InputError(f"HiGHS does not accept the option {name!r} = {value!r}.")
    cost, offset = program.cost, program.offset
    count, columns = len(cost), np.arange(len(cost), dtype=np.int32)
    highs.addVars(count, program.lower, program.upper)
    if program.convex is not None:
        matrix, constant, weight, _ = program.convex
        cost = cost + 2 * (weight * constant) @ matrix
        offset += float(weight @ constant**2)
        hessian = tril(2 * matrix.T @ diags_array(weight) @ matrix, format="csc")
        arrays = hessian.indptr, hessian.indices, hessian.data
        highs.passHessian(count, hessian.nnz, highspy.HessianFormat.kTriangular, *arrays)
    highs.changeColsCost(count, columns, cost)
    highs.changeObjectiveOffset(offset)
    if program.integer.any():
        highs.changeColsIntegrality(count, columns, program.integer.astype(np.uint8))
    _add_rows(highs, program.rows, 0)
    return highs


def _add_rows(highs: Any, rows: Rows, first: int) -> None:
    """Add the rows from the ``first`` on."""
    matrix, start = rows.matrix, rows.matrix.indptr[first]
    bounds = rows.lower[first:], rows.upper[first:]
    entries = matrix.indptr[first:-1] - start, matrix.indices[start:], matrix.data[start:]
    status = highs.addRows(len(rows.lower) - first, *bounds, matrix.nnz - start, *entries)
    if status == highspy.HighsStatus.kError:
        raise InputError("HiGHS refuses a constraint: a coefficient or a bound is too large.")


def _update(highs: Any, held: Program, program: Program) -> None:
    """Change the held program in place, which keeps the factors of its basis."""
    if len(columns := np.flatnonzero(program.cost != held.cost)):
        highs.changeColsCost(len(columns), columns, program.cost[columns])
    highs.changeObjectiveOffset(program.offset)
    lower, upper = program.lower, program.upper
    if len(columns := np.flatnonzero((lower != held.lower) | (upper != held.upper))):
        highs.changeColsBounds(len(columns), columns, lower[columns], upper[columns])
    count = len(held.rows.lower)
    lower, upper = program.rows.lower[:count], program.rows.upper[:count]
    for row in np.flatnonzero((lower != held.rows.lower) | (upper != held.rows.upper)):
        highs.changeRowBounds(row, lower[row], upper[row])
    _add_rows(highs, program.rows, count)
    highs.setOptionValue("time_limit", np.inf)


def _carry_basis(source: Any, held: Program, target: Any, program: Program) -> None:
    """Start from another program's basis. Rows are matched by the variables that they hold."""
    old = source.getBasis()
    if not old.valid:
        return
    status_of = dict(zip(_patterns(held.rows.matrix), old.row_status, strict=True))
    basic, nonbasic = highspy.HighsBasisStatus.kBasic, highspy.HighsBasisStatus.kNonbasic
    count = len(program.cost)
    basis = highspy.HighsBasis()
    basis.row_status = [status_of.get(row, basic) for row in _patterns(program.rows.matrix)]
    basis.col_status = (old.col_status + [nonbasic] * count)[:count]
    basis.valid = basis.alien = True  # HiGHS completes an alien basis, or trims it
    target.setBasis(basis)


def _patterns(matrix: csr_array) -> list[float]:
    """A number for each row that depends only on which variables it holds."""
    marks = np.sqrt(np.arange(matrix.shape[1]) + np.pi)
    return list(((matrix != 0) @ marks).tolist())


def _run_until_interrupted(highs: Any) -> None:
    """Run in another thread, so that this one hears Ctrl-C."""
    interrupted, finished = threading.Event(), threading.Event()

    def check(event: highspy.HighsCallbackEvent) -> None:
        event.interrupt(interrupted.is_set())

    def run() -> None:
        events = highs.cbSimplexInterrupt, highs.cbIpmInterrupt, highs.cbMipInterrupt
        try:
            for event in events:
                event.subscribe(check)
            highs.run()
            for event in events:
                event.unsubscribe(check)
        finally:
            finished.set()

    threading.Thread(target=run, daemon=True).start()
    try:
        wait_for(finished)
    finally:
        interrupted.set()
        finished.wait(2)  # its presolve and its active-set method are deaf, and end by themselves


def _read(highs: Any, program: Program, request: Request) -> Outcome:
    status, found = highs.getModelStatus(), highs.getSolution()
    is_integer, timed_out = program.integer.any(), status == _Status.kTimeLimit
    if status in (_Status.kInfeasible, _Status.kUnboundedOrInfeasible):
        raise infeasible()
    if status == _Status.kUnbounded:
        raise unbounded()
    if timed_out and not (is_integer and found.value_valid):
        raise request.out_of_time()
    if not timed_out and status != _Status.kOptimal:
        raise request.failure(highs.modelStatusToString(status).lower())
    x, objective = np.array(found.col_value), highs.getObjectiveValue()
    if is_integer:
        return Outcome(x, objective, highs.getInfo().mip_dual_bound, timed_out=timed_out)
    return Outcome(x, objective, objective, np.array(found.row_dual) if found.dual_valid else None)
