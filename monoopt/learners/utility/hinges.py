"""The program of `models.scores` as a sum of hinges, one for each point, threshold and side."""

import numpy as np
from scipy.sparse import csr_array

from monoopt._utils.arrays import Floats, Ints
from monoopt.models.scores import TIE, Scoring


class Hinges:
    """Minimise ``costs @ z + weights @ max(0, 1 - A @ z)`` with ``guard @ z >= least_guard``.

    The unknowns z are the weights of the terms, and then the thresholds. The matrix A has a row for
    each hinge and is never written out whole.
    """

    def __init__(self, scoring: Scoring) -> None:
        self.terms = scoring.terms
        self.count = self.terms.shape[1]
        self.sides, self.points, self.thresholds = scoring.sides.nonzero()
        self.signs = 2.0 * self.sides - 1
        weights = scoring.sides[self.sides, self.points, self.thresholds]
        self._unit = weights.mean() if len(weights) else 1.0  # so that tolerances suit any weights
        self.weights = weights / self._unit
        nothing = np.zeros(len(scoring.classes) - 1)
        self.costs = np.append(np.full(self.count, scoring.penalty / self._unit), nothing)
        self.guard, self.least_guard = np.append(scoring.contrasts, nothing), scoring.least_contrast

    def __len__(self) -> int:
        return len(self.weights)

    def objective(self, z: Floats) -> float:
        """In the unit of the user's weights."""
        misses = self.misses(z)
        loss = self.weights @ np.where(misses > TIE, misses, 0)
        return float(self._unit * (self.costs @ z + loss))

    def misses(self, z: Floats) -> Floats:
        """By how much each hinge falls short of its margin."""
        return 1 - self.times(z)

    def times(self, z: Floats, some: Ints | slice = slice(None)) -> Floats:
        """A[some] @ z, for a vector or a matrix."""
        scores, thresholds = self.terms @ z[: self.count], z[self.count :]
        leads = scores[self.points[some]] - thresholds[self.thresholds[some]]
        return np.asarray((self.signs[some] * leads.T).T)

    def rows(self, hinges: Ints) -> Floats:
        """Some rows of A."""
        rows = np.zeros((len(hinges), len(self.costs)))
        rows[:, : self.count] = self.terms[self.points[hinges]]
        rows[np.arange(len(hinges)), self.count + self.thresholds[hinges]] = -1
        rows *= self.signs[hinges, None]
        return rows

    def total(self, factors: Floats) -> Floats:
        """factors @ A."""
        signed = factors * self.signs
        of_terms = np.bincount(self.points, signed, len(self.terms)) @ self.terms
        return np.append(of_terms, -np.bincount(self.thresholds, signed))

    def pooled(self, pool: Ints) -> tuple[Floats, Floats]:
        """Each pool's mean row of A, and its weight. No pool mixes thresholds or sides."""
        totals = np.bincount(pool, self.weights).astype(float)
        shares = self.signs * self.weights / totals[pool]
        means = csr_array((shares, (pool, self.points)), shape=(len(totals), len(self.terms)))
        rows = np.zeros((len(totals), len(self.costs)))
        rows[:, : self.count] = means @ self.terms
        rows[pool, self.count + self.thresholds] = -self.signs
        return rows, totals
