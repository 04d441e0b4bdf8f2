"""The balanced Ordinal Stochastic Dominance Learner (1.3.7)."""

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import check_share
from monoopt.baselines.stored import JointOrder
from monoopt.data import Cells, ClassSample, Directions, take_rows
from monoopt.estimators.base import ProbabilisticClassifier
from monoopt.limits import check_cells
from monoopt.order.counting import cone_weights


@shared_parameters
class OSDLClassifier(ProbabilisticClassifier):
    """The balanced Ordinal Stochastic Dominance Learner (1.22). It is monotone.

    P(y >= k) lies between the highest share of such rows at a training point below, and the lowest
    at one above. The class is the median; of several, the middle one.

    Parameters
    ----------
    directions, classes
    interpolation : float, default 0.5
        The weight (s) of the share from above.
    balance : float, default 0.5
        Takes its place (s') where the two shares conflict. There each also weighs as much as the
        rows that back it.
    unknown

    Examples
    --------
    >>> model = OSDLClassifier().fit([0, 1, 2, 3], [1, 1, 1, 0])
    >>> model.predict_proba([0, 2]).tolist()
    [[0.5, 0.5], [0.25, 0.75]]
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        interpolation: float = 0.5,
        balance: float = 0.5,
        unknown: str = "auto",
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.unknown = unknown
        self.interpolation = interpolation
        self.balance = balance

    def _fit(self, sample: ClassSample, target: str) -> None:
        self._mix = (
            check_share("interpolation", self.interpolation),
            check_share("balance", self.balance),
        )
        self._points = take_rows(sample.cells, sample.first_row)
        self._weights = sample.class_weights()

    def _predict(self, cells: list[Cells]) -> Ints:
        at_least = self._at_least(cells)
        return np.asarray(((at_least > 0.5).sum(axis=1) + (at_least >= 0.5).sum(axis=1)) // 2)

    def _height(self, cells: list[Cells]) -> Floats:
        return np.asarray(self._at_least(cells).sum(axis=1))

    def _at_least(self, cells: list[Cells]) -> Floats:
        both, (interpolation, balance) = JointOrder(self.schema_, self._points, cells), self._mix
        order, asked = both.order, both.asked
        check_cells(order.size + len(asked), len(self._classes))
        weights = both.per_point(self._weights)
        high = _at_or_above(weights)
        stored = high[:, 0] > 0
        from_below, from_above = np.empty((2, len(asked), len(self._classes) - 1))
        for k in range(1, len(self._classes)):
            shares = high[:, k] / np.where(stored, high[:, 0], 1)
            from_below[:, k - 1] = order.max_below(shares, stored, shares[stored].min())[asked]
            from_above[:, k - 1] = order.min_above(shares, stored, shares[stored].max())[asked]
        mix, conflict = np.full(from_below.shape, interpolation), from_below > from_above
        if len(rows := np.flatnonzero(conflict.any(axis=1))):
            cones = cone_weights(order, weights, asked[rows])
            raising = (1 - balance) * _at_or_above(cones.below)[:, 1:][conflict[rows]]
            lowering = balance * cones.above.cumsum(axis=1)[:, :-1][conflict[rows]]
            mix[conflict] = lowering / (raising + lowering)
        # Rounded, so that a tie at one half is a tie for every row.
        return np.asarray((1 - mix) * from_below + mix * from_above).round(12)


def _at_or_above(weights: Floats) -> Floats:
    return weights[:, ::-1].cumsum(axis=1)[:, ::-1]
