"""Smooth losses of a score, for the additive rule models. The solver knows nothing else of them.

Each is a negative log-likelihood that is linear in the target, so equal rows merge into one with
their mean target. All methods work cell by cell.
"""

from typing import Protocol

import numpy as np
from scipy.special import logit

from monoopt._utils.arrays import Floats
from monoopt.rules.rule_set import Link

LARGEST_SCORE = 200  # its exponential, and the square of that, are finite


class Loss(Protocol):
    """A loss of the score, in terms of the ``means`` that the scores predict."""

    link: Link

    def score(self, means: Floats) -> Floats: ...
    def mean(self, scores: Floats) -> Floats: ...
    def value(self, targets: Floats, scores: Floats, means: Floats) -> Floats: ...
    def gradient(self, targets: Floats, means: Floats) -> Floats: ...
    def curvature(self, targets: Floats, means: Floats) -> Floats: ...

    def fault_in(self, targets: Floats) -> str | None:
        """What the loss needs of the targets, if they lack it."""
        return None


class Squared(Loss):
    link = "identity"

    def score(self, means: Floats) -> Floats:
        return means

    def mean(self, scores: Floats) -> Floats:
        return scores

    def value(self, targets: Floats, scores: Floats, means: Floats) -> Floats:
        return (means - targets) ** 2 / 2

    def gradient(self, targets: Floats, means: Floats) -> Floats:
        return means - targets

    def curvature(self, targets: Floats, means: Floats) -> Floats:
        return np.ones_like(means)


class Logistic(Loss):
    link = "logit"

    def score(self, means: Floats) -> Floats:
        return np.asarray(logit(means))

    def mean(self, scores: Floats) -> Floats:
        return 1 / (1 + np.exp(np.minimum(-scores, LARGEST_SCORE)))

    def value(self, targets: Floats, scores: Floats, means: Floats) -> Floats:
        return (1 - targets) * np.maximum(scores, -LARGEST_SCORE) - np.log(means)

    def gradient(self, targets: Floats, means: Floats) -> Floats:
        return means - targets

    def curvature(self, targets: Floats, means: Floats) -> Floats:
        return means * (1 - means)


class _LogLink(Loss):
    link = "log"

    def score(self, means: Floats) -> Floats:
        return np.log(means)

    def mean(self, scores: Floats) -> Floats:
        return np.exp(scores.clip(-LARGEST_SCORE, LARGEST_SCORE))


class Poisson(_LogLink):
    def value(self, targets: Floats, scores: Floats, means: Floats) -> Floats:
        return means - targets * scores

    def gradient(self, targets: Floats, means: Floats) -> Floats:
        return means - targets

    def curvature(self, targets: Floats, means: Floats) -> Floats:
        return means

    def fault_in(self, targets: Floats) -> str | None:
        if targets.min() < 0:
            return f"to be at least 0, but it holds {targets.min():g}"
        return None if targets.any() else "to be above 0 in some row"


class Gamma(_LogLink):
    def value(self, targets: Floats, scores: Floats, means: Floats) -> Floats:
        return targets / means + scores

    def gradient(self, targets: Floats, means: Floats) -> Floats:
        return 1 - targets / means

    def curvature(self, targets: Floats, means: Floats) -> Floats:
        return targets / means

    def fault_in(self, targets: Floats) -> str | None:
        return None if targets.min() > 0 else f"to be above 0, but it holds {targets.min():g}"


REGRESSION_LOSSES: dict[str, Loss] = {"squared": Squared(), "poisson": Poisson(), "gamma": Gamma()}
