"""The target, in the form that a command needs."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from monoopt._utils.arrays import Floats
from monoopt.data.targets import read_numbers
from monoopt.errors import InputError, LimitError
from monoopt.files.reading import reversed_classes
from monoopt.limits import MAX_CLASSES


def quantile_classes(
    y: pd.Series, count: int, weights: Floats | None
) -> tuple[pd.Series, list[Any]]:
    """Classes 1..K of nearly equal weight, and the cuts between them."""
    if y.dtype.kind not in "iuf":
        raise InputError(f"--quantiles cuts a target of numbers, which {y.name!r} is not.")
    if count > MAX_CLASSES:
        raise LimitError(f"--quantiles is past the limit of {MAX_CLASSES:,} classes.")
    read_numbers(y, "y", len(y))  # refuses one that is missing or infinite
    values, levels = y.to_numpy(), np.arange(1, count) / count
    if weights is None:
        cuts = np.quantile(values, levels, method="lower")  # the classes of pandas.qcut
    else:
        cuts = np.quantile(values, levels, method="inverted_cdf", weights=weights)
    # A cut at the highest value would leave the last class empty, so it moves one value down.
    if (lower := values[values < values.max()]).size == 0:
        raise InputError(f"Column {y.name!r} has one value only, so it cannot be cut into classes.")
    cuts = np.unique(np.minimum(cuts, lower.max()))
    if len(cuts) + 1 < count:
        message = f"Ties in {y.name!r} leave {len(cuts) + 1} classes, not {count}."
        warnings.warn(message, stacklevel=1)
    return pd.Series(cuts.searchsorted(values) + 1, y.index, name=f"{y.name}_class"), cuts.tolist()


def whole_if_possible(y: pd.Series) -> pd.Series:
    """A file's 1.0 and 2.0 are the classes 1 and 2."""
    whole = y.dtype.kind == "f" and (y.abs() < 2**53).all() and (y % 1 == 0).all()
    return y.astype(np.int64) if whole else y


def rising_target(y: pd.Series, direction: int, as_numbers: bool) -> pd.Series:
    """The target, turned round if the file declares that it falls with its ``direction``."""
    if direction == 0:
        raise InputError(f"The file gives {y.name!r} no order. List its values with --classes.")
    if as_numbers and y.dtype.kind in "iuf":
        return y.astype(float) * direction
    y = y if direction > 0 else reversed_classes(y)
    if as_numbers:
        return (y.astype("category").cat.codes + 1).where(y.notna()).rename(y.name)
    return y
