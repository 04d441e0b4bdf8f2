"""Sill's min-max network (1.3.5): monotone because none of its weights is negative."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from monoopt import limits
from monoopt._utils.arrays import Floats
from monoopt.algorithms.curves import Curve, basis, heights_of, rising_slopes
from monoopt.data import Cells, ClassSample, take_rows
from monoopt.data.evidence import weight_of_a_row

FIRST_SLOPE = 6.0  # the log-odds from the lowest class to the highest, when a fit starts
SHARPNESSES = (1.0, 30.0)  # of the smooth max and min by which a fit goes, first and last


class Network(NamedTuple):
    """The score is the least, over the groups, of the highest plane in the group.

    The log-odds of y >= k are that score less the threshold of class k.
    """

    inputs: tuple[Curve, ...]
    slopes: Floats  # groups x planes x inputs
    offsets: Floats  # groups x planes
    thresholds: Floats

    def at_least(self, cells: list[Cells]) -> Floats:
        """P(y >= k) for each class but the lowest, as rows x thresholds."""
        limits.check_network(len(cells[0].values), self.offsets.size + len(self.inputs))
        planes = self.slopes @ heights_of(self.inputs, cells) + self.offsets[:, :, None]
        return np.asarray(expit(planes.max(axis=1).min(axis=0)[:, None] - self.thresholds))


def learn(
    sample: ClassSample, shape: tuple[int, int], penalty: float, max_iter: int
) -> tuple[Network, int]:
    """A network of groups x planes with a low penalised logistic loss, and its iterations."""
    inputs = basis(sample.fitted_schema)
    limits.check_network(sample.order.size, shape[0] * shape[1] + len(inputs))
    features = heights_of(inputs, take_rows(sample.cells, sample.first_row))
    class_weights = sample.class_weights() / weight_of_a_row(sample.weights)
    # The search magnifies rounding, so the order of the sums must not depend on that of the rows.
    points = np.lexsort(np.vstack([class_weights.T, features]))
    loss = _Loss(features[:, points], class_weights[points], shape, penalty)

    vector, iterations = loss.start(), 0
    bounds = Bounds(np.where(np.arange(len(vector)) < loss.n_slopes, 0, -np.inf))
    for sharpness in SHARPNESSES:
        options = {"maxiter": max_iter - iterations, "ftol": 1e-6}
        found = minimize(loss, vector, (sharpness,), jac=True, bounds=bounds, options=options)
        vector, iterations = found.x, iterations + max(found.nit, 1)

    slopes, offsets, thresholds = loss.unpacked(vector)
    used = np.flatnonzero(slopes.any(axis=(0, 1)))
    network = Network(
        inputs=tuple(inputs[place] for place in used.tolist()),
        slopes=slopes[:, :, used],
        offsets=offsets,
        thresholds=np.sort(thresholds),
    )
    return network, iterations


class _Loss:
    """The logistic loss of every threshold plus a ridge on the slopes, per row, and its gradient.

    Under an exact max and min, a plane that is nowhere active would never learn. So both are
    smoothed, by less as the ``sharpness`` grows.
    """

    def __init__(
        self, features: Floats, class_weights: Floats, shape: tuple[int, int], penalty: float
    ) -> None:
        self.features, self.shape = features, shape
        self.n_planes = shape[0] * shape[1]
        self.n_slopes = self.n_planes * len(features)
        shares = class_weights.T / class_weights.sum()
        self.weights = shares.sum(axis=0)
        self.reached = shares[::-1].cumsum(axis=0)[::-1][1:]  # thresholds x points
        self.ridge = penalty / class_weights.sum()

    def start(self) -> Floats:
        """Planes that are scattered about the linear fit, and that meet at the mean row."""
        n_thresholds = len(self.reached)
        mean_class = self.reached.sum(axis=0) / self.weights / max(n_thresholds, 1)
        linear = FIRST_SLOPE * rising_slopes(self.features, mean_class, self.weights)
        scatter = np.random.default_rng(0).uniform(0.5, 1.5, (self.n_planes, len(linear)))
        slopes = scatter * (linear + 0.1)
        offsets = -slopes @ (self.features @ self.weights)
        shares = self.reached.sum(axis=1).clip(1e-3, 1 - 1e-3)
        return np.concatenate([slopes.ravel(), offsets, np.log((1 - shares) / shares)])

    def unpacked(self, vector: Floats) -> tuple[Floats, Floats, Floats]:
        slopes, offsets, thresholds = np.split(vector, np.cumsum([self.n_slopes, self.n_planes]))
        return slopes.reshape(*self.shape, -1), offsets.reshape(self.shape), thresholds

    def __call__(self, vector: Floats, sharpness: float) -> tuple[float, Floats]:
        slopes, offsets, thresholds = self.unpacked(vector)
        planes = slopes @ self.features + offsets[:, :, None]
        groups, plane_shares = _smooth_max(planes, sharpness, axis=1)
        negated, group_shares = _smooth_max(-groups, sharpness, axis=0)
        scores = -negated
        log_odds = scores - thresholds[:, None]
        loss = (self.weights * np.logaddexp(0, log_odds) - self.reached * log_odds).sum()
        residuals = self.weights * expit(log_odds) - self.reached

        by_plane = plane_shares * (group_shares * residuals.sum(axis=0))[:, None]
        by_slope = by_plane @ self.features.T + self.ridge * slopes
        gradient = [by_slope.ravel(), by_plane.sum(axis=2).ravel(), -residuals.sum(axis=1)]
        return loss + self.ridge * (slopes**2).sum() / 2, np.concatenate(gradient)


def _smooth_max(values: Floats, sharpness: float, axis: int) -> tuple[Floats, Floats]:
    """The log-sum-exp along an axis, and its derivative by each of the values."""
    highest = values.max(axis, keepdims=True)
    powers = np.exp(sharpness * (values - highest))
    total = powers.sum(axis, keepdims=True)
    return (highest + np.log(total) / sharpness).squeeze(axis), powers / total
