"""The Sugeno integral (section 1.3.2): its capacity is a monotone approximation (3.11) on sets."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pyomo.environ as pyo
from numpy.typing import ArrayLike

from monoopt import limits
from monoopt._utils.arrays import Ints, Mask
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import items_of
from monoopt.data import Axis, Cells, ClassSample, Column, Directions
from monoopt.data.scale import common_scales, on_scales
from monoopt.data.vectors import read_vector
from monoopt.errors import InputError, Parameter, did_you_mean
from monoopt.models import kit
from monoopt.models.kit.rows import of_rows
from monoopt.models.scores import read_criteria
from monoopt.solvers import Solution


@shared_parameters
@kit.without_garbage_collection
def sugeno(
    X: Any,
    y: Any,
    *,
    cuts: Mapping[Any, Sequence[Any]] | None = None,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> pyo.ConcreteModel:
    """The capacity whose Sugeno integral has the least absolute error (1.3.2), for given cuts.

    The integral of a row is at least k just if the capacity is at least k on the set of columns in
    which the row reaches class k. So this is the program (3.11), on the sets that occur.

    Parameters
    ----------
    X, y
    cuts : dict, optional
        For any column with a direction, the value from which it reaches each class but the lowest.
        The other columns are cut at the quantiles at which y reaches those classes.
    directions, classes, sample_weight

    Returns
    -------
    ConcreteModel
        ``model.d[s, k]`` is 1 if the capacity of the columns ``model.members[s]`` is at least k,
        and ``model.label[i]`` is the integral of row i, 1..K. The solution has ``labels``, and
        ``capacity``: the class of each set.

    Examples
    --------
    >>> from monoopt import solve
    >>> marks = {"maths": [1, 1, 9, 9], "art": [1, 9, 1, 9]}
    >>> solve(sugeno(marks, [1, 1, 2, 2], cuts={"maths": [5], "art": [5]})).capacity
    {(): 1, ('art',): 1, ('maths',): 2, ('maths', 'art'): 2}
    """
    sample = read_criteria(X, y, directions, classes, sample_weight)
    numbers = np.arange(2, len(sample.classes) + 1)
    sets, members, set_of = _occurring_sets(sample, _levels(sample, cuts), numbers)
    thresholds = kit.Thresholds.of(sets)

    model = kit.new_model("sugeno", sample)
    model.members = dict(enumerate(members))
    pairs = kit.IndexSet(sets.first_row[thresholds.points], thresholds.thresholds + 1)
    model.OPEN = of_rows(sets, pairs)
    model.d = d = thresholds.variables(model)
    model.label = kit.per_row(
        model, partial(_integral, set_of, d), formula=r"1 + \sum_{k} d_{A_{k}(x_{i}),k}"
    )
    # |y - label| is the number of thresholds k at which d differs from [y >= k].
    reaches = sample.labels[:, None] + 1 >= numbers
    cost = np.zeros((len(members), len(numbers)))
    np.add.at(cost, (set_of, numbers - 2), sample.weights[:, None] * np.where(reaches, -1, 1))
    constant = float(sample.weights @ sample.labels)
    model.loss = pyo.Objective(expr=kit.weighted_sum(cost.ravel(), d.values(), constant))
    thresholds.add_order(model, d)

    return kit.Formulation(
        title="Sugeno integral (section 1.3.2)",
        notes=(*kit.sample_notes(sample), f"sets of columns that occur: {len(members):,}"),
        answers={
            "labels": partial(_labels, sample, set_of, thresholds, d),
            "capacity": partial(_capacity, sample, members, thresholds, d),
        },
        integral=[d],
        whole_vertices=True,
    ).attach(model)


def _levels(sample: ClassSample, cuts: Any) -> Ints:
    """The class, from 0, that each row reaches in each column, as rows x columns."""
    names, levels = sample.schema.names, []
    given = dict(items_of("cuts", {} if cuts is None else cuts, "columns to lists of values"))
    if strangers := [name for name in given if name not in names]:
        advice = did_you_mean(strangers[0], names)
        raise InputError(Parameter("cuts"), f" names no column: {strangers[0]!r}. {advice}")
    shares = np.bincount(sample.labels, sample.weights, len(sample.classes)).cumsum()
    scaled = on_scales(*common_scales(sample), sample.cells)
    for column, cells, heights in zip(sample.schema.columns, sample.cells, scaled, strict=True):
        if column.name in given:
            levels.append(_reached(column, cells, given[column.name], len(shares) - 1).sum(axis=1))
        else:
            axis, codes = Axis.fit(Cells.filled(heights), sample.weights)
            levels.append((shares[:-1] / shares[-1]).searchsorted(axis.value_quantiles)[codes])
    return np.column_stack(levels)


def _reached(column: Column, cells: Cells, values: Any, count: int) -> Mask:
    """Whether each cell reaches each of a column's cuts. An empty or coded cell reaches none."""
    own = column.read(read_vector(values, f"cuts[{column.name!r}]"))
    earlier, later = own.values[:-1], own.values[1:]
    in_order = (later >= earlier if column.direction > 0 else later <= earlier).all()
    known = own.complete and (column.categories is None or (own.values >= 0).all())
    if not (column.direction and len(own.values) == count and known and in_order):
        raise InputError(
            Parameter("cuts"),
            f" of {column.name!r} must be {count} of its values, one for each class but the "
            "lowest, in the order in which y rises. The column needs a direction.",
        )
    passes = np.greater_equal if column.direction > 0 else np.less_equal
    return passes(cells.values[:, None], own.values) & ~cells.missing[:, None]


def _occurring_sets(
    sample: ClassSample, levels: Ints, numbers: Ints
) -> tuple[ClassSample, list[tuple[Any, ...]], Ints]:
    """The sets as a sample, ordered by inclusion; their members; and the set of each row and k."""
    import pandas as pd

    limits.check_cells(levels.size, len(numbers))
    inside = levels[:, None, :] + 1 >= numbers[:, None]  # rows x k x columns
    stacked = np.vstack([inside.reshape(-1, levels.shape[1]), np.zeros(levels.shape[1], bool)])
    packed, set_of = np.unique(np.packbits(stacked, axis=1), axis=0, return_inverse=True)
    table = np.unpackbits(packed, axis=1, count=levels.shape[1])
    members = [tuple(compress(sample.schema.names, line)) for line in table]
    frame = pd.DataFrame(table, index=["{" + ", ".join(map(str, each)) + "}" for each in members])
    sets = kit.read_classes(frame, np.ones(len(table), int), classes=range(1, len(numbers) + 2))
    return sets, members, set_of[:-1].reshape(inside.shape[:2])


def _integral(set_of: Ints, d: Any, i: int) -> Any:
    return 1 + sum(d[s, k] for k, s in enumerate(set_of[i].tolist(), start=2))


def _labels(
    sample: ClassSample, set_of: Ints, thresholds: kit.Thresholds, d: Any, solution: Solution
) -> Any:
    capacity = thresholds.labels(d, solution).to_numpy()
    reached = capacity[set_of] >= np.arange(2, len(sample.classes) + 1)
    return sample.answer_labels(reached.sum(axis=1), "label")


def _capacity(
    sample: ClassSample, members: list[Any], thresholds: kit.Thresholds, d: Any, solution: Solution
) -> dict[Any, Any]:
    labels = sample.classes.values[thresholds.labels(d, solution).to_numpy() - 1]
    return dict(zip(members, labels.tolist(), strict=True))
