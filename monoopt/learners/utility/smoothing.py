"""A point near the optimum of some hinges, by Newton's method with their corners rounded off."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from monoopt._utils.arrays import Floats
from monoopt.learners.utility.hinges import Hinges

WIDTHS = 4.0 / 4.0 ** np.arange(7)  # of the rounded part, in margins
MOST_STEPS = 20  # at one width
SAMPLED = 30  # hinges for each unknown, from which the curvature is estimated
NEWCOMERS = 50  # weights that may leave zero in one step
RIDGE = 1e-6
FARTHEST = 100  # that a threshold may fall in one step


def near_optimum(hinges: Hinges, few: int) -> Floats:
    """The corners are sharpened in stages, until only a ``few`` hinges are at theirs."""
    z = np.zeros(len(hinges.costs))
    misses = hinges.misses(z)
    for width in WIDTHS:
        for _ in range(MOST_STEPS):
            step = _newton_step(hinges, z, misses, width)
            change = hinges.misses(z + step) - misses
            length = _step_length(hinges, misses, change, float(hinges.costs @ step), width)
            z, misses = z + length * step, misses + length * change
            if length * abs(change).mean() < width / 200:
                break
        if np.count_nonzero(abs(misses) < width / 2) <= few + 2 * np.count_nonzero(z):
            break
    return z


def _slopes(hinges: Hinges, misses: Floats, width: float) -> Floats:
    return np.asarray(hinges.weights * (misses / width + 0.5).clip(0, 1))


def _newton_step(hinges: Hinges, z: Floats, misses: Floats, width: float) -> Floats:
    """To the least of the quadratic model, among weights that are not negative."""
    gradient = hinges.costs - hinges.total(_slopes(hinges, misses, width))
    longest_fall = np.where(np.arange(len(z)) < hinges.count, z, FARTHEST)
    moving = longest_fall > 0
    moving[np.where(moving, np.inf, gradient).argsort()[:NEWCOMERS]] = True

    rounded = np.flatnonzero(abs(misses) < width / 2)
    stride = len(rounded) // (SAMPLED * moving.sum()) + 1
    sampled = rounded[::stride]
    rows = hinges.rows(sampled).compress(moving, axis=1)
    rows *= np.sqrt(stride * hinges.weights[sampled] / width)[:, None]
    curvature = rows.T @ rows
    curvature += RIDGE * max(curvature.max(), 1) * np.eye(len(curvature))

    root = np.linalg.cholesky(curvature)
    target = root.T @ longest_fall[moving] - solve_triangular(root, gradient[moving], lower=True)
    step = -longest_fall
    step[moving] += nnls(root.T, target, maxiter=50 * len(root))[0]
    return step


def _step_length(
    hinges: Hinges, misses: Floats, change: Floats, cost: float, width: float
) -> float:
    """The first of 1, 1/2, ... half way to which the objective is still falling."""
    for length in 0.5 ** np.arange(20):
        if cost + _slopes(hinges, misses + length / 2 * change, width) @ change <= 0:
            return float(length)
    return 0.0
