"""Rows whose new labels are given."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np

from monoopt._utils.parameters import items_of
from monoopt.data import ClassSample
from monoopt.errors import InfeasibleError, InputError, Rows, plain
from monoopt.reduction import Bounds


def pin_bounds(sample: ClassSample, pinned: Mapping[Any, Any]) -> Bounds:
    """The classes that the pins leave open to each point. Raises if two pins contradict."""
    pins = items_of("pinned", pinned, "rows to their labels")
    rows = np.array([_position(sample, key) for key, _ in pins], dtype=np.int64)
    codes = np.array([sample.classes.code(label) for _, label in pins], dtype=np.int64)
    order, points = sample.order, sample.point[rows]
    lowest, highest = Bounds.unreduced(sample)
    np.maximum.at(lowest, points, codes)
    np.minimum.at(highest, points, codes)
    bounds = Bounds(order.max_below(lowest), order.min_above(highest))
    if (too_low := codes < bounds.lower[points]).any():
        high = too_low.argmax()
        is_dominated = order.first_above(points[[high]])[points] >= 0
        low = (is_dominated & (codes > codes[high])).argmax()
        (high_row, high_label), (low_row, low_label) = pins[high], pins[low]
        raise InfeasibleError(
            "The pins contradict each other: ",
            Rows([high_row]),
            " dominates ",
            Rows([low_row]),
            f", but they are pinned to {plain(high_label)!r} and {plain(low_label)!r}.",
        )
    return bounds


def _position(sample: ClassSample, key: Any) -> int:
    """A row is named as in the result: by its index label if pandas came in, else by position."""
    if sample.index is None:
        if isinstance(key, Integral) and 0 <= int(key) < len(sample.labels):
            return int(key)
        raise InputError(f"pinned names row {key!r}, but rows are 0 to {len(sample.labels) - 1}.")
    position = sample.index.get_loc(key) if key in sample.index else None
    if not isinstance(position, Integral):
        raise InputError(f"pinned names row {key!r}, which is not the index label of one row.")
    return int(position)
