"""The few points that stand for all the others in a monotone labelling."""

import numpy as np

from monoopt._utils.arrays import Array, Mask
from monoopt.order import Order


def lowest_points(order: Order, labels: Array) -> Mask:
    """The points with no other point below them whose label is as high."""
    candidates = (-labels).argsort(kind="stable")
    return np.asarray(order.first_below(candidates) == np.arange(order.size))


def highest_points(order: Order, labels: Array) -> Mask:
    """The points with no other point above them whose label is as low."""
    candidates = (-labels).argsort(kind="stable")[::-1]
    return np.asarray(order.first_above(candidates) == np.arange(order.size))
