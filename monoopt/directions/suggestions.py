"""Directions from the data: the thesis's first two questions for future research."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.docstrings import shared_parameters
from monoopt.data import ColumnSpec, Directions, read_ranked
from monoopt.data.declarations import read_directions
from monoopt.data.graphs import read_graph
from monoopt.data.vectors import read_vector, split_columns
from monoopt.directions.curves import MOST_SEGMENTS, AdditiveModel
from monoopt.directions.regression import FEWEST_SPARE_ROWS, QuantileTable
from monoopt.errors import InputError, LimitError

if TYPE_CHECKING:
    import pandas as pd

MOST_CELLS = 8_000_000  # rows x ramps; of a larger table, a seeded sample of the rows is read
MOST_ROWS, ROWS_PER_COLUMN = 100_000, 20  # the bounds on that sample
MAX_COLUMNS = 1_000


@shared_parameters
def suggest_directions(
    X: Any,
    y: Any,
    *,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> "pd.DataFrame":
    """Say which columns y clearly rises or falls with, given the other columns.

    An additive model gives each column a curve, and a column gets a direction if its curve clearly
    goes one way and hardly the other. This is evidence of association, not of cause.

    Parameters
    ----------
    X, y
    directions : dict or list, optional
        Needed only for the order of a text column or for special codes, so a dict may leave out
        the other columns. The signs are ignored.
    classes
    sample_weight : array-like, optional
        The weight of each row. Only the ratios count, so large weights are no stronger evidence.

    Returns
    -------
    DataFrame
        A row for each column of X. ``direction`` is 1, -1 or 0. ``shape`` is "rising", "falling",
        "bowl", "hump", "unclear", or "unordered" for categories. ``evidence`` is the clearest rise
        or fall in standard errors, negative for a fall. ``rise`` and ``fall`` are the largest clear
        ones, in standard deviations of y's rank.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(1000, 4))
    >>> found = suggest_directions(X, X[:, 0] - X[:, 1] + X[:, 2] ** 2)
    >>> found["direction"].tolist(), found["shape"].tolist()
    ([1, -1, 0, 0], ['rising', 'falling', 'bowl', 'unclear'])
    """
    import pandas as pd

    if read_graph(X, None) is not None:
        raise InputError("A graph has no columns to suggest directions for.")
    sample = read_ranked(X, y, _completed(directions, X), classes, sample_weight)
    columns = sample.schema.columns
    if len(columns) > MAX_COLUMNS:
        raise LimitError(f"X has {len(columns):,} columns, and the limit is {MAX_COLUMNS:,}.")
    affordable = max(MOST_CELLS // (MOST_SEGMENTS * len(columns)), ROWS_PER_COLUMN * len(columns))
    table = QuantileTable.of(sample, sample.labels, min(affordable, MOST_ROWS))
    if table.spare_rows - len(table.positions) < FEWEST_SPARE_ROWS:
        raise InputError(
            f"There are too few rows ({len(table.y):,}) to tell these columns' effects apart. "
            "Use more rows or fewer columns."
        )
    for line, position in zip(table.quantiles, table.positions, strict=True):
        if columns[position].direction < 0:
            line[:] = 1 - line
    found = [(0, "unordered", np.nan, np.nan, np.nan)] * len(columns)
    if table.positions:
        model = AdditiveModel(table)
        for column, position in enumerate(table.positions):
            effect = model.effect(column)
            found[position] = effect.direction, effect.shape, effect.z, effect.rise, effect.fall
    index = pd.Index(sample.schema.names, name="column", tupleize_cols=False)
    return pd.DataFrame(found, index, ["direction", "shape", "evidence", "rise", "fall"])


def _completed(directions: Directions, X: Any) -> list[ColumnSpec]:
    """A column that is not named gets 1 if its values have an order, and otherwise 0."""
    names, columns = split_columns(X)
    vectors = (read_vector(column, "A column of X") for column in columns)
    natural = [int(getattr(each.categorical, "ordered", each.kind != "text")) for each in vectors]
    given = {} if directions is None else directions
    return read_directions(given, names or list(range(len(columns))), others=natural)
