"""The start of every model: its rows and classes, under the names that the user has for them."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from numbers import Integral
from typing import Any

import pyomo.environ as pyo

from monoopt._utils.docstrings import shared_parameters
from monoopt.data import Classes, ClassSample, Sample
from monoopt.errors import InputError, first_few, plain
from monoopt.inspection import describe
from monoopt.models.kit.components import LazyExpression, UnknownNameError
from monoopt.solvers.names import RowLabels

_DIRECTIONS = {1: "increasing", -1: "decreasing", 0: "unconstrained"}


class Model(pyo.ConcreteModel):
    """A ``ConcreteModel`` that displays itself in a notebook."""

    def _repr_html_(self) -> str:
        return describe(self)._repr_html_()

    def _repr_latex_(self) -> str:
        return describe(self)._repr_latex_()


def new_model(name: str, sample: Sample) -> Any:
    """Start a model of a sample.

    Parameters
    ----------
    name : str
        The name of the model.
    sample : Sample
        What `read_sample`, `read_values` or `read_classes` returned.

    Returns
    -------
    ConcreteModel
        It has the set ``ROWS`` of positions 0, 1, ..., and ``position``, which gives the position
        of a row from its index label. If the sample has classes, ``number`` gives a class's
        number, 1..K, from its label.
    """
    model = Model(name)
    model.ROWS = of_rows(sample, pyo.RangeSet(0, len(sample.weights) - 1))
    model.position = Positions(row_labels(sample), len(sample.weights))
    if isinstance(sample, ClassSample):
        model.number = Numbers(sample.classes)
    return model


def row_labels(sample: Sample) -> Any:
    """The pandas index that names the rows: the user's own, or a graph's nodes, or else None."""
    if sample.index is not None or sample.nodes is None:
        return sample.index
    import pandas as pd

    return pd.Index(sample.nodes, tupleize_cols=False)


def of_rows(sample: Sample, index: Any, places: tuple[int, ...] = (0,)) -> Any:
    """Mark the places of an index set that hold rows, so that they print by their labels."""
    labels = row_labels(sample)
    if labels is None or not labels.is_unique:
        labels = range(len(sample.weights))
    index.row_labels = RowLabels(labels, places)
    return index


def per_row(model: Any, function: Callable[..., Any], *further: Any, formula: str = "") -> Any:
    """A Pyomo ``Expression`` over a model's rows, whose members are made only when asked for.

    Parameters
    ----------
    model : ConcreteModel
        A model from `new_model`.
    function : callable
        It takes a row's position, and returns its expression. To hand it a component, use
        ``functools.partial``, as for the answers of a `Formulation`.
    *further : sets of integers
        Further indices, which the function takes after the row.
    formula : str, optional
        What member i stands for, in LaTeX.

    Returns
    -------
    Expression
        The family, which the caller puts on the model.
    """
    return LazyExpression(model.ROWS, *further, function=function, formula=formula)


@shared_parameters
def sample_notes(sample: Sample) -> tuple[str, ...]:
    """The data behind a model in a few lines, for the ``notes`` of a `Formulation`.

    Parameters
    ----------
    sample

    Returns
    -------
    tuple of str
        The lines.
    """
    lines = [f"rows: {len(sample.point):,}, of which {sample.order.size:,} are distinct"]
    for direction, word in _DIRECTIONS.items():
        if names := [c.name for c in sample.schema.columns if c.direction == direction]:
            lines.append(f"{word} columns: {first_few(names, 12)}")
    if isinstance(sample, ClassSample):
        lines.append(f"classes 1..{len(sample.classes)}: {first_few(sample.classes.values, 12)}")
    return tuple(lines)


def reduction_note(reduced: bool, total: int, left: int) -> str:
    if not reduced:
        return "reduction: none"
    fixed = f"fixed {total - left:,} of {total:,} variables"
    return f"reduction: {fixed}, and left out their constraints"


class Positions(Mapping[Any, int]):
    """The position of each row by its index label. Without an index, the label is the position."""

    def __init__(self, index: Any, size: int) -> None:
        self._labels = range(size) if index is None else index

    def __getitem__(self, label: Any) -> int:
        labels = self._labels
        # A range would search for a NumPy integer one by one.
        if not isinstance(label, Hashable) or plain(label) not in labels:
            raise UnknownNameError(f"There is no row {plain(label)!r}.")
        position = label if isinstance(labels, range) else labels.get_loc(label)
        if not isinstance(position, Integral):
            raise UnknownNameError(f"{plain(label)!r} is not the index label of a single row.")
        return int(position)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._labels)

    def __len__(self) -> int:
        return len(self._labels)


class Numbers(Mapping[Any, int]):
    """The number of each class, 1..K, by its label."""

    def __init__(self, classes: Classes) -> None:
        self._classes = classes

    def __getitem__(self, label: Any) -> int:
        try:
            return self._classes.code(label) + 1
        except InputError as error:
            raise UnknownNameError(*error.parts) from None

    def __iter__(self) -> Iterator[Any]:
        return map(plain, self._classes.values)

    def __len__(self) -> int:
        return len(self._classes)
