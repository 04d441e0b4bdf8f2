"""The cheapest monotone relabelling."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from monoopt.algorithms.labelling import optimal_labels
from monoopt.algorithms.upper_sets import MINCUT, choose_route
from monoopt.data import Directions, read_classes
from monoopt.directions import warn_if_contradicted
from monoopt.errors import InputError, Parameter
from monoopt.functions.side_constraints import Quotas, pin_bounds
from monoopt.losses import Loss, read_loss
from monoopt.reduction import Bounds
from monoopt.results import Relabelling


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
) -> Relabelling:
    """Find the cheapest labels under which a better row never has a worse class (3.9).

    ``loss`` is "absolute", "squared", "zero_one", `linear_loss` or a matrix ``loss[true, new]``.
    ``solver`` is "auto" or "mincut" (the same), "networkx", "highs", "glpk" or "cbc"; all give
    the same answer.

    ``pinned`` maps rows to the labels that they must get; a row is named by its index label if
    pandas came in, else by its position. ``max_changes`` limits the number of changed rows, and
    ``class_sizes`` maps a class to its size or to (least, most), with None for no limit; both
    count a row by its weight. These two may need an integer program on HiGHS, GLPK or CBC, and
    then ``least`` and ``greatest`` are optima with the lowest and the highest total of labels.
    Raises `InfeasibleError` if they cannot all be met.

    >>> result = relabel([0, 1, 2], [2, 1, 3])
    >>> result
    Relabelling(rows=3, changed=1, ambiguous=2, objective=1, solver='mincut')
    >>> result.least.tolist(), result.greatest.tolist()
    ([1, 1, 3], [2, 2, 3])
    """
    route = choose_route(solver)
    sample = read_classes(X, y, directions, classes, sample_weight)
    costs = read_loss(loss, sample.classes.values)
    allowed = None if pinned is None else pin_bounds(sample, pinned)
    quotas = Quotas(sample, max_changes, class_sizes)
    if quotas and solver.lower() in (MINCUT, "networkx"):
        limit = Parameter("class_sizes" if max_changes is None else "max_changes")
        remedy = Parameter("solver", "auto")
        raise InputError(limit, " is beyond a cut; use ", remedy, " or an LP solver.")
    warn_if_contradicted(sample, sample.labels)
    extremes = optimal_labels(sample, costs, route, allowed)
    if quotas and not all(map(quotas.allow, extremes)):
        extremes, route = quotas.optima(costs, allowed or Bounds.unreduced(sample), solver)
    least, greatest = (labels[sample.point] for labels in extremes)
    return Relabelling(
        objective=float((sample.weights * costs.matrix[sample.labels, least]).sum()),
        solver=route,
        labels=sample.answer_labels(least, "label"),
        least=sample.answer_labels(least, "least"),
        greatest=sample.answer_labels(greatest, "greatest"),
        ambiguous=sample.answer(least != greatest, "ambiguous"),
        changed=sample.answer((least != sample.labels) | sample.stray, "changed"),
        _sample=sample,
    )
