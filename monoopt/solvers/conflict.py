"""Why a model is infeasible: an irreducible infeasible subsystem (IIS), or conflict."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any

import numpy as np
from pyomo.core.expr import identify_variables

from monoopt._utils.arrays import Ints, Mask
from monoopt.errors import InfeasibleError, MonooptError, UnboundedError
from monoopt.solvers.backends import backend_for
from monoopt.solvers.compiler import compile_rows
from monoopt.solvers.components import Components
from monoopt.solvers.formulation import built_by_factory
from monoopt.solvers.implicit import ImplicitOrder
from monoopt.solvers.lagrangian.implicit import solve_implicit
from monoopt.solvers.linear import infeasibility_proof
from monoopt.solvers.names import name_of
from monoopt.solvers.program import Program, Rows
from monoopt.solvers.request import Request
from monoopt.solvers.scaling import Scaled
from monoopt.solvers.steps import solve_program

PATIENCE = 3  # seconds that printing the error may spend on the search
MOST_NAMES = 8
LARGEST_LISTED_ORDER = 1_000  # variables; past this, an implicit order is not listed whole
MOST_COMPARED = 300  # variables; past this too, it counts as one constraint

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
        self._blames_logarithm = False  # the constraints can hold, but at no finite objective

    def run(self, time_limit: float | None) -> list[Any]:
        self._request = replace(self._request, time_limit=time_limit, started=monotonic())
        components = self._components
        if components.implicit and len(components.variables) <= LARGEST_LISTED_ORDER:
            self._list_order(components.implicit[0].explicit())
        is_built = built_by_factory(components)
        users, built = np.flatnonzero(~is_built), np.flatnonzero(is_built)
        if self._is_feasible(np.append(users, built)):
            if self._program is None or self._program.convex is None:
                return []
            self._blames_logarithm = True
        users = self._irreducible(users, given=built)
        built = self._irreducible(built, given=users)
        rows = np.append(users, built)
        conflict = [components.constraints[row] for row in rows]
        if components.implicit and self._is_feasible(rows, with_implicit_order=False):
            conflict += self._order_between(rows)
        return conflict

    def _list_order(self, block: Any) -> Ints:
        """Put a block in the place of the one implicit order, and return its rows."""
        assert self._program is not None
        components = self._components
        first = len(components.constraints)
        components.include(block, in_place_of=components.implicit.pop())
        order = compile_rows(components, components.constraints[first:])
        self._program = self._program._replace(rows=Rows.stack([self._program.rows, order]))
        return np.arange(first, len(components.constraints))

    def _order_between(self, rows: Ints) -> list[Any]:
        """The part of a large implicit order that contradicts these rows.

        Values that keep the order among some variables extend to all that share the widest
        bounds. So only the variables in the rows, and those with narrower bounds, take part.
        """
        assert self._program is not None
        order = self._components.implicit[0]
        columns = self._components.columns(order.variables)
        program = self._program.with_integers(self._program.integer)
        lower, upper = program.lower[columns], program.upper[columns]
        involved = np.isin(columns, program.rows.take(rows).matrix.indices)
        involved |= (lower > lower.min()) | (upper < upper.max())
        if involved.sum() > MOST_COMPARED:
            return [order]
        implied = self._list_order(order.between(np.flatnonzero(involved)))
        return [self._components.constraints[row] for row in self._irreducible(implied, rows)]

    def describe(self, conflict: list[Any]) -> str:
        """The error's message, or nothing if there is no more to say."""
        if crossed := self._variables(np.greater):
            return f"The model is infeasible: no value is allowed to {self._names(crossed)}."
        if not conflict:
            return ""
        fault = "force a logarithm of zero" if self._blames_logarithm else "cannot all hold"
        text = f"The model is infeasible. These constraints {fault}: {self._names(conflict)}."
        listed = [row for row in conflict if not isinstance(row, ImplicitOrder)]
        involved = {id(variable) for row in listed for variable in identify_variables(row.body)}
        fixed = [v for v in self._variables(np.equal) if id(v) in involved]
        return f"{text} Fixed variables take part: {self._names(fixed)}." if fixed else text

    def _names(self, members: Sequence[Any]) -> str:
        # The constraints of an implicit order are listed apart from its block, and lack that name.
        block_names = {
            id(block): order.name.removesuffix(order.local_name)
            for block, order in self._components.included
            if order is not None
        }
        names = [block_names.get(id(m.model()), "") + name_of(m) for m in members[:MOST_NAMES]]
        more = len(members) - MOST_NAMES
        return ", ".join(names) + (f" and {more:,} more" if more > 0 else "")

    def _variables(self, by_bounds: Callable[[Any, Any], Mask]) -> list[Any]:
        if self._program is None:
            return []
        program = self._program.with_integers(self._program.integer)
        columns = np.flatnonzero(by_bounds(program.lower, program.upper))
        return [self._components.variables[column] for column in columns]

    def _irreducible(self, candidates: Ints, given: Ints) -> Ints:
        """Candidates that contradict the ``given`` rows, and would not if any one were left out."""
        if not len(candidates) or not self._is_feasible(given):
            return candidates[:0]
        return self._quickxplain(self._in_farkas_proof(candidates, given), given)

    def _quickxplain(self, candidates: Ints, given: Ints) -> Ints:
        """The same, where ``given`` is feasible by itself (Junker's QuickXplain)."""
        if len(candidates) == 1:
            return candidates
        first, second = np.array_split(candidates, 2)
        if not self._is_feasible(np.append(given, first)):
            return self._quickxplain(first, given)
        second = self._quickxplain(second, np.append(given, first))
        if not self._is_feasible(np.append(given, second)):
            return second
        return np.append(self._quickxplain(first, np.append(given, second)), second)

    def _in_farkas_proof(self, candidates: Ints, given: Ints) -> Ints:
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
                some = _with_rows(self._program, rows).without_objective()
                if solve_implicit(self._components, some, self._request) is None:
                    raise self._request.failure("the search for a conflict needs implicit=False")
            elif self._blames_logarithm:
                with suppress(UnboundedError):
                    solve_program(_with_rows(self._program, rows), replace(self._request, gap=0.5))
            else:
                solve_program(_only(self._program, rows), self._request)
        except InfeasibleError:
            return False
        return True


def _with_rows(program: Program, rows: Ints) -> Program:
    return program._replace(rows=program.rows.take(rows))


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
