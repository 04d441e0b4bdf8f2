"""The cheapest monotone relabelling."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import check_stopping
from monoopt.algorithms.labelling import optimal_labels
from monoopt.algorithms.upper_sets import MINCUT, choose_route
from monoopt.data import ClassSample, Directions, read_classes
from monoopt.directions import warn_if_contradicted
from monoopt.errors import InputError, Parameter, TimeLimitError
from monoopt.functions.certificate import certificate_table
from monoopt.functions.pins import pin_bounds
from monoopt.functions.quotas import read_quotas
from monoopt.losses import Loss, read_loss
from monoopt.results import Relabelling

if TYPE_CHECKING:
    from monoopt.functions.quota_search import QuotaSearch

SMALL_TABLE = 1_000  # distinct rows x thresholds, up to which ties under quotas are settled at once


@shared_parameters
def relabel(
    X: Any,
    y: Any,
    *,
    loss: Loss = "absolute",
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    solver: str = "auto",
    pinned: Mapping[Any, Any] | None = None,
    max_changes: float | None = None,
    class_sizes: Mapping[Any, Any] | None = None,
    gap: float = 0.0,
    time_limit: float | None = None,
    verbose: bool = False,
) -> Relabelling:
    """Find the cheapest labels under which no row is below a row that it dominates (3.9).

    Parameters
    ----------
    X, y
    loss : str, LinearLoss or matrix, default "absolute"
        "absolute", "squared", "zero_one", `linear_loss`, or a matrix ``loss[true, new]``.
    directions, classes, sample_weight
    solver : str, default "auto"
        "auto" or "mincut" (the same), "networkx", "highs", "glpk" or "cbc". All give the same
        answer. With ``max_changes`` or ``class_sizes``, it names the solver for the rows that the
        minimum cut leaves in doubt.
    pinned : dict, optional
        The labels that some rows must get. A row is named by its index label if pandas came in,
        and else by its position.
    max_changes : float, optional
        The most rows that may change. A row counts with its weight.
    class_sizes : dict, optional
        For some classes, their size or a range ``(least, most)``, with None for no limit. A row
        counts with its weight.
    gap : float, default 0
        With ``max_changes`` or ``class_sizes``, stop once the loss is proved to be within this
        share of the optimum.
    time_limit : float, optional
        Seconds after which a search under ``max_changes`` or ``class_sizes`` ends.
    verbose : bool, default False
        Show such a search's progress even away from a terminal, and the solver's log.

    Returns
    -------
    Relabelling
        The new ``labels``, which of them ``changed``, and the ``least`` and ``greatest`` optimum.

    Raises
    ------
    InfeasibleError
        It names the pins or the limits that clash.
    TimeLimitError
        Its ``solution`` is the best relabelling that was found, or None.

    Examples
    --------
    >>> result = relabel([0, 1, 2], [2, 1, 3])
    >>> result
    Relabelling(rows=3, changed=1, ambiguous=2, objective=1, solver='mincut')
    >>> result.least.tolist(), result.greatest.tolist()
    ([1, 1, 3], [2, 2, 3])
    """
    started, route = monotonic(), choose_route(solver)
    check_stopping(gap, time_limit)
    sample = read_classes(X, y, directions, classes, sample_weight)
    costs = read_loss(loss, sample.classes.values)
    pins = None if pinned is None else pin_bounds(sample, pinned)
    quotas = read_quotas(sample, max_changes, class_sizes)
    if quotas and solver.lower() in (MINCUT, "networkx"):
        limit = Parameter("class_sizes" if max_changes is None else "max_changes")
        remedy = Parameter("solver", "auto")
        raise InputError(limit, " is beyond a cut; use ", remedy, " or an LP solver.")
    warn_if_contradicted(sample, sample.labels)

    route = MINCUT if quotas else route
    extremes = optimal_labels(sample, costs, route, pins)
    if all(quota.holds(sample, end) for quota in quotas for end in extremes):
        return _result(sample, costs.matrix, extremes.lower, extremes, route)

    from monoopt.functions.quota_search import QuotaSearch  # loads Pyomo and the solvers
    from monoopt.solvers import choose_solver
    from monoopt.solvers.request import Request

    request = Request(choose_solver(solver), time_limit, gap, verbose=verbose, started=started)
    return _within_quotas(QuotaSearch(sample, costs, pins, quotas, request))


def _within_quotas(search: "QuotaSearch") -> Relabelling:
    from monoopt.solvers.request import time_limit_error

    sample = search.sample
    classes, outcome = search.optimum()
    extremes: Any = partial(search.extremes, classes)
    if sample.order.size * (len(sample.classes) - 1) <= SMALL_TABLE and not outcome.timed_out:
        with suppress(TimeLimitError):  # they can still be asked for
            extremes = extremes()
            classes = extremes.lower
    bound = outcome.bound if outcome.gap else np.inf
    result = _result(sample, search.loss.matrix, classes, extremes, search.request.solver, bound)
    if outcome.timed_out:
        raise time_limit_error(result)
    return result


def _result(
    sample: ClassSample,
    loss: Floats,
    classes: Ints,
    extremes: Any,
    route: str,
    bound: float = np.inf,
) -> Relabelling:
    """The answer in the user's terms, from a class per point."""
    labels = classes[sample.point]
    objective = float((sample.weights * loss[sample.labels, labels]).sum())
    return Relabelling(
        objective=objective,
        solver=route,
        labels=sample.answer_labels(labels, "label"),
        changed=sample.answer((labels != sample.labels) | sample.stray, "changed"),
        bound=min(max(bound, 0.0), objective),
        _sample=sample,
        _extremes=extremes,
        _certify=partial(certificate_table, sample, loss, objective),
    )
