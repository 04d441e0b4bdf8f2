"""What is asked of a solve, and the errors for not getting it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from monoopt._utils.parameters import check_stopping
from monoopt.errors import (
    InfeasibleError,
    InputError,
    Parameter,
    SolverError,
    TimeLimitError,
    UnboundedError,
)


@dataclass(frozen=True)
class Request:
    """The time limit runs from ``started``, and covers every run of the solver."""

    solver: str
    time_limit: float | None = None
    gap: float = 0.0
    options: Mapping[str, Any] = field(default_factory=dict)
    verbose: bool = False
    careful: bool = False  # a second attempt, for which the solver should put accuracy first
    started: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        check_stopping(self.gap, self.time_limit)
        if not isinstance(self.options, Mapping):
            kind = type(self.options).__name__
            raise InputError(Parameter("options"), f" must map names to values, not be {kind}.")

    def seconds_left(self) -> float | None:
        """Raises `TimeLimitError` if there are none."""
        if self.time_limit is None:
            return None
        left = self.started + self.time_limit - time.monotonic()
        if left <= 0:
            raise self.out_of_time()
        return left

    def with_care(self) -> "Request":
        return replace(self, careful=True)

    def log(self, message: object) -> None:
        if self.verbose:
            print(f"monoopt: {message}", flush=True)

    def out_of_time(self) -> TimeLimitError:
        return TimeLimitError(f"{self.solver} reached the time limit before it found an answer.")

    def failure(self, cause: str) -> SolverError:
        return SolverError(f"{self.solver} ended without an optimum: {cause}.")


def infeasible() -> InfeasibleError:
    return InfeasibleError("The model is infeasible: its constraints contradict each other.")


def unbounded() -> UnboundedError:
    return UnboundedError("The model is unbounded: its objective has no best value.")


def time_limit_error(best: Any) -> TimeLimitError:
    """The error for an answer that was not proved good enough in time."""
    error = TimeLimitError(
        f"{best.solver} reached the time limit before proving an optimum. The best answer has the "
        f"objective {best.objective:g} and a gap of {best.gap:.3g}; it is this error's solution."
    )
    error.solution = best
    return error
