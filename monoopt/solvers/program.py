"""A model as arrays, which is how the solvers get it, and what they send back."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.errors import InfeasibleError, SolverError, TimeLimitError, UnboundedError


class Rows(NamedTuple):
    """The constraints ``lower <= matrix @ x <= upper``."""

    matrix: csr_array
    lower: Floats
    upper: Floats


class ConvexTerms(NamedTuple):
    """Convex terms ``weight * f(matrix @ x + constant)``, where f is -log or else the square."""

    matrix: csr_array
    constant: Floats
    weight: Floats
    is_log: Mask

    def arguments(self, x: Floats) -> Floats:
        return np.asarray(self.matrix @ x + self.constant)

    def height(self, term: Ints, at: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            logarithm = np.log(at.clip(0))
        return self.weight[term] * np.where(self.is_log[term], -logarithm, at**2)

    def slope(self, term: Ints, at: Floats) -> Floats:
        is_log = self.is_log[term]
        return self.weight[term] * np.where(is_log, -1 / np.where(is_log, at, 1), 2 * at)


class Program(NamedTuple):
    """Minimise ``offset + cost @ x`` plus the curves, within the rows and the bounds."""

    cost: Floats
    offset: float
    convex: ConvexTerms | None
    rows: Rows
    lower: Floats
    upper: Floats
    integer: Mask

    def with_integers(self, integer: Mask) -> "Program":
        """These variables and no others are integers; GLPK wants their bounds whole too."""
        if not integer.any():
            return self._replace(integer=integer)
        lower = np.where(integer, np.ceil(self.lower - 1e-9), self.lower)
        upper = np.where(integer, np.floor(self.upper + 1e-9), self.upper)
        return self._replace(lower=lower, upper=upper, integer=integer)

    def objective(self, x: Floats) -> float:
        total = self.offset + self.cost @ x
        if self.convex is not None:
            arguments = self.convex.arguments(x)
            total += self.convex.height(np.arange(len(arguments)), arguments).sum()
        return float(total)


def spread(values: Floats) -> float:
    """The size of the largest value over that of the smallest, leaving out zeros."""
    sizes = abs(values[values != 0])
    return float(sizes.max() / sizes.min()) if len(sizes) else 1.0


class Tangents(NamedTuple):
    """The arguments ``at`` which each ``term`` has a tangent, sorted by term and then by place."""

    term: Ints
    at: Floats


class Outcome(NamedTuple):
    """An optimum. ``duals`` has the change of the objective per unit of each row's bound."""

    x: Floats
    duals: Floats | None
    gap: float = 0.0
    tangents: Tangents | None = None


@dataclass(frozen=True)
class Request:
    """What the user asked of a solver. The time limit covers every run that it takes."""

    solver: str
    time_limit: float | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    verbose: bool = False
    started: float = field(default_factory=time.monotonic)

    def seconds_left(self) -> float | None:
        """Raises `TimeLimitError` if there are none."""
        if self.time_limit is None:
            return None
        left = self.started + self.time_limit - time.monotonic()
        if left <= 0:
            raise self.failure("time limit")
        return left

    def failure(self, cause: str) -> Exception:
        """The one error for each cause, whatever the solver calls it."""
        if cause == "infeasible":
            return InfeasibleError(
                "The model is infeasible: its constraints contradict each other."
            )
        if cause == "unbounded":
            return UnboundedError("The model is unbounded: its objective has no best value.")
        if cause == "time limit":
            return TimeLimitError(
                f"{self.solver} reached the time limit before proving an optimum."
            )
        return SolverError(f"{self.solver} ended without an optimum: {cause}.")
