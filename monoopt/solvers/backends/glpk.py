"""GLPK, through its program glpsol."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from monoopt.errors import TimeLimitError
from monoopt.solvers.backends.command import CommandLineSolver, option_words, seconds_allowed
from monoopt.solvers.program import Outcome, Program
from monoopt.solvers.request import Request, infeasible, unbounded

PRUNING = 1e-7  # it drops a branch that cannot gain this share of the objective; no option sets it
LARGEST_DUAL_BOUND = 1e7  # its dual simplex starts at the bounds, and can cycle from further out

_INFEASIBLE = re.compile(r"HAS NO (PRIMAL |INTEGER )?FEASIBLE SOLUTION")
_UNBOUNDED = re.compile(r"HAS UNBOUNDED|HAS NO DUAL FEASIBLE")
_BOUND = re.compile(r"^\+.*>= +(\S+e\S+|-inf)", re.MULTILINE)


class Glpk(CommandLineSolver):
    names = ("glpk",)
    title = "GLPK"
    install = "apt-get install glpk-utils, or brew install glpk"
    rank = 2
    executable = "glpsol"

    def run(self, program: Program, request: Request) -> Outcome:
        outcome = super().run(program, request)
        hidden = PRUNING * (1 + abs(outcome.objective))
        if not program.integer.any() or hidden < program.objective_step() / 2:
            return outcome
        if outcome.bound < outcome.objective or request.gap > PRUNING:
            return outcome._replace(bound=min(outcome.bound, outcome.objective - hidden))
        if abs(outcome.objective) < 1:
            return outcome
        # With the objective shifted to be 0 at this answer, a share of it hides nothing.
        shift = outcome.objective
        unproved = outcome._replace(bound=shift - hidden, timed_out=True)
        try:
            again = super().run(program._replace(offset=program.offset - shift), request)
        except TimeLimitError:
            return unproved
        if again.timed_out:
            return unproved
        return again._replace(objective=again.objective + shift, bound=again.bound + shift)

    def arguments(self, program: Program, request: Request, folder: Path) -> list[str]:
        options: dict[str, Any] = {"tmlim": math.ceil(seconds_allowed(request))}
        bounds = abs(np.append(program.lower, program.upper))
        if not request.careful and (bounds[np.isfinite(bounds)] <= LARGEST_DUAL_BOUND).all():
            options |= {"dual": "", "flip": ""}  # the long-step dual simplex suits bounded columns
        if program.integer.any():
            options["mipgap"] = request.gap
            if request.careful:
                options["nointopt"] = ""
        elif request.careful:
            options |= {"nopresol": "", "xcheck": ""}
        elif (basis := self.last_basis(program, request)) is not None:
            (folder / "basis").write_text(_with_basic_rows(basis, len(program.rows.lower)))
            options["ini"] = folder / "basis"
        files = {"freemps": folder / "model.mps", "write": folder / "solution"}
        return option_words({**options, **request.options, **files}, "--")

    def read(self, program: Program, request: Request, folder: Path, log: str) -> Outcome:
        lines = (folder / "solution").read_text(encoding="ascii").splitlines()
        if lines[-1] != "e o f":
            raise ValueError("the solution is cut short")
        summary, rows, columns = (
            [line.split() for line in lines if line[0] == kind] for kind in "sij"
        )
        _, method, _, _, *status, objective = summary[0]
        timed_out = "TIME LIMIT EXCEEDED" in log
        stopped_early = timed_out or "GAP TOLERANCE REACHED" in log
        if status not in (["o"], ["f", "f"]) and not (status == ["f"] and stopped_early):
            raise _failure(request, log, timed_out)
        if (len(rows), len(columns)) != (len(program.rows.lower), len(program.cost) + 1):
            raise ValueError("the solution has the wrong size")

        value = float(objective)
        if method != "mip":
            self.keep_basis(program, "\n".join(line for line in lines if line[0] != "c"))
            x = np.array([float(column[-2]) for column in columns[:-1]])
            return Outcome(x, value, value, np.array([float(row[-1]) for row in rows]))
        x = np.array([float(column[-1]) for column in columns[:-1]])
        if status == ["o"]:
            return Outcome(x, value, value)
        bound = float(["-inf", *_BOUND.findall(log)][-1])
        return Outcome(x, value, bound - 1e-9 * abs(bound), timed_out=timed_out)  # 10 digits


def _with_basic_rows(solution: str, count: int) -> str:
    """A solution file that is filled up to ``count`` rows, the new ones being basic."""
    summary, *entries, end = solution.splitlines()
    _, _, held, *rest = summary.split()
    new = [f"i {row} b 0 0" for row in range(int(held) + 1, count + 1)]
    return "\n".join([f"s bas {count} {' '.join(rest)}", *entries, *new, end, ""])


def _failure(request: Request, log: str, timed_out: bool) -> Exception:
    if timed_out:
        return request.out_of_time()
    if _INFEASIBLE.search(log):
        return infeasible()
    if _UNBOUNDED.search(log):
        return unbounded()
    return request.failure("it gave no reason; verbose=True shows its log")
