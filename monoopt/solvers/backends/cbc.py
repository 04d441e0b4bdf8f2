"""CBC, through its program cbc."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from monoopt.errors import SolverError
from monoopt.solvers.backends.command import CommandLineSolver, option_words, seconds_allowed
from monoopt.solvers.program import Outcome, Program
from monoopt.solvers.request import Request, infeasible, unbounded

_RULED_OUT = "Problem is infeasible - tightenPrimalBounds"
_EXIT_GAP = re.compile(r"Exiting as integer gap of (\S+)")
_BEST_POSSIBLE = re.compile(r"Partial search.*best possible ([^\s)]+)")


class Cbc(CommandLineSolver):
    names = ("cbc",)
    title = "CBC"
    install = "apt-get install coinor-cbc, or brew install cbc"
    rank = 3
    executable = "cbc"

    def arguments(self, program: Program, request: Request, folder: Path) -> list[str]:
        options: dict[str, Any] = {"timeMode": "elapsed", "seconds": seconds_allowed(request)}
        if program.integer.any():
            options |= {
                "preprocess": "off",  # it can call a feasible integer program infeasible
                "ratioGap": request.gap / (1 + request.gap),  # its gap is relative to the bound
                "allowableGap": 0,
                "increment": 1e-9,  # how much better than the best so far an answer must be
                "integerTolerance": 1e-9,
            }
        if request.careful:
            options |= {"presolve": "off", "primalTolerance": 1e-9, "dualTolerance": 1e-9}
            options |= {"cuts": "off", "heuristics": "off"}
        steps: dict[str, Any] = {"solve": ""}
        if (basis := self.last_basis(program, request)) is not None:
            (folder / "start").write_text(basis)
            steps = {"presolve": "off", "basisIn": folder / "start", "dualSimplex": ""}
        # The text file has the status but only 8 digits; the binary file has them all.
        steps |= {"basisOut": folder / "basis", "solu": folder / "solution"}
        steps |= {"saveSolution": folder / "values"}
        model = ["-import", str(folder / "model.mps")]
        return model + option_words({**options, **request.options, **steps}, "-")

    def _execute(self, arguments: list[str], request: Request) -> str:
        """CBC 2.10.8 crashes on writing an answer that its bounds rule out, and loses its log."""
        try:
            return super()._execute(arguments, request)
        except SolverError:
            without_answer = arguments[: arguments.index("-solu")]
            if _RULED_OUT in super()._execute(without_answer, request):
                raise infeasible() from None
            raise

    def read(self, program: Program, request: Request, folder: Path, log: str) -> Outcome:
        text = (folder / "solution").read_text(encoding="ascii")
        status, objective, _ = text.partition(" - objective value")
        if not objective:
            raise ValueError("the solution is cut short")
        if "nfeasible" in status:
            request.seconds_left()  # it reports a time limit as almost anything else
            raise infeasible()
        if "nbounded" in status:
            raise unbounded()
        is_integer = program.integer.any()
        timed_out = status.startswith("Stopped on time")
        if timed_out and (not is_integer or "no integer" in status):
            raise request.out_of_time()
        if not timed_out and not status.startswith("Optimal"):
            request.seconds_left()
            raise request.failure(status.lower())

        value, duals, x = _read_values(folder / "values", program)
        if not is_integer:
            self.keep_basis(program, (folder / "basis").read_text(encoding="ascii"))
            return Outcome(x, value, value, duals)
        return Outcome(x, value, _bound(value, log, timed_out), timed_out=timed_out)


def _read_values(path: Path, program: Program) -> tuple[float, Any, Any]:
    """After two counts come the objective, the rows' levels and duals, and the columns' twins."""
    numbers = np.frombuffer(path.read_bytes(), offset=8)
    rows, columns = len(program.rows.lower), len(program.cost) + 1
    if len(numbers) != 1 + 2 * rows + 2 * columns:
        raise ValueError("the solution is cut short")
    objective, _, duals, x, _ = np.split(numbers.copy(), np.cumsum([1, rows, rows, columns]))
    return float(objective[0]), duals, x[:-1]


def _bound(objective: float, log: str, timed_out: bool) -> float:
    """The bound of a search that stopped early is only in the log, to 8 digits."""
    if timed_out:
        bound = float(["-inf", *_BEST_POSSIBLE.findall(log)][-1])
        return bound - 1e-7 * abs(bound)
    gaps = _EXIT_GAP.findall(log)
    return objective - float(gaps[-1]) * (1 + 1e-7) if gaps else objective
