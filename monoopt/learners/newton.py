"""A penalised logistic model of "class k or better" for every k, fitted by Newton's method.

A part's scope is k if it moves only that score, and 0 if it moves all. Arrays by scope have a line
per score, and in line 0 their sum.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtrs
from scipy.optimize import nnls

from monoopt._utils.arrays import Array, Floats, Ints, Mask
from monoopt._utils.compiled import kernel
from monoopt.learners.thinning import thinned

ONE = 65_535  # a part's values, from 0 to 1, are held as 16-bit fractions
HESSIAN_POINTS = 2_048
PRIOR = 0.001  # rows added to each class, which keep the intercept of an absent one finite
SUFFICIENT = 0.1  # the share of its promise that a step must deliver
HALVINGS = 30
LARGEST_SCORE = 200


class Parts(NamedTuple):
    """The terms of the model. A weight w is charged ``penalty * cost * w + ridge * w ** 2``."""

    values: Array  # parts x points
    scopes: Ints
    signs: Floats
    costs: Floats
    ridges: Floats


class Logistic:
    """The first parts are the intercepts, which are free; other weights are never negative."""

    def __init__(self, counts: Floats) -> None:
        """Start from the class shares of ``counts``, which are classes x points."""
        self.counts = counts + PRIOR / counts.shape[1]
        at_least = self.counts[::-1].cumsum(axis=0)[::-1]
        self.totals, self.reached = at_least[0].copy(), at_least[1:].copy()
        self.intercepts = count = len(self.reached)
        always = np.full(self.reached.shape, ONE, dtype=np.uint16)
        self.parts = Parts(always, np.arange(1, count + 1), np.ones(count), *np.zeros((2, count)))
        self.penalty = 1.0
        self.weights = np.log(self.reached.sum(axis=1) / self.counts.sum(axis=1).cumsum()[:-1])
        self.scores = self._scores_of(self.weights)
        self.residuals, self.curvatures = np.empty((2, *counts.shape))
        self._settle(*self._loss(self.scores))

    def add(self, parts: Parts) -> None:
        """Bring in parts at weight 0."""
        self.parts = Parts(*map(np.concatenate, zip(self.parts, parts, strict=True)))
        self.weights = np.concatenate([self.weights, np.zeros(len(parts.scopes))])

    def prune(self) -> Mask:
        """Drop the parts of weight 0. Returns which were kept, of all but the intercepts."""
        kept = self.weights > 0
        kept[: self.intercepts] = True
        if not kept.all():
            self.parts = Parts(*(field[kept] for field in self.parts))
            self.weights = self.weights[kept]
        return kept[self.intercepts :]

    def noise(self) -> float:
        """The root mean square distance of the rows' classes from their expected ones."""
        classes = np.arange(len(self.counts))
        expected = (classes @ self.counts - self.residuals[0]) / self.totals
        squares = np.vdot(self.counts, (classes[:, None] - expected) ** 2)
        return float(np.sqrt(squares / self.totals.sum()))

    def step(self) -> float:
        """Move towards the minimum of the quadratic model. Returns the fall in the objective."""
        values, scopes, signs, costs, ridges = self.parts
        slope = self.penalty * costs + 2 * ridges * self.weights
        slope -= signs / ONE * _sums(values, scopes, self.residuals)
        move = _bounded_minimum(self._hessian(), slope, self.weights, self.intercepts)
        move -= self.weights
        shift, promised = self._scores_of(move), -slope @ move
        before = self.loss + self._charge(self.weights)
        for _ in range(HALVINGS):
            scores, weights = self.scores + shift, self.weights + move
            loss, odds = self._loss(scores)
            fall = before - loss - self._charge(weights)
            if fall >= SUFFICIENT * promised - 1e-12 * before:
                self.scores, self.weights = scores, weights
                self._settle(loss, odds)
                return fall
            shift, move, promised = shift / 2, move / 2, promised / 2
        return 0.0

    def _charge(self, weights: Floats) -> float:
        return float((self.penalty * self.parts.costs + self.parts.ridges * weights) @ weights)

    def _scores_of(self, weights: Floats) -> Floats:
        by_scope = np.zeros(self.counts.shape)
        _combine(self.parts.values, self.parts.scopes, weights * self.parts.signs / ONE, by_scope)
        by_scope[1:] += by_scope[0]
        return by_scope[1:]

    def _loss(self, scores: Floats) -> tuple[float, Floats]:
        """The negative log-likelihood, and the odds."""
        odds = np.exp(np.minimum(scores, LARGEST_SCORE))
        softplus = np.log(odds + 1)
        np.maximum(softplus, scores, out=softplus)
        return float((softplus @ self.totals).sum() - np.vdot(self.reached, scores)), odds

    def _settle(self, loss: float, odds: Floats) -> None:
        self.loss = loss
        _derivatives(odds, self.totals, self.reached, self.residuals, self.curvatures)

    def _hessian(self) -> Floats:
        """On many points an estimate, which can slow the descent but does not move its end."""
        values, scopes, signs, _, ridges = self.parts
        curvatures, damping = self.curvatures, np.full(len(scopes), 1e-6)
        if len(self.totals) > HESSIAN_POINTS:
            points, kept, step = thinned(curvatures[0], HESSIAN_POINTS)
            values = values.take(points, axis=1)
            curvatures = curvatures.take(points, axis=1) * (kept / curvatures[0, points])
            damping += step / 2 * ridges / (ridges.max() or 1)  # for parts that the sample misses
        values = values.astype(float)
        weighted = curvatures[scopes]
        weighted *= values
        products = weighted @ values.T  # right where the column's scope includes the line's
        shared = scopes == 0
        products *= shared | (scopes == scopes[:, None])
        hessian = np.where(shared[:, None], products.T, products)
        hessian *= signs / ONE * (signs / ONE)[:, None]
        diagonal = hessian.reshape(-1)[:: len(hessian) + 1]
        diagonal += 1e-9 * diagonal + 2 * ridges + damping
        return hessian


def _bounded_minimum(hessian: Floats, slope: Floats, origin: Floats, free: int) -> Floats:
    """The minimum of a quadratic around ``origin``, with all but the first ``free`` at least 0."""
    root = dpotrf(hessian)[0]
    target = root @ origin - dtrtrs(root, slope, trans=1)[0]
    point = np.zeros(len(slope))
    if free < len(slope):
        point[free:] = nnls(root[free:, free:], target[free:], maxiter=30 * len(slope))[0]
    point[:free] = dtrtrs(root[:free, :free], target[:free] - root[:free] @ point)[0]
    return point


@kernel
def _derivatives(
    odds: Floats, totals: Floats, reached: Floats, residuals: Floats, curvatures: Floats
) -> None:
    for point in range(len(totals)):
        residuals[0, point] = curvatures[0, point] = 0.0
    for k in range(len(odds)):
        for point in range(len(totals)):
            short = 1 / (1 + odds[k, point])
            expected = totals[point] * odds[k, point] * short
            residuals[k + 1, point] = reached[k, point] - expected
            curvatures[k + 1, point] = expected * short
        for point in range(len(totals)):
            residuals[0, point] += residuals[k + 1, point]
            curvatures[0, point] += curvatures[k + 1, point]


@kernel
def _combine(values: Array, scopes: Ints, weights: Floats, by_scope: Floats) -> None:
    for part in range(len(values)):
        scope, weight = scopes[part], weights[part]
        if weight:
            for point in range(values.shape[1]):
                by_scope[scope, point] += weight * values[part, point]


@kernel
def _sums(values: Array, scopes: Ints, by_scope: Floats) -> Floats:
    totals, line = np.empty(len(values)), np.empty(values.shape[1])
    for part in range(len(values)):
        for point in range(len(line)):
            line[point] = values[part, point]
        totals[part] = np.dot(line, by_scope[scopes[part]])
    return totals
