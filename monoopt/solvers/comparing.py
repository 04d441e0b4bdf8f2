"""One model on several solvers, side by side."""

from collections.abc import Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

from monoopt.errors import SolverError, TimeLimitError, UnboundedError
from monoopt.solvers.backends import available_solvers
from monoopt.solvers.dispatch import Session

if TYPE_CHECKING:
    import pandas as pd


def compare(
    model: Any,
    solvers: Sequence[str] | None = None,
    *,
    gap: float = 0.0,
    time_limit: float | None = None,
    relax: bool = False,
) -> "pd.DataFrame":
    """Solve a model on each solver, and leave the model as it is.

    Parameters
    ----------
    model : Pyomo model
        Any model that `solve` takes.
    solvers : list of str, optional
        By default, those of `available_solvers`.
    gap, time_limit, relax
        As for `solve`. Each solver has the time limit to itself.

    Returns
    -------
    DataFrame
        A row for each solver, with ``objective``, ``gap`` and ``seconds``. A solver that runs out
        of time shows its best answer. If any does so, or fails, a column ``note`` says why.

    Examples
    --------
    >>> from monoopt.models import monotone_approximation
    >>> compare(monotone_approximation([0, 1, 2], [3, 1, 1])).loc["highs", "objective"].item()
    1.0
    """
    import pandas as pd

    names = available_solvers() if solvers is None else solvers
    names = [names] if isinstance(names, str) else list(names)
    sessions = [Session(model, name, gap=gap, time_limit=time_limit, relax=relax) for name in names]
    table = pd.DataFrame(
        [_figures(session) for session in sessions],
        index=pd.Index(names, name="solver"),
        columns=["objective", "gap", "seconds", "note"],
    )
    return table if any(table["note"]) else table.drop(columns="note")


def _figures(session: Session) -> tuple[float, float, float, str]:
    start, note = perf_counter(), ""
    try:
        solution = session.solve(load=False)
    except UnboundedError:
        raise
    except TimeLimitError as error:
        solution, note = error.solution, "time limit"
    except SolverError as error:
        solution, note = None, str(error)
    seconds = perf_counter() - start
    if solution is None:
        return np.nan, np.nan, seconds, note
    return solution.objective, solution.gap, seconds, note
