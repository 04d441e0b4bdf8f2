"""Why a model is infeasible: some constraints that cannot hold together, none of them needless."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from time import monotonic
from typing import Any

import numpy as np
from pyomo.core.expr import identify_variables

from monoopt._utils.arrays import Ints, Mask
from monoopt.errors import InfeasibleError, MonooptError
from monoopt.solvers.backends import backend_for
from monoopt.solvers.compiler import compile_rows
from monoopt.solvers.components import Components
from monoopt.solvers.formulation import built_by_factory
from monoopt.solvers.lagrangian.implicit import solve_implicit
from monoopt.solvers.linear import infeasibility_proof
from monoopt.solvers.names import name_of
from monoopt.solvers.program import Program, Rows
from monoopt.solvers.request import Request
from monoopt.solvers.scaling import Scaled
from monoopt.solvers.steps import solve_program

PATIENCE = 3  # seconds that printing the error may spend on the search
MOST_NAMES = 8
LARGEST_LISTED_ORDER = 5_000  # variables; past this, an implicit order counts as one constraint

Solve = Callable[[Ints, Request], object]  # solves for these rows alone, or raises InfeasibleError


class ConflictError(InfeasibleError):
    """An infeasible model. Its conflict is searched for when it is first asked for, or printed."""

    def __init__(self, cause: InfeasibleError, search: "ConflictSearch") -> None:
        super().__init__(*cause.parts)
        self._search = search
        self._conflict: list[Any] | None = None
        self._text: str | None = None

    @property
    def conflict(self) -> list[Any]:
        if self._conflict is None:
            self._conflict, self._text = self._search.run(time_limit=None), None
        return self._conflict

    def __str__(self) -> str:
        if self._text is None:
            self._text = super().__str__()
            try:
                if self._conflict is None:
                    self._conflict = self._search.run(PATIENCE)
                self._text = self._search.describe(self._conflict) or self._text
            except MonooptError:
                self._text += " Ask this error for its conflict, to search for them at length."
        return self._text

    def __reduce__(self) -> tuple[Any, ...]:
        return InfeasibleError, (str(self),)  # another process has no use for this one's model


class ConflictSearch:
    """First the fewest of the user's constraints, and then of the factory's between them.

    The variables keep their bounds and their integrality throughout. The rows are those of
    ``program``; a model that has none is tested by ``solve_nonlinear``.
    """

    def __init__(
        self,
        components: Components,
        program: Program | None,
        request: Request,
        solve_nonlinear: Solve | None = None,
    ) -> None:
        self._components = components
        self._program = program
        self._request = replace(request, gap=0.0, verbose=False)
        self._solve_nonlinear = solve_nonlinear

    def run(self, time_limit: float | None) -> list[Any]:
        self._request = replace(self._request, time_limit=time_limit, started=monotonic())
        if self._components.implicit and len(self._components.variables) <= LARGEST_LISTED_ORDER:
            self._list_implicit_order()
        is_built = built_by_factory(self._components)
        users, built = np.flatnonzero(~is_built), np.flatnonzero(is_built)
        if self._is_feasible(np.append(users, built)):  # the objective is to blame
            return []
        users = self._fewest(users, given=built)
        built = self._fewest(built, given=users)
        rows = np.append(users, built)
        conflict = [self._components.constraints[row] for row in rows]
        if self._components.implicit and self._is_feasible(rows, with_implicit_order=False):
            conflict += self._components.implicit
        return conflict

    def _list_implicit_order(self) -> None:
        assert self._program is not None
        count = len(self._components.constraints)
        self._components.expand()
        order = compile_rows(self._components, self._components.constraints[count:])
        self._program = self._program._replace(rows=Rows.stack([self._program.rows, order]))

    def describe(self, conflict: list[Any]) -> str:
        """The error's message, or nothing if there is no more to say."""
        if crossed := self._variables(lambda lower, upper: lower > upper):
            return f"The model is infeasible: no value is allowed to {_names(crossed)}."
        if not conflict:
            return ""
        text = f"The model is infeasible. These constraints cannot all hold: {_names(conflict)}."
        listed = [row for row in conflict if not any(row is i for i in self._components.implicit)]
        involved = {id(variable) for row in listed for variable in identify_variables(row.body)}
        fixed = [v for v in self._variables(np.equal) if id(v) in involved]
        return f"{text} Fixed variables take part: {_names(fixed)}." if fixed else text

    def _variables(self, by_bounds: Callable[[Any, Any], Mask]) -> list[Any]:
        if self._program is None:
            return []
        program = self._program.with_integers(self._program.integer)
        columns = np.flatnonzero(by_bounds(program.lower, program.upper))
        return [self._components.variables[column] for column in columns]

    def _fewest(self, candidates: Ints, given: Ints) -> Ints:
        """Candidates that contradict the ``given`` rows, and would not if any one were left out."""
        if not len(candidates) or not self._is_feasible(given):
            return candidates[:0]
        return self._halve(self._narrowed(candidates, given), given)

    def _halve(self, candidates: Ints, given: Ints) -> Ints:
        """The same, where ``given`` is feasible by itself (Junker's QuickXplain)."""
        if len(candidates) == 1:
            return candidates
        first, second = np.array_split(candidates, 2)
        if not self._is_feasible(np.append(given, first)):
            return self._halve(first, given)
        second = self._halve(second, np.append(given, first))
        if not self._is_feasible(np.append(given, second)):
            return second
        return np.append(self._halve(first, np.append(given, second)), second)

    def _narrowed(self, candidates: Ints, given: Ints) -> Ints:
        """The candidates that a proof for the relaxation uses, which spares most of the search."""
        if self._program is None or self._components.implicit or len(candidates) < 4:
            return candidates
        program = _only(self._program, np.append(candidates, given)).relaxed()
        if (program.rows.lower > program.rows.upper).any():
            return candidates
        backend = backend_for(self._request.solver)
        proof = infeasibility_proof(Scaled(program).program, self._request, backend)
        if proof is None or proof.duals is None:
            return candidates
        used = candidates[abs(proof.duals[: len(candidates)]) > 1e-7 * abs(proof.duals).max()]
        return candidates if self._is_feasible(np.append(used, given)) else used

    def _is_feasible(self, rows: Ints, with_implicit_order: bool = True) -> bool:
        self._request.seconds_left()
        try:
            if self._program is None:
                assert self._solve_nonlinear is not None
                self._solve_nonlinear(rows, self._request)
            elif self._components.implicit and with_implicit_order:
                some = self._program.without_objective()._replace(
                    rows=self._program.rows.take(rows)
                )
                if solve_implicit(self._components, some, self._request) is None:
                    raise self._request.failure("the search for a conflict needs implicit=False")
            else:
                solve_program(_only(self._program, rows), self._request)
        except InfeasibleError:
            return False
        return True


def _only(program: Program, rows: Ints) -> Program:
    """These rows, with no objective, and no variable that is neither in them nor impossible."""
    matrix, lower, upper = program.rows.take(rows)
    program = program.with_integers(program.integer)
    kept = program.lower > program.upper
    kept[matrix.indices] = True
    bounds = program.lower[kept], program.upper[kept]
    cost = np.zeros(kept.sum())
    return Program(
        cost, 0.0, None, Rows(matrix[:, kept], lower, upper), *bounds, program.integer[kept]
    )


def _names(members: Sequence[Any]) -> str:
    names = ", ".join(map(name_of, members[:MOST_NAMES]))
    return (
        names if len(members) <= MOST_NAMES else f"{names} and {len(members) - MOST_NAMES:,} more"
    )
