"""The LP (5.18) of one threshold, restricted to the rules that have been found."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt.errors import SolverError


@dataclass(eq=False)
class RestrictedDual:
    """The LP's data, as plain arrays that pickle. Its first two rules have no conditions."""

    signs: Floats
    weights: Floats
    alpha: float
    kappa: float
    # Per further rule, the rows that it covers, and each one's sign times the rule's vote.
    agreements: list[tuple[Ints, Floats]] = field(default_factory=list)

    def model(self) -> Any:
        from monoopt.models.lpboost import add_rule, lpboost_dual

        model = lpboost_dual(
            np.tile([1, -1], (len(self.signs), 1)),
            self.signs,
            alpha=self.alpha,
            kappa=self.kappa,
            sample_weight=self.weights,
        )
        for rows, agreement in self.agreements:
            add_rule(model, rows, agreement)
        return model


class Solver:
    """Solves a `RestrictedDual` again and again as it grows, each time from the last basis.

    The model is compiled once. New rules are added to its arrays, which is several times quicker.
    """

    def __init__(self, dual: RestrictedDual, solver: str) -> None:
        from monoopt.solvers.backends import backend_for, choose_solver
        from monoopt.solvers.compiler import compile_model
        from monoopt.solvers.components import Components
        from monoopt.solvers.request import Request

        self._program = compile_model(Components(dual.model()))  # its variables are q, then beta
        self._request = Request(choose_solver(solver))
        self._backend = backend_for(self._request.solver)

    def solve(self, added: list[tuple[Ints, Floats]]) -> tuple[Floats, float]:
        """The optimal q and beta, with the rules that were ``added`` since the last solve."""
        from monoopt.solvers.program import Rows
        from monoopt.solvers.steps import solve_program

        if added:
            edges = Rows(self._edges(added), np.full(len(added), -np.inf), np.zeros(len(added)))
            self._program = self._program._replace(rows=Rows.stack([self._program.rows, edges]))
        self._outcome = solve_program(self._program, self._request, self._backend)
        return self._outcome.x[:-1], self._outcome.objective

    def rule_weights(self) -> Floats:
        """The duals of the edges, which follow the constraint that normalises q."""
        duals = self._outcome.duals
        if duals is None or np.isnan(duals).any():
            raise SolverError(f"{self._request.solver} gave no duals, and so no weights of rules.")
        return np.maximum(-duals[1:], 0.0)

    def _edges(self, rules: list[tuple[Ints, Floats]]) -> Any:
        """A row for each rule: its edge under q, less beta."""
        from scipy.sparse import csr_array

        beta = len(self._program.cost) - 1
        columns = np.concatenate([np.append(rows, beta) for rows, _ in rules], dtype=np.int32)
        values = np.concatenate([np.append(agreement, -1.0) for _, agreement in rules])
        starts = np.cumsum([0, *(len(rows) + 1 for rows, _ in rules)], dtype=np.int32)
        return csr_array((values, columns, starts), (len(rules), beta + 1))
