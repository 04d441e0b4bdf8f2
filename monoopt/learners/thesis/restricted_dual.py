"""The LP (5.18) of one threshold, restricted to the rules that have been found."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from monoopt._utils.arrays import Floats, Ints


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
    """Solves a `RestrictedDual` again and again as it grows."""

    def __init__(self, dual: RestrictedDual, solver: str) -> None:
        from monoopt.models.lpboost import add_rule
        from monoopt.solvers import Session

        self._model, self._add_rule = dual.model(), add_rule
        self._session = Session(self._model, solver)

    def solve(self, added: list[tuple[Ints, Floats]]) -> tuple[Floats, float]:
        """The optimal q and beta, with the rules that were ``added`` since the last solve."""
        constraints = [self._add_rule(self._model, *rule) for rule in added]
        self._solution = self._session.solve(added=constraints, load=False)
        return self._solution.values(self._model.q), self._solution.objective

    def rule_weights(self) -> Floats:
        return np.asarray(self._solution.weights)
