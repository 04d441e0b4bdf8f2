"""What the scores must satisfy for a prediction to be at least, or at most, some outcome."""

from typing import Any, NamedTuple


class Requirement(NamedTuple):
    """The scores of these ``thresholds``, counted from 1, add up to at least ``level``.

    For a goal that lowers the prediction, they add up to less than that.
    """

    thresholds: range
    level: float


class Ways(NamedTuple):
    """Of the ``options``, at least ``needed`` must have all their requirements met."""

    options: list[list[Requirement]]
    needed: int


class Goal(NamedTuple):
    """A prediction of at least ``outcome`` if ``sign`` is 1, and of at most that if it is -1."""

    target: str
    outcome: Any
    sign: int
    ways: Ways
    height: float  # the outcome itself, or the place of its class
    one_of_two: bool = False  # whether just one of two classes will do

    @property
    def text(self) -> str:
        if self.one_of_two:
            return f"{self.target} = {self.outcome}"
        return f"{self.target} {'at least' if self.sign > 0 else 'at most'} {self.outcome}"

    def is_met_by(self, height: float) -> bool:
        return bool(self.sign * height >= self.sign * self.height)


def by_count(scores: int, cutoff: float, place: int, sign: int) -> Ways:
    """For the class at ``place``, where the class is the count (5.14) of the scores that pass."""
    options = [[Requirement(range(k, k + 1), cutoff)] for k in range(1, scores + 1)]
    return Ways(options, place if sign > 0 else scores - place)


def by_vote(scores: int, place: int, sign: int) -> Ways:
    """The same under the vote (5.21): some class that would do must beat all that would not."""
    wanted = [k for k in range(scores + 1) if sign * k >= sign * place]
    others = [k for k in range(scores + 1) if sign * k < sign * place]
    options = [
        [Requirement(range(min(k, other) + 1, max(k, other) + 1), 0.0) for other in others]
        for k in wanted
    ]
    return Ways(options, 1)
