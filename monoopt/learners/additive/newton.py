"""Newton's method for the weights of an additive model, under any smooth loss.

A model has one or more scores. A term's *scope* is k if it moves only score k, and 0 if it moves
all. Arrays by scope have a line per score from line 1 on, and in line 0 their sum.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.optimize import nnls

from monoopt._utils.arrays import Array, Floats, Ints, Mask
from monoopt._utils.compiled import kernel
from monoopt.learners.additive.losses import Loss
from monoopt.learners.additive.thinning import thinned

ONE = 65_535  # a term's values, from 0 to 1, are held as 16-bit fractions
HESSIAN_POINTS, POINTS_PER_TERM = 2_048, 16
DAMPING = 2e-5  # of the Hessian's diagonal: more than the rounding of single precision
SUFFICIENT = 0.1  # the share of its promise that a step must deliver
HALVINGS = 30


class Design(NamedTuple):
    """The design matrix, with a line for each term."""

    values: Array  # terms x points
    scopes: Ints
    signs: Ints

    def take(self, terms: Ints | list[int]) -> "Design":
        places = np.asarray(terms, dtype=np.int64)
        return Design(self.values.take(places, axis=0), self.scopes[places], self.signs[places])


class AdditiveModel:
    """Minimises the loss plus ``charges @ coefficients``, over coefficients that are at least 0.

    The first terms are the intercepts, one per score, which are free and may be negative.
    ``targets`` are scores x points, and ``weights`` are the points'.
    """

    coefficients: Floats

    def __init__(self, loss: Loss, targets: Floats, weights: Floats) -> None:
        self.loss, self.targets, self.weights = loss, targets, weights
        self.intercepts = count = len(targets)
        always = np.full(targets.shape, ONE, dtype=np.uint16)
        self.design = Design(always, np.arange(1, count + 1), np.ones(count, dtype=np.int64))
        self.move_to(loss.score(targets @ weights / weights.sum()))

    def move_to(self, coefficients: Floats) -> None:
        scores = self._scores_of(coefficients)
        self._settle(coefficients, scores, *self._loss_at(scores))

    def add(self, *designs: Design) -> None:
        """Bring in terms with a coefficient of 0."""
        self.design = Design(*map(np.concatenate, zip(self.design, *designs, strict=True)))
        added = len(self.design.signs) - len(self.coefficients)
        self.coefficients = np.concatenate([self.coefficients, np.zeros(added)])

    def centred_residuals(self) -> Floats:
        """By scope, less what the intercepts are about to take up."""
        shifts = self.residuals.sum(axis=1) / np.maximum(self.curvatures.sum(axis=1), 1e-100)
        return np.asarray(self.residuals - self.curvatures * shifts[:, None])

    def prune(self) -> Mask:
        """Drop the terms whose coefficient is 0. Returns which were kept, after the intercepts."""
        kept = self.coefficients > 0
        kept[: self.intercepts] = True
        if not kept.all():
            self.design = self.design.take(kept.nonzero()[0])
            self.coefficients = self.coefficients[kept]
        return kept[self.intercepts :]

    def step(self, charges: Floats) -> float:
        """Move towards the minimum of the quadratic model. Returns the fall in the objective."""
        charges = np.concatenate([np.zeros(self.intercepts), charges])
        slope = charges - sums(self.design, self.residuals)
        move = bounded_minimum(self.hessian(), slope, self.coefficients, self.intercepts)
        move -= self.coefficients
        shift, promised = self._scores_of(move), -slope @ move
        before = self.total_loss + charges @ self.coefficients
        for _ in range(HALVINGS):
            coefficients, scores = self.coefficients + move, self.scores + shift
            total_loss, means = self._loss_at(scores)
            fall = before - total_loss - charges @ coefficients
            if fall >= SUFFICIENT * promised - 1e-12 * abs(before):
                self._settle(coefficients, scores, total_loss, means)
                return float(fall)
            shift, move, promised = shift / 2, move / 2, promised / 2
        return 0.0

    def hessian(self) -> Floats:
        """On many points an estimate, which can slow the descent but does not move its end."""
        values, scopes, signs = self.design
        curvatures, damping = self.curvatures, np.full(len(scopes), 1e-6)
        budget = max(HESSIAN_POINTS, POINTS_PER_TERM * len(scopes))
        if len(self.weights) > budget:
            points, kept, step = thinned(curvatures[0], budget)
            values = values.take(points, axis=1)
            curvatures = curvatures.take(points, axis=1) * (kept / curvatures[0, points])
            damping[self.intercepts :] += step / 2  # for terms that the sample misses
        hessian = _products(values, scopes, curvatures) * np.outer(signs / ONE, signs / ONE)
        diagonal = hessian.reshape(-1)[:: len(hessian) + 1]
        diagonal += DAMPING * diagonal + damping
        return hessian

    def _scores_of(self, coefficients: Floats) -> Floats:
        values, scopes, signs = self.design
        by_scope = np.zeros((self.intercepts + 1, len(self.weights)))
        _combine(values, scopes, coefficients * signs / ONE, by_scope)
        return by_scope[1:] + by_scope[0]

    def _loss_at(self, scores: Floats) -> tuple[float, Floats]:
        means = self.loss.mean(scores)
        return float((self.loss.value(self.targets, scores, means) @ self.weights).sum()), means

    def _settle(self, coefficients: Floats, scores: Floats, total: float, means: Floats) -> None:
        self.coefficients, self.scores, self.total_loss = coefficients, scores, total
        self.residuals = _by_scope(self.loss.gradient(self.targets, means), -self.weights)
        self.curvatures = _by_scope(self.loss.curvature(self.targets, means), self.weights)


def sums(design: Design, by_scope: Floats) -> Floats:
    """For each term, the sum over the points of its signed value times the line of its scope."""
    totals, line = np.empty(len(design.values)), np.empty(by_scope.shape[1])
    _sums(design.values, design.scopes, by_scope, line, totals)
    return totals * design.signs / ONE


def bounded_minimum(hessian: Floats, slope: Floats, origin: Floats, free: int) -> Floats:
    """The minimum of a quadratic around ``origin``, with all but the first ``free`` at least 0.

    It is found from the multipliers of the bounds, of which few are positive.
    """
    root, failed = dpotrf(hessian, lower=True)
    while failed:  # rounding has made it indefinite
        hessian = hessian + np.diag(np.diag(hessian)) / 1000
        root, failed = dpotrf(hessian, lower=True)
    inverse = dtrtri(root, lower=True)[0]
    whitened = root.T @ origin - inverse @ slope
    if free == len(slope):
        return np.asarray(inverse.T @ whitened)
    multipliers = nnls(inverse[:, free:], -whitened, maxiter=30 * len(slope))[0]
    point = inverse.T @ (whitened + inverse[:, free:] @ multipliers)
    point[free:] = np.where(multipliers > 0, 0, np.maximum(point[free:], 0))
    return np.asarray(point)


def _products(values: Array, scopes: Ints, curvatures: Floats) -> Array:
    """For each pair of terms, their product with the curvature of the scores that both move."""
    weights = curvatures.astype(np.float32)
    if len(weights) == 2:  # one score, so that half the work will do
        rooted = values * np.sqrt(weights[0])
        return np.asarray(rooted @ rooted.T)
    products = (values * weights[scopes]) @ values.T.astype(np.float32)
    shared = scopes == 0
    # A product is right where the column's scope includes the line's.
    products *= shared | (scopes == scopes[:, None])
    return np.where(shared[:, None], products.T, products)


def _by_scope(per_score: Floats, weights: Floats) -> Floats:
    by_scope = np.empty((len(per_score) + 1, len(weights)))
    np.multiply(per_score, weights, out=by_scope[1:])
    by_scope[1:].sum(axis=0, out=by_scope[0])
    return by_scope


@kernel
def _combine(values: Array, scopes: Ints, factors: Floats, by_scope: Floats) -> None:
    """Add each term's values, times its factor, to the line of its scope."""
    for term in range(len(values)):
        scope, factor = scopes[term], factors[term]
        if factor:
            for point in range(values.shape[1]):
                by_scope[scope, point] += factor * values[term, point]


@kernel
def _sums(values: Array, scopes: Ints, by_scope: Floats, line: Floats, totals: Floats) -> None:
    """On exit ``totals`` has each term's product with the line of its scope."""
    for term in range(len(values)):
        for point in range(len(line)):
            line[point] = values[term, point]
        totals[term] = np.dot(line, by_scope[scopes[term]])
