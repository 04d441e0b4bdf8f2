"""The cheapest monotone relabelling."""

from typing import Any

from numpy.typing import ArrayLike

from monoopt.algorithms.labelling import optimal_labels
from monoopt.algorithms.upper_sets import choose_route
from monoopt.data import Directions, read_classes
from monoopt.losses import Loss, loss_matrix, savings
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
) -> Relabelling:
    """Find the cheapest labels under which a better row never has a worse class (3.9).

    ``loss`` is "absolute", "squared", "zero_one", `linear_loss` or a matrix ``loss[true, new]``.
    ``solver`` is "auto" or "mincut" (the same), "networkx", "highs", "glpk" or "cbc"; all give
    the same answer.

    >>> result = relabel([0, 1, 2], [2, 1, 3])
    >>> result
    Relabelling(rows=3, changed=1, ambiguous=2, objective=1, solver='mincut')
    >>> result.least.tolist(), result.greatest.tolist()
    ([1, 1, 3], [2, 2, 3])
    """
    route = choose_route(solver)
    sample = read_classes(X, y, directions, classes, sample_weight)
    matrix = loss_matrix(loss, len(sample.classes))
    extremes = optimal_labels(sample, savings(loss, len(matrix)), route)
    least, greatest = (labels[sample.point] for labels in extremes)
    return Relabelling(
        objective=float((sample.weights * matrix[sample.labels, least]).sum()),
        solver=route,
        labels=sample.answer_labels(least, "label"),
        least=sample.answer_labels(least, "least"),
        greatest=sample.answer_labels(greatest, "greatest"),
        ambiguous=sample.answer(least != greatest, "ambiguous"),
        changed=sample.answer((least != sample.labels) | sample.stray, "changed"),
    )
