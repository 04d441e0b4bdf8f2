"""What the model remembers of each rule and ramp while it grows, and what it is charged."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt.learners.table import Box

MARGIN = 1.02  # by which a new term's slope must beat its charge


class Span(NamedTuple):
    """A ramp on bins, from knot ``start`` to knot ``end``; it falls if that is a lower knot."""

    column: int
    start: int
    end: int


class Prices(NamedTuple):
    """``noise`` is the deviation that the sum of all the residuals has by chance."""

    noise: float
    level: float  # the penalty, as a multiple of the noise

    @property
    def penalty(self) -> float:
        return self.level * self.noise

    def charges(self, terms: list["Term"]) -> Floats:
        penalty, noise = self.penalty, self.noise
        return np.array([penalty * term.cost + noise * term.surcharge for term in terms])


class Term(NamedTuple):
    """Each unit of its coefficient is charged the penalty times ``cost``.

    Small categories add the noise times ``surcharge``, which does not fall with the penalty.
    """

    shape: Box | Span
    scope: int
    cost: float
    surcharge: float
    key: Hashable  # equal for terms that would do the same at the same cost
