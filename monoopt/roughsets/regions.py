"""Lower and upper approximations as masks over rows, with classes as codes from 0."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from monoopt._utils.arrays import Ints, Mask
from monoopt.limits import check_cells
from monoopt.reduction import Bounds


class Regions(ABC):
    """The approximations of the sets of rows whose class stands in some relation to a class k."""

    relations: tuple[str, ...]

    @abstractmethod
    def lower(self, relation: str, k: int) -> Mask:
        """The rows that certainly belong to the set."""

    @abstractmethod
    def upper(self, relation: str, k: int) -> Mask:
        """The rows that possibly belong to the set."""

    @abstractmethod
    def decisions(self) -> Bounds:
        """The generalized decision of each row."""

    @abstractmethod
    def doubtful(self) -> Mask:
        """The rows that count against the quality of approximation."""


class UnionRegions(Regions):
    """Approximations of the unions of classes; the upper ones follow by complementarity."""

    relations = (">=", "<=")
    n_classes: int

    def upper(self, relation: str, k: int) -> Mask:
        opposite, neighbour = ("<=", k - 1) if relation == ">=" else (">=", k + 1)
        if 0 <= neighbour < self.n_classes:
            return ~self.lower(opposite, neighbour)
        return self.lower(relation, k)  # the union of all classes


@dataclass(frozen=True, eq=False)
class IntervalRegions(UnionRegions):
    """Nested approximations, which an interval of classes per row describes in full."""

    bounds: Bounds
    n_classes: int

    def lower(self, relation: str, k: int) -> Mask:
        return self.bounds.lower >= k if relation == ">=" else self.bounds.upper <= k

    def decisions(self) -> Bounds:
        return self.bounds

    def doubtful(self) -> Mask:
        return self.bounds.lower < self.bounds.upper

    def tabled(self) -> "TabledRegions":
        """The same approximations, in a form that can take in more rows."""
        (lower, upper), codes = self.bounds, np.arange(self.n_classes)
        check_cells(len(lower), self.n_classes)
        return TabledRegions(lower[:, None] >= codes, upper[:, None] <= codes)


class TabledRegions(UnionRegions):
    """Lower approximations that need not be nested, each given as rows x classes."""

    def __init__(self, at_least: Mask, at_most: Mask) -> None:
        self.at_least, self.at_most, self.n_classes = at_least, at_most, at_least.shape[1]

    def lower(self, relation: str, k: int) -> Mask:
        return (self.at_least if relation == ">=" else self.at_most)[:, k].copy()

    def decisions(self) -> Bounds:
        return Bounds(_last(self.at_least), self.at_most.argmax(axis=1))

    def doubtful(self) -> Mask:
        return np.asarray(~(self.at_least[:, 1:] | self.at_most[:, :-1]).all(axis=1))


@dataclass(frozen=True, eq=False)
class ClassRegions(Regions):
    """Approximations of single classes, each given as granules x classes."""

    relations = ("==",)
    certain: Mask
    possible: Mask
    granule: Ints  # of each row

    def lower(self, relation: str, k: int) -> Mask:
        return self.certain[self.granule, k]

    def upper(self, relation: str, k: int) -> Mask:
        return self.possible[self.granule, k]

    def decisions(self) -> Bounds:
        return Bounds(
            self.possible.argmax(axis=1)[self.granule], _last(self.possible)[self.granule]
        )

    def doubtful(self) -> Mask:
        return ~np.asarray(self.certain.any(axis=1))[self.granule]


def _last(table: Mask) -> Ints:
    return table.shape[1] - 1 - table[:, ::-1].argmax(axis=1)
