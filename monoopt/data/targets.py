"""What is known of each row besides X: its class or target value, and its weight."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints, Mask
from monoopt.data.declarations import ordered_list
from monoopt.data.vectors import Vector, read_vector
from monoopt.errors import (
    Advice,
    InputError,
    LimitError,
    Parameter,
    Rows,
    did_you_mean,
    first_few,
    plain,
)
from monoopt.limits import MAX_CLASSES
from monoopt.order.layout import dense_ranks


@dataclass(frozen=True, eq=False)
class Classes:
    """The classes from lowest to highest. Inside the package, a class is its place here, from 0."""

    values: Array
    categorical: bool = False  # whether y was a Categorical, so that pandas answers are too

    def __len__(self) -> int:
        return len(self.values)

    @classmethod
    def of(cls, listed: tuple[Any, ...], categorical: bool = False) -> "Classes":
        """Classes with exactly these values, in a plain array if they are all numbers of a type."""
        numeric = set(map(type, listed)) in ({int}, {float}, {bool})
        values = np.array(listed) if numeric else np.fromiter(listed, dtype=object)
        return cls(values, categorical)

    def code(self, label: Any) -> int:
        """The place of a class that the user names."""
        listed = list(self.values)
        try:
            return listed.index(label)
        except (TypeError, ValueError):  # pandas' NA and arrays have no truth value
            raise InputError(
                f"There is no class {plain(label)!r}. {did_you_mean(label, listed)}"
            ) from None


def read_labels(y: Any, classes: Any, weights: Floats) -> tuple[Classes, Ints, Mask]:
    """The classes, each row's class, and the rows of weight 0 whose label is no class at all.

    Unless they are declared, the classes are the labels of the rows that have weight.
    """
    vector = _per_row(y, "y", len(weights))
    categorical = vector.categorical is not None
    if classes is None and categorical and vector.categorical.ordered:
        classes = vector.categorical.categories
    if classes is not None:
        listed = ordered_list(classes, "classes")
        found, codes = Classes.of(listed, categorical), vector.codes(listed)
        stray = codes < 0
        if stray.any():
            unknown = dict.fromkeys(vector.originals()[stray])
            raise InputError(
                Parameter("y"),
                f" holds {first_few(unknown)}, not among the classes {first_few(listed)}.",
            )
    elif vector.kind == "text":
        raise InputError(
            Parameter("y"),
            f" holds text ({first_few(dict.fromkeys(vector.originals()))}), which has no order "
            "of its own. ",
            Advice(
                "class order",
                "Pass classes=[lowest, ..., highest], or make y an ordered Categorical.",
            ),
        )
    else:
        found, codes, stray = _observed_classes(vector.originals(), weights)
    if len(found) > MAX_CLASSES:
        raise LimitError(
            Parameter("y"),
            f" has {len(found):,} classes, and the limit is {MAX_CLASSES:,}. ",
            Advice(
                "continuous target",
                "For a continuous target use isotonic_regression, or cut it into classes first.",
            ),
        )
    return found, codes, stray


def _observed_classes(labels: Array, weights: Floats) -> tuple[Classes, Ints, Mask]:
    if labels.dtype.kind == "f":
        _refuse_rows(np.isinf(labels), "y", "is infinite")
    ranks = dense_ranks(labels)
    weighted = np.bincount(ranks, weights) > 0
    values = np.empty(len(weighted), dtype=labels.dtype)
    values[ranks] = labels
    codes = np.maximum(weighted.cumsum() - 1, 0)[ranks]
    return Classes(values[weighted]), codes, ~weighted[ranks]


def read_numbers(values: Any, name: str, rows: int) -> Floats:
    """One finite number per row."""
    vector = _per_row(values, name, rows)
    if vector.kind != "number":
        examples = sorted(set(vector.originals()), key=lambda value: not isinstance(value, str))
        raise InputError(
            Parameter(name), f" must hold numbers, not {vector.kind} ({first_few(examples, 3)})."
        )
    try:
        numbers = vector.originals().astype(float)
    except OverflowError:
        raise InputError(
            Parameter(name), " holds a number that is too large for a float."
        ) from None
    _refuse_rows(np.isinf(numbers), name, "is infinite")
    return numbers


def read_weights(sample_weight: Any, rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    weights = read_numbers(sample_weight, "sample_weight", rows)
    _refuse_rows(weights < 0, "sample_weight", "is negative")
    if not weights.any():
        raise InputError(
            Parameter("sample_weight"),
            " is zero in every row; at least one weight must be positive.",
        )
    return weights


def _per_row(values: Any, name: str, rows: int) -> Vector:
    vector = read_vector(values, name)
    if len(vector.values) != rows:
        raise InputError(f"X has {rows:,} rows, but {name} has {len(vector.values):,}.")
    _refuse_rows(vector.missing, name, "is missing (NaN)")
    return vector


def _refuse_rows(bad: Mask, name: str, fault: str) -> None:
    if bad.any():
        rows = Rows(bad.nonzero()[0].tolist(), by_position=True)
        raise InputError(Parameter(name), f" {fault} in ", rows, ".")
