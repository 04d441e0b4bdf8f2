"""HiGHS, through its own arrays.

Pyomo's interface to it is three times slower, and redirects the process's output, which hangs
under threads.
"""

import highspy
import numpy as np
from scipy.sparse import diags_array, tril

from monoopt._utils.arrays import Mask
from monoopt._utils.compiled import in_threads
from monoopt.errors import InputError
from monoopt.solvers.program import Outcome, Program, Request, Rows

QUICK = 20_000  # nonzeros of a linear program that ends too soon for Ctrl-C to matter

_Status = highspy.HighsModelStatus
_CAUSES = {
    _Status.kInfeasible: "infeasible",
    _Status.kUnbounded: "unbounded",
    _Status.kUnboundedOrInfeasible: "infeasible",
    _Status.kTimeLimit: "time limit",
}


class Highs:
    """A program held by HiGHS, which starts each solve from the basis of the last."""

    def __init__(self, program: Program, request: Request) -> None:
        self._highs = highs = highspy.Highs()
        self._linear = program.convex is None and not program.integer.any()
        self._integer = program.integer.any()
        defaults: dict[str, object] = {"output_flag": request.verbose, "mip_rel_gap": 0.0}
        if self._linear and program.rows.matrix.nnz < QUICK:
            defaults["presolve"] = "off"  # it would take longer than the solve
        if program.convex is not None:  # the active-set method can cycle, and is deaf to Ctrl-C
            defaults["qp_iteration_limit"] = 1_000 + 20 * len(program.cost)
        if self._integer:  # a large coefficient multiplies what a whole number is off by
            defaults["mip_feasibility_tolerance"] = 1e-9
        for name, value in {**defaults, **request.options}.items():
            if highs.setOptionValue(name, value) == highspy.HighsStatus.kError:
                raise InputError(f"HiGHS does not accept the option {name!r} = {value!r}.")
        self._sets_threads = "threads" in request.options
        cost, columns = program.cost, np.arange(len(program.cost), dtype=np.int32)
        highs.addVars(len(cost), program.lower, program.upper)
        if program.convex is not None:
            matrix, constant, weight, _ = program.convex
            cost = cost + 2 * (weight * constant) @ matrix
            hessian = tril(2 * matrix.T @ diags_array(weight) @ matrix, format="csc")
            arrays = hessian.indptr, hessian.indices, hessian.data
            highs.passHessian(len(cost), hessian.nnz, highspy.HessianFormat.kTriangular, *arrays)
        highs.changeColsCost(len(cost), columns, cost)
        if self._integer:
            highs.changeColsIntegrality(len(cost), columns, program.integer.astype(np.uint8))
        self.add_rows(program.rows)

    def add_rows(self, rows: Rows) -> None:
        matrix = rows.matrix
        arrays = matrix.indptr[:-1], matrix.indices, matrix.data
        status = self._highs.addRows(len(rows.lower), rows.lower, rows.upper, matrix.nnz, *arrays)
        if status == highspy.HighsStatus.kError:
            raise InputError("HiGHS refuses a constraint: a coefficient or a bound is too large.")

    def solve(self, request: Request) -> Outcome:
        highs = self._highs
        if (seconds := request.seconds_left()) is not None:
            highs.setOptionValue("time_limit", highs.getRunTime() + seconds)
        if self._linear and highs.getNumNz() < QUICK and not self._sets_threads:
            highs.run()
        else:  # a new thread also gets a new scheduler, which alone can honour "threads"
            in_threads(_run_until_cancelled, [highs])
        status = highs.getModelStatus()
        if status != _Status.kOptimal:
            raise request.failure(_CAUSES.get(status) or highs.modelStatusToString(status).lower())
        found = highs.getSolution()
        return Outcome(
            np.array(found.col_value), None if self._integer else np.array(found.row_dual)
        )


def _run_until_cancelled(highs: highspy.Highs, cancelled: Mask) -> None:
    def check(event: highspy.HighsCallbackEvent) -> None:
        event.interrupt(bool(cancelled[0]))

    events = highs.cbSimplexInterrupt, highs.cbIpmInterrupt, highs.cbMipInterrupt
    for event in events:
        event.subscribe(check)
    highs.run()
    for event in events:
        event.unsubscribe(check)
