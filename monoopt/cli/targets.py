"""The target and the weights, checked so that each fault names its lines of the file."""

import warnings
from typing import Any, Literal

import numpy as np
import pandas as pd

from monoopt.errors import InputError, LimitError, listing
from monoopt.files.reading import reversed_classes
from monoopt.limits import MAX_CLASSES

TargetUse = Literal["classes", "ranks", "numbers"]  # ranks are classes with no limit on their count


def checked_target(y: pd.Series) -> pd.Series:
    _refuse_rows(y.isna(), "the target is missing. Fill it in, or delete the row.")
    if y.dtype.kind != "f":
        return y
    _refuse_rows(np.isinf(y), "the target is infinite.")
    return y.astype(np.int64) if (y % 1 == 0).all() and y.abs().max() < 2**53 else y


def checked_weights(column: pd.Series) -> pd.Series:
    if column.dtype.kind not in "biuf":
        raise InputError(f"Column {column.name!r} must hold numbers, to serve as --weights.")
    weights = column.astype(float)
    _refuse_rows(~np.isfinite(weights), "the weight is missing or infinite.")
    _refuse_rows(weights < 0, "the weight is negative.")
    if not weights.any():
        raise InputError(f"Column {column.name!r} is 0 in every row, so no row has any weight.")
    return weights


def quantile_classes(
    y: pd.Series, count: int, weights: pd.Series | None
) -> tuple[pd.Series, list[Any]]:
    """Classes 1..K of nearly equal weight, and the cuts between them."""
    if y.dtype.kind not in "iuf":
        raise InputError(f"--quantiles cuts a target of numbers, which {y.name!r} is not.")
    if count > MAX_CLASSES:
        raise LimitError(f"--quantiles is past the limit of {MAX_CLASSES:,} classes.")
    values, levels = y.to_numpy(), np.arange(1, count) / count
    if weights is None:
        cuts = np.quantile(values, levels, method="lower")  # the classes of pandas.qcut
    else:
        cuts = np.quantile(values, levels, method="inverted_cdf", weights=weights.to_numpy())
    # A cut at the highest value would leave the best class empty, so it moves one value down.
    if (lower := values[values < values.max()]).size == 0:
        raise InputError(f"Column {y.name!r} has one value only, so it cannot be cut into classes.")
    cuts = np.unique(np.minimum(cuts, lower.max()))
    if len(cuts) + 1 < count:
        message = f"Ties in {y.name!r} leave {len(cuts) + 1} classes, not {count}."
        warnings.warn(message, stacklevel=1)
    return pd.Series(cuts.searchsorted(values) + 1, y.index, name=f"{y.name}_class"), cuts.tolist()


def prepared_target(y: pd.Series, use: TargetUse, direction: int) -> pd.Series:
    """The target, rising from worst to best. ``direction`` is the one that the file declares."""
    if direction == 0:
        raise InputError(
            f"The file gives {y.name!r} no preference order. List its values from worst to best "
            "with --classes."
        )
    if use == "classes" and (distinct := y.nunique()) > MAX_CLASSES:
        raise LimitError(
            f"Column {y.name!r} has {distinct:,} distinct values, and the limit is "
            f"{MAX_CLASSES:,} classes. Cut it into classes, as in --quantiles 4."
        )
    if use == "numbers" and y.dtype.kind in "iuf":
        return y.astype(float) * direction
    y = y if direction > 0 else reversed_classes(y)
    return (y.astype("category").cat.codes + 1).rename(y.name) if use == "numbers" else y


def _refuse_rows(bad: pd.Series, fault: str) -> None:
    """Name the lines, if any, in which a column has a fault."""
    if lines := bad.index[bad.to_numpy(dtype=bool)].tolist():
        where = f"{bad.index.name}{'s' * (len(lines) > 1)} {listing(lines)}"
        raise InputError(f"Column {bad.name!r}, {where}: {fault}")
