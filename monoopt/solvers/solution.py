"""What `solve` returns."""

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyomo.environ as pyo

from monoopt._utils.arrays import Floats
from monoopt.errors import InputError, SolverError
from monoopt.results import Report
from monoopt.solvers.compiler import Listing
from monoopt.solvers.formulation import Formulation
from monoopt.solvers.program import Outcome

if TYPE_CHECKING:
    import pandas as pd

INTEGER_NOTE = "the linear relaxation was fractional, so this is the integer optimum"


class Solution(Report):
    """The optimum of a model, the same in form on every solver.

    It has ``objective`` and ``solver``; ``gap``, the relative gap that tangent cuts left, else 0;
    and ``integer``, true if the relaxation was fractional and the integer optimum was found
    instead. The model's factory adds its answers: ``labels``, ``fitted``, ``probabilities``,
    ``lower`` and ``upper``, or ``weights``.
    """

    def __init__(
        self, listed: Listing, outcome: Outcome, objective: float, solver: str, integer: bool
    ) -> None:
        self.model, self.objective, self.solver = listed.model, objective, solver
        self.gap, self.integer = float(outcome.gap), integer
        self._listed, self._outcome = listed, outcome
        self._answers = Formulation.of(self.model).answers

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._answers:
            raise AttributeError(f"The solution of this model has no {name!r}.")
        answer = vars(self)[name] = self._answers[name](self)
        return answer

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._answers})

    @cached_property
    def edited(self) -> bool:
        """Whether the model differs from what its factory built."""
        return Formulation.of(self.model).is_edited(self._listed)

    def values(self, variables: Any) -> Floats:
        """The values of a family of variables, in the order of its index."""
        return self._outcome.x[self._listed.columns(variables.values())]

    def dual(self, constraint: Any) -> Any:
        """The dual of a constraint, or for a family a dict by index.

        It is the rate at which the objective changes as the constraint's bound rises. Pyomo keeps
        ``a >= b`` between two variables as ``b - a <= 0``, so when minimising its dual is at most
        0. Where ``integer`` is true, the duals are those of the linear relaxation.
        """
        if getattr(constraint, "ctype", None) is not pyo.Constraint:
            raise InputError("dual takes a constraint of the model, or a family of them.")
        if constraint.is_indexed():
            return {index: self.dual(row) for index, row in constraint.items() if row.active}
        if id(constraint) not in self._duals:
            raise InputError(f"{constraint.name} was not part of the model that was solved.")
        return self._duals[id(constraint)]

    @cached_property
    def _duals(self) -> dict[int, float]:
        if self._outcome.duals is None:
            raise SolverError(f"{self.solver} gave no duals for this integer program.")
        duals = self._listed.sign * self._outcome.duals + 0.0
        return dict(zip(map(id, self._listed.constraints), duals.tolist(), strict=False))

    def load(self) -> None:
        """Write the values into the model's variables, where ``pyo.value`` finds them."""
        for variable, value in zip(self._listed.variables, self._outcome.x.tolist(), strict=True):
            if not variable.fixed:
                variable.set_value(value, skip_validation=True)

    def summary(self) -> dict[str, Any]:
        figures = {"objective": self.objective, "solver": self.solver, "gap": self.gap}
        return {**figures, "note": INTEGER_NOTE} if self.integer else figures

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        answers = {}
        with suppress(InputError):  # an edit can leave a model without its factory's answers
            answers = {name: getattr(self, name) for name in self._answers}
        if not answers:
            names = [variable.name for variable in self._listed.variables]
            return pd.DataFrame({"value": self._outcome.x}, index=names)
        tables = [answer for answer in answers.values() if np.ndim(answer) == 2]
        return pd.DataFrame(tables[0] if tables else answers)
