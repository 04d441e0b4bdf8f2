"""A whole problem's input, read once: the order on its points, and the way back to its rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np

from monoopt import limits
from monoopt._utils.arrays import Array, Floats, Ints, Mask
from monoopt._utils.docstrings import shared_parameters
from monoopt.data.axis import Axis, Coded
from monoopt.data.cells import Cells, take_rows
from monoopt.data.columns import Column, Schema
from monoopt.data.declarations import Directions
from monoopt.data.encoder import Ranks, dominance_of
from monoopt.data.graphs import read_graph
from monoopt.data.targets import Classes, read_labels, read_numbers, read_weights
from monoopt.data.vectors import is_pandas
from monoopt.errors import InputError, LimitError, Parameter
from monoopt.order import GraphOrder, Order

LARGEST_TARGET = 1e290  # sums of targets must not overflow
AXIS_STEPS = 64  # a fitted model keeps a column's values at so many even steps of the weight


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows with weights. Equal rows share a point of ``order``, which is built when first used."""

    schema: Schema  # has no columns if X was a graph
    cells: list[Cells]
    graph: tuple[GraphOrder, Ints] | None
    weights: Floats
    index: Any  # the pandas index to answer on, or None
    nodes: list[Any] | None = field(default=None, kw_only=True)  # if X was a NetworkX graph
    target: Any = field(default=None, kw_only=True)  # the name of y, if it has one

    @cached_property
    def _merged(self) -> tuple[Order, Ints]:
        return self.graph or dominance_of(self.ranks())

    def ranks(self) -> list[Ranks]:
        """The ranks of each column. They are not kept, since they take as much room as X."""
        if "coded" not in vars(self):
            return list(map(Ranks.of_cells, self.cells, self.schema.directions))
        return [  # the columns have been sorted already
            Ranks.of_codes(cells, codes, len(axis.values), column.direction)
            for column, cells, (axis, codes) in zip(
                self.schema.columns, self.cells, self.coded, strict=True
            )
        ]

    @cached_property
    def coded(self) -> list[Coded]:
        """Each column's axis, and each row's code on it."""
        return [
            Axis.fit(cells, self.weights, len(column.special))
            for column, cells in zip(self.schema.columns, self.cells, strict=True)
        ]

    @cached_property
    def fitted_schema(self) -> Schema:
        """The schema for a model of these rows to keep: each column has its thinned axis."""
        columns = (
            replace(column, axis=axis if column.categories else axis.thinned(AXIS_STEPS))
            for column, (axis, _) in zip(self.schema.columns, self.coded, strict=True)
        )
        return replace(self.schema, columns=tuple(columns))

    def take(self, rows: Array) -> Self:
        """Some rows of a table, by position or by mask, without their index."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        per_row: dict[str, Any] = {
            name: value[rows] for name, value in values.items() if isinstance(value, np.ndarray)
        }
        return replace(self, cells=take_rows(self.cells, rows), index=None, **per_row)

    def weighted_rows(self) -> Self:
        """The rows of a table that have weight, without the categories that only others hold."""
        kept = self.weights > 0
        if kept.all():
            return self
        described = zip(self.schema.columns, self.cells, strict=True)
        columns, cells = zip(*(_forgetting(*pair, ~kept) for pair in described), strict=True)
        schema = replace(self.schema, columns=columns)
        return replace(self, schema=schema, cells=list(cells)).take(kept)

    @property
    def order(self) -> Order:
        return self._merged[0]

    @property
    def point(self) -> Ints:
        """The point of each row."""
        return self._merged[1]

    @cached_property
    def first_row(self) -> Ints:
        """The first row of each point, which gives the point its name in what users read."""
        first = np.full(self.order.size, len(self.point))
        np.minimum.at(first, self.point, np.arange(len(self.point)))
        return first

    def per_point(self, values: Array) -> Floats:
        """The sum, at each point, of a value given per row."""
        return np.asarray(np.bincount(self.point, values, self.order.size), dtype=float)

    @cached_property
    def weighted(self) -> Mask:
        """The points that have any weight. The others influence nothing."""
        return self.per_point(self.weights) > 0

    def answer(self, values: Any, name: str) -> Any:
        """A value per row, as a Series if pandas came in."""
        if self.index is None:
            return values
        import pandas as pd

        return pd.Series(values, index=self.index, name=name, copy=False)


@dataclass(frozen=True, eq=False)
class ValueSample(Sample):
    """Rows with numeric targets."""

    targets: Floats

    def anchored(self, weights: Floats) -> tuple[Floats, Floats]:
        """Each point's lowest target, and the weighted sum of what its targets exceed that by.

        Unlike a plain sum, this loses no digits to an offset that all the targets share.
        """
        counts = weights > 0
        anchor = np.full(self.order.size, self.targets[counts].max())
        np.minimum.at(anchor, self.point[counts], self.targets[counts])
        return anchor, self.per_point(weights * (self.targets - anchor[self.point]))


@dataclass(frozen=True, eq=False)
class ClassSample(Sample):
    """Rows with ordered classes; ``labels`` are places in ``classes``, from 0."""

    classes: Classes
    labels: Ints
    stray: Mask  # rows of weight 0 whose own label is no class; `labels` has a neighbour of it

    def class_weights(self) -> Floats:
        """The weight of each class at each point, as points x classes."""
        shape = self.order.size, len(self.classes)
        limits.check_cells(*shape)
        cell = self.point * shape[1] + self.labels
        return np.bincount(cell, self.weights, shape[0] * shape[1]).astype(float).reshape(shape)

    def answer_labels(self, codes: Ints, name: str) -> Any:
        """A class per row, in the user's label values."""
        if self.index is not None and self.classes.categorical:
            import pandas as pd

            return self.answer(pd.Categorical.from_codes(codes, self.classes.values, True), name)
        return self.answer(self.classes.values[codes], name)

    def answer_by_class(self, table: Floats) -> Any:
        """A table of rows x classes, as a DataFrame if pandas came in."""
        if self.index is None:
            return table
        import pandas as pd

        return pd.DataFrame(table, index=self.index, columns=self.classes.values, copy=False)


def class_shares(at_least: Floats) -> Floats:
    """P(y = k) for every class, from P(y >= k) for all but the lowest, by (3.6)."""
    shares = np.ones((len(at_least), at_least.shape[1] + 1))
    shares[:, 1:] = at_least
    shares[:, :-1] -= at_least
    return shares


@shared_parameters
def read_sample(X: Any, directions: Directions = None, sample_weight: Any = None) -> Sample:
    """Read a table, or a graph, that has no y.

    Parameters
    ----------
    X, directions, sample_weight

    Returns
    -------
    Sample
        The rows' ``weights`` and their ``order``. Its ``answer`` puts an array on the user's index.
    """
    return _read(X, None, directions, sample_weight)[0]


@shared_parameters
def read_values(
    X: Any, y: Any, directions: Directions = None, sample_weight: Any = None
) -> ValueSample:
    """Read the input of a regression.

    Parameters
    ----------
    X, y, directions, sample_weight

    Returns
    -------
    ValueSample
        A sample as from `read_sample`, with the ``targets``.
    """
    sample, y = _read(X, y, directions, sample_weight)
    targets = read_numbers(y, "y", len(sample.weights))
    if max(targets.max(), -targets.min()) > LARGEST_TARGET:
        raise LimitError(
            Parameter("y"), f" holds a number beyond {LARGEST_TARGET:g}, the limit. Rescale it."
        )
    return ValueSample(**vars(sample), targets=targets)


@shared_parameters
def read_classes(
    X: Any, y: Any, directions: Directions = None, classes: Any = None, sample_weight: Any = None
) -> ClassSample:
    """Read the input of a problem with ordered classes.

    Parameters
    ----------
    X, y, directions, classes, sample_weight

    Returns
    -------
    ClassSample
        A sample as from `read_sample`, with the ``classes``, and the ``labels`` counted from 0.
    """
    sample, y = _read(X, y, directions, sample_weight)
    found, labels, stray = read_labels(y, classes, sample.weights)
    return ClassSample(**vars(sample), classes=found, labels=labels, stray=stray)


def read_ranked(
    X: Any, y: Any, directions: Directions, classes: Any, sample_weight: Any
) -> ClassSample:
    """Read input in which every distinct number in y is a class, however many there are."""
    try:
        return read_classes(X, y, directions, classes, sample_weight)
    except LimitError:
        if classes is not None:
            raise
    numeric = dict(vars(read_values(X, y, directions, sample_weight)))
    values, labels = np.unique(numeric.pop("targets"), return_inverse=True)
    stray = np.zeros(len(labels), dtype=bool)
    return ClassSample(**numeric, classes=Classes(values), labels=labels, stray=stray)


def _forgetting(column: Column, cells: Cells, rows: Mask) -> tuple[Column, Cells]:
    """A column without the unordered categories that only these rows hold."""
    if not cells.complete:  # what stands in a missing cell may have come from one of them
        others = cells.values[~rows & ~cells.missing]
        blank = others[:1] if len(others) else np.zeros(1, cells.values.dtype)
        cells = cells._replace(values=np.where(cells.missing, blank, cells.values))
    if column.direction or not column.categories:
        return column, cells
    kept = np.ones(len(column.categories), dtype=bool)
    kept[cells.values[rows & ~cells.missing]] = False
    kept[cells.values[~rows & ~cells.missing]] = True
    categories = tuple(compress(column.categories, kept))
    places = (kept.cumsum() - 1)[cells.values]
    return replace(column, categories=categories), cells._replace(values=places)


def _read(X: Any, y: Any, directions: Directions, sample_weight: Any) -> tuple[Sample, Any]:
    """The sample, and y in the order of its rows."""
    graph = read_graph(X, directions)
    if graph is None:
        schema, cells = Schema.infer(X, directions)
        weights = read_weights(sample_weight, len(cells[0].values))
        columns = {f"X[{name!r}]": X[name] for name in X} if isinstance(X, Mapping) else {"X": X}
        index = _shared_index(**columns, y=y, sample_weight=sample_weight)
        return Sample(schema, cells, None, weights, index, target=getattr(y, "name", None)), y
    y = graph.in_row_order(y, "y")
    sample_weight = graph.in_row_order(sample_weight, "sample_weight")
    weights = read_weights(sample_weight, len(graph.nodes))
    index = _shared_index(y=y, sample_weight=sample_weight)
    merged = GraphOrder.of_edges(len(graph.nodes), graph.edges)
    nodes = graph.nodes if graph.named else None
    return Sample(Schema((), named=False), [], merged, weights, index, nodes=nodes), y


def _shared_index(**arguments: Any) -> Any:
    """The first pandas index. Rows pair up by position, so a shuffled copy of it is a mistake."""
    indexes = {name: value.index for name, value in arguments.items() if is_pandas(value)}
    if not indexes:
        return None
    (first_name, first), *others = indexes.items()
    for name, index in others:
        if len(index) == len(first) and not index.equals(first) and set(index) == set(first):
            raise InputError(
                f"{first_name} and {name} have the same index in different orders. Pass "
                f"{name}.loc[{first_name}.index] to pair rows by index, or {name}.to_numpy() to "
                "pair them by position."
            )
    return first
